#include "tools/bench/way.h"

#include "tools/bench/contender.h"
#include "tools/common/memory.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

const struct way_kind way_kinds[WAY_COUNT] = {
    {"bare-readpixels", WAY_READPIXELS, GLTAP_METHOD_AUTO},
    {"auto read", WAY_READ, GLTAP_METHOD_AUTO},
    {"auto submit", WAY_SUBMIT, GLTAP_METHOD_AUTO},
    {"cuda-shared read", WAY_READ, GLTAP_METHOD_CUDA_SHARED},
    {"cuda-shared read pinned", WAY_READ_PINNED, GLTAP_METHOD_CUDA_SHARED},
    {"cuda-shared submit", WAY_SUBMIT, GLTAP_METHOD_CUDA_SHARED},
};

bool easel_open(struct easel *easel, int width, int height) {
    *easel = (struct easel){.number = easel->number};
    if (!canvas_create(&easel->canvas, CANVAS_PATTERN, width, height)) {
        warnx("%s", easel->canvas.error);
        return false;
    }
    easel->expected = pattern_create(GLTAP_FORMAT_RGBA8, width, height, 0);
    if (!easel->expected)
        warnx("no memory to check the frames with; try a smaller --size");
    return easel->expected != NULL;
}

void easel_close(struct easel *easel) {
    glDeleteFramebuffers(1, &easel->canvas.framebuffer);
    glDeleteTextures(1, &easel->canvas.texture);
    pattern_destroy(easel->expected);
}

void easel_draw(struct easel *easel) {
    canvas_draw(&easel->canvas, ++easel->number, 0);
}

/* Returns its `reason`, emptied, for the caller to fill in. */
static text *stop(struct way *way, row_state state) {
    way->state = state;
    way->reason.bytes[0] = '\0';
    return &way->reason;
}

static bool succeeded(struct way *way, gltap_status status) {
    if (status >= 0)
        return true;
    const bool refused = !way->tap && status == GLTAP_ERR_UNSUPPORTED;
    text_add(stop(way, refused ? ROW_UNAVAILABLE : ROW_FAILED), "%s", gltap_last_error());
    return false;
}

void way_open(struct way *way, int slot_count) {
    if (!way_works(way) || way->kind->call == WAY_READPIXELS)
        return;
    const gltap_config config = {
        .method = way->kind->method, .slot_count = slot_count, .timeout_ns = TIMEOUT_NS};
    gltap_stats stats;
    if (!succeeded(way, gltap_create(&config, &way->tap)) ||
        !succeeded(way, gltap_get_stats(way->tap, &stats)))
        return;
    way->method_used = gltap_method_name(stats.method);
    text_add(stop(way, ROW_MEASURED), "%s", stats.reason);
}

void way_release(struct way *way) {
    if (way->held)
        gltap_release(way->tap, way->held);
    way->held = NULL;
}

void way_close(struct way *way) {
    way_release(way);
    gltap_close(way->tap);
    free(way->memory);
    way->tap = NULL;
    way->memory = NULL;
}

static gltap_source source_of(const struct easel *easel) {
    return (gltap_source){.texture = easel->canvas.texture, .tag = easel->number};
}

static void replace_memory(struct way *way, const struct easel *easel) {
    const bool pinned = way->kind->call == WAY_READ_PINNED;
    if (pinned && way->memory && !succeeded(way, gltap_unpin(way->tap, way->memory)))
        return;
    free(way->memory);
    way->size = (size_t)easel->canvas.width * (size_t)easel->canvas.height * 4;
    way->memory = memory_allocate(way->size);
    if (!way->memory)
        text_add(stop(way, ROW_FAILED), "out of host memory; try a smaller --size");
    else if (pinned)
        succeeded(way, gltap_pin(way->tap, way->memory, way->size));
}

void way_prepare(struct way *way, const struct easel *easel) {
    const gltap_source source = source_of(easel);
    if (way_works(way) && way->kind->call == WAY_SUBMIT)
        succeeded(way, gltap_prepare(way->tap, &source));
    else if (way_works(way))
        replace_memory(way, easel);
}

void way_submit(struct way *way, const struct easel *easel) {
    const gltap_source source = source_of(easel);
    if (!way_works(way))
        return;
    const gltap_status status = gltap_submit(way->tap, &source);
    if (succeeded(way, status) && status != GLTAP_OK)
        text_add(stop(way, ROW_FAILED), "submit gave '%s' while a slot was free",
                 gltap_status_name(status));
}

bool way_acquire(struct way *way, int64_t timeout_ns) {
    way_release(way);
    if (!way_works(way))
        return false;
    const gltap_status status = gltap_acquire(way->tap, timeout_ns, &way->held);
    if (succeeded(way, status) && status != GLTAP_OK && timeout_ns > 0)
        text_add(stop(way, ROW_FAILED), "a frame did not arrive within %d s",
                 (int)(timeout_ns / 1000000000));
    return status == GLTAP_OK;
}

void way_await(struct way *way, const struct easel *easel) {
    while (way_acquire(way, TIMEOUT_NS) && way->held->tag != easel->number)
        continue;
}

void way_fetch(struct way *way, const struct easel *easel) {
    if (!way_works(way))
        return;
    if (way->kind->call == WAY_READPIXELS) {
        glReadPixels(0, 0, easel->canvas.width, easel->canvas.height, GL_RGBA, GL_UNSIGNED_BYTE,
                     way->memory);
    } else if (way->kind->call == WAY_SUBMIT) {
        way_release(way);
        way_submit(way, easel);
        way_await(way, easel);
    } else {
        const gltap_part part = {source_of(easel), .memory = way->memory, .size = way->size};
        succeeded(way, gltap_read(way->tap, &part, 1, NULL));
    }
}

static bool has_right_pixels(const struct way *way, const struct easel *easel,
                             pattern_fault *fault) {
    const pattern_area whole = {.width = easel->canvas.width, .height = easel->canvas.height};
    if (way->kind->call == WAY_READPIXELS)
        return pattern_check_area(way->memory, whole, whole.height, easel->number, fault);
    gltap_frame in_memory;
    gltap_frame_layout(NULL, whole.width, whole.height, way->memory, &in_memory);
    return pattern_check(easel->expected, way->held ? way->held : &in_memory, easel->number, fault);
}

void way_check(struct way *way, const struct easel *easel) {
    pattern_fault fault;
    if (!way_works(way))
        return;
    if (!has_right_pixels(way, easel, &fault))
        text_add(stop(way, ROW_WRONG), "frame %" PRIu32 " at %dx%d: %s", easel->number,
                 easel->canvas.width, easel->canvas.height, fault.text);
    way->checked++;
    way_release(way);
}
