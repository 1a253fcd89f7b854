#include "tools/bench/checker.h"

#include "tools/common/memory.h"

#include "tools/scene/samples.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKS_A_SECOND = 600 }; /* enough to have large frames checked on several threads */

static bool add_format(checker *check, gltap_format format) {
    const stage *scene = check->scene;
    if (check->still[format])
        return true;
    check->still[format] =
        pattern_create(format, scene->width, scene->height - scene->changed_rows, CHECKS_A_SECOND);
    check->changed[format] =
        pattern_create(format, scene->width, scene->changed_rows, CHECKS_A_SECOND);
    return check->still[format] && check->changed[format];
}

bool checker_open(checker *check, const stage *scene, const settings *asked) {
    *check = (checker){.scene = scene, .upright = memory_allocate(stage_bytes(scene))};
    bool ready = check->upright && add_format(check, GLTAP_FORMAT_RGBA8);
    for (int i = 0; ready && i < asked->format_count; i++)
        ready = add_format(check, asked->formats[i]);
    return ready;
}

void checker_close(checker *check) {
    for (int format = 0; format < COLOUR_FORMAT_COUNT; format++) {
        pattern_destroy(check->still[format]);
        pattern_destroy(check->changed[format]);
    }
    free(check->upright);
}

/* Top row first, and opaque. */
static gltap_frame turn_upright(const checker *check, const uint8_t *pixels) {
    const int width = check->scene->width, height = check->scene->height;
    const size_t stride = (size_t)width * 4;
    for (int y = 0; y < height; y++) {
        uint8_t *line = check->upright + (size_t)y * stride;
        memcpy(line, pixels + (size_t)(height - 1 - y) * stride, stride);
        for (size_t alpha = 3; alpha < stride; alpha += 4)
            line[alpha] = 255;
    }
    return (gltap_frame){
        .width = width,
        .height = height,
        .size = stage_bytes(check->scene),
        .plane_count = 1,
        .planes = {{.data = check->upright, .stride = stride, .row_bytes = stride, .rows = height}},
    };
}

/* Checks `rows` rows from `top`, which is even, as a frame of their own. */
static bool check_rows(const pattern *expected, gltap_frame part, int top, int rows,
                       uint32_t number, text *fault) {
    if (rows == 0)
        return true;
    part.height = rows;
    for (int plane = 0; plane < part.plane_count; plane++) {
        const int step = samples_step(samples_layout(part.format), plane);
        part.planes[plane].data += (size_t)(top / step) * part.planes[plane].stride;
        part.planes[plane].rows = (rows + step - 1) / step;
    }
    pattern_fault found;
    if (pattern_check(expected, &part, number, &found))
        return true;
    text_add(fault, "%s", found.text);
    if (top > 0)
        text_add(fault, ", counting from row %d of the picture", top);
    return false;
}

bool checker_accepts(const checker *check, gltap_format format, const arrival *got, text *fault) {
    const stage *scene = check->scene;
    const gltap_frame frame = got->frame ? *got->frame : turn_upright(check, got->data);
    if (frame.format != format || frame.height != scene->height) {
        text_add(fault, "it is %dx%d %s", frame.width, frame.height,
                 gltap_format_name(frame.format));
        return false;
    }
    const int still = scene->height - scene->changed_rows;
    return check_rows(check->changed[format], frame, still, scene->changed_rows, got->number,
                      fault) &&
           check_rows(check->still[format], frame, 0, still, 0, fault);
}
