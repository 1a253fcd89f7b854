#include "tools/bench/checker.h"

#include "tools/common/memory.h"
#include "tools/common/options.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKS_A_SECOND = 600 }; /* enough to have large frames checked on several threads */

static bool add_format(struct checker *checker, gltap_format format, int quality) {
    const struct stage *stage = checker->stage;
    if (option_format_is_jpeg(format)) {
        checker->jpeg[format] = jpeg_checker_create(&stage->pictures, format, quality);
        return checker->jpeg[format] != NULL;
    }
    if (checker->still[format])
        return true;
    checker->still[format] =
        pattern_create(format, stage->width, stage->height - stage->changed_rows, CHECKS_A_SECOND);
    checker->changed[format] =
        pattern_create(format, stage->width, stage->changed_rows, CHECKS_A_SECOND);
    return checker->still[format] && checker->changed[format];
}

bool checker_open(struct checker *checker, const struct stage *stage,
                  const struct settings *settings) {
    *checker = (struct checker){.stage = stage, .upright = memory_allocate(stage_bytes(stage))};
    for (int i = 0; i < settings->format_count; i++) {
        if (!add_format(checker, settings->formats[i], settings->quality))
            return false;
    }
    return checker->upright && add_format(checker, GLTAP_FORMAT_RGBA8, 0);
}

void checker_close(struct checker *checker) {
    for (int format = 0; format < SAMPLES_MAX_FORMATS; format++) {
        pattern_destroy(checker->still[format]);
        pattern_destroy(checker->changed[format]);
        jpeg_checker_destroy(checker->jpeg[format]);
    }
    free(checker->upright);
}

/* Copies a reference's pixels as gltap would deliver them: top row first, and opaque. */
static gltap_frame turn_upright(const struct checker *checker, const uint8_t *pixels) {
    const int width = checker->stage->width, height = checker->stage->height;
    const size_t stride = (size_t)width * 4;
    for (int y = 0; y < height; y++) {
        uint8_t *line = checker->upright + (size_t)y * stride;
        memcpy(line, pixels + (size_t)(height - 1 - y) * stride, stride);
        for (size_t alpha = 3; alpha < stride; alpha += 4)
            line[alpha] = 255;
    }
    gltap_frame frame;
    gltap_frame_layout(NULL, width, height, checker->upright, &frame);
    return frame;
}

/* Checks `rows` rows from `top`, which is even, as a frame of their own. */
static bool check_rows(const pattern *expected, gltap_frame part, int top, int rows,
                       uint32_t number, text *fault) {
    if (rows == 0)
        return true;
    part.height = rows;
    for (int plane = 0; plane < part.plane_count; plane++) {
        const int step = samples_layout(part.format).planes[plane].step;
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

static bool accepts_jpeg(const struct checker *checker, struct row *row,
                         const struct arrival *arrival, text *fault) {
    const int index = pictures_index(&checker->stage->pictures, arrival->number);
    row->files[index].bytes = (double)arrival->size;
    return jpeg_checker_accepts(checker->jpeg[row->format], row->scene, index,
                                (jpeg_file){arrival->data, arrival->size},
                                &row->files[index].squared_error, fault);
}

bool checker_accepts(const struct checker *checker, struct row *row, const struct arrival *arrival,
                     text *fault) {
    if (row->scene != SCENE_PATTERN)
        return accepts_jpeg(checker, row, arrival, fault);
    const struct stage *stage = checker->stage;
    const gltap_format format = row->format;
    const gltap_frame frame =
        arrival->frame ? *arrival->frame : turn_upright(checker, arrival->data);
    if (frame.format != format || frame.height != stage->height) {
        text_add(fault, "it is %dx%d %s", frame.width, frame.height,
                 gltap_format_name(frame.format));
        return false;
    }
    const int still = stage->height - stage->changed_rows;
    return check_rows(checker->changed[format], frame, still, stage->changed_rows, arrival->number,
                      fault) &&
           check_rows(checker->still[format], frame, 0, still, 0, fault);
}
