#include "tools/device/scene.h"

#include "tools/common/memory.h"
#include "tools/common/timings.h"

#include <stdlib.h>
#include <string.h>

enum { WARM_UP_FRAMES = 2, LEAST_FRAMES = 3, MOST_FRAMES = 31, BUDGET_NS = 500000000 };

static void make_objects(scene *view) {
    glGenTextures(2, view->textures);
    glGenFramebuffers(2, view->framebuffers);
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D, view->textures[i]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, view->whole.width, view->whole.height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, i == 0 ? view->expected : NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, view->framebuffers[i]);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, view->textures[i], 0);
    }
    glDisable(GL_DITHER);
    glGenBuffers(1, &view->buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, view->buffer);
    glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)region_bytes(view->whole), NULL, GL_STREAM_READ);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static bool refuse(report *self, gltap_status status, const char *reason) {
    report_missing(self, "OpenGL's figures", status, reason);
    return false;
}

bool scene_open(scene *view, report *self, const gltap_device *device, int width, int height) {
    *view = (scene){.whole = {.width = width, .height = height}};
    if (device && !device->egl_device)
        return refuse(self, GLTAP_ERR_UNSUPPORTED, "EGL does not see this device");
    if (!headless_open(&view->gl, device ? device->egl_device : EGL_NO_DEVICE_EXT)) {
        text reason = {0};
        text_add(&reason, "%s; install your GPU's driver, or Mesa", view->gl.error);
        return refuse(self, GLTAP_ERR_UNSUPPORTED, reason.bytes);
    }
    view->software = graphics_is_software();
    GLint longest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &longest);
    const size_t size = region_bytes(view->whole);
    if (width > longest || height > longest || !memory_has_room(8.0 * (double)size))
        return refuse(self, GLTAP_ERR_MEMORY, "the frame is too large here; try a smaller --size");
    view->expected = memory_allocate(size);
    view->received = memory_allocate(size);
    if (!view->expected || !view->received)
        return refuse(self, GLTAP_ERR_MEMORY, "out of host memory; try a smaller --size");
    for (size_t i = 0; i < size / 4; i++)
        memcpy(view->expected + 4 * i, &(uint32_t){(uint32_t)i * 0x9e3779b1U}, 4);
    make_objects(view);
    if (glGetError() != GL_NO_ERROR)
        return refuse(self, GLTAP_ERR_MEMORY, "GL has no room for the frame; try a smaller --size");
    const gltap_config config = {.slot_count = 1, .bottom_up = true, .keep_alpha = true};
    report_check(self, "gltap's own readback", gltap_create(&config, &view->tap));
    return true;
}

void scene_close(scene *view) {
    gltap_destroy(view->tap);
    headless_close(&view->gl);
    free(view->expected);
    free(view->received);
}

bool scene_device(const scene *view, const gltap_device *devices, int count, gltap_device *device) {
    PFNEGLQUERYDISPLAYATTRIBEXTPROC query =
        (PFNEGLQUERYDISPLAYATTRIBEXTPROC)eglGetProcAddress("eglQueryDisplayAttribEXT");
    EGLAttrib handle = 0;
    if (!view->software && !(query && query(view->gl.display, EGL_DEVICE_EXT, &handle) && handle))
        return false;
    /* Mesa may name a card that it only pretends to draw on. */
    for (int i = 0; i < count; i++) {
        if (view->software ? devices[i].software : devices[i].egl_device == (void *)handle) {
            *device = devices[i];
            return true;
        }
    }
    return false;
}

/* The original, with a middle row that differs from frame to frame, so that a stale one shows. */
static void draw(scene *view) {
    const int width = view->whole.width, height = view->whole.height, middle = height / 2;
    view->number++;
    memset(view->expected + (size_t)middle * (size_t)width * 4, view->number, (size_t)width * 4);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, view->framebuffers[0]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, view->framebuffers[1]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    const float shade = (float)view->number / 255;
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, middle, width, 1);
    glClearColor(shade, shade, shade, shade);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, view->framebuffers[1]);
}

/* One frame's way back. */
typedef struct trip {
    int64_t drawn_ns, arrived_ns, copied_ns;
    double read_rate;
    const char *fault;
} trip;

static void inspect(const scene *view, region part, const uint8_t *pixels, trip *one) {
    const size_t row_bytes = (size_t)part.width * 4;
    for (int line = 0; line < part.height; line++) {
        const size_t first = (size_t)(part.y + line) * (size_t)view->whole.width + (size_t)part.x;
        if (memcmp(pixels + (size_t)line * row_bytes, view->expected + first * 4, row_bytes) != 0)
            one->fault = "the pixels that arrived are wrong";
    }
}

static const uint8_t *read_and_map(const scene *view) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, view->buffer);
    glReadPixels(0, 0, view->whole.width, view->whole.height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    return glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)region_bytes(view->whole),
                            GL_MAP_READ_BIT);
}

static void unmap(void) {
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

void scene_load(void *user) {
    draw(user);
    read_and_map(user);
    unmap();
}

static void read_by_pbo(scene *view, region part, trip *one) {
    const uint8_t *mapped = read_and_map(view);
    one->arrived_ns = gltap_now_ns();
    if (mapped) {
        memcpy(view->received, mapped, region_bytes(part));
        one->copied_ns = gltap_now_ns();
        one->read_rate = 1e9 * memory_read_gigabytes_per_second(mapped, region_bytes(part));
        inspect(view, part, view->received, one);
    } else {
        one->fault = "the driver would not map the buffer";
    }
    unmap();
}

static void read_by_rows(scene *view, region part, trip *one) {
    for (int line = 0; line < part.height; line++)
        glReadPixels(part.x, part.y + line, part.width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     view->received + (size_t)line * (size_t)part.width * 4);
    one->arrived_ns = one->copied_ns = gltap_now_ns();
    inspect(view, part, view->received, one);
}

static void read_by_tap(scene *view, region part, trip *one) {
    const gltap_source source = {.texture = view->textures[1],
                                 .x = part.x,
                                 .y = part.y,
                                 .width = part.width,
                                 .height = part.height};
    const gltap_frame *frame = NULL;
    gltap_status status = gltap_submit(view->tap, &source);
    if (status == GLTAP_OK)
        status = gltap_acquire(view->tap, INT64_C(10000000000), &frame);
    one->arrived_ns = one->copied_ns = gltap_now_ns();
    if (status != GLTAP_OK) {
        one->fault = status < 0 ? gltap_last_error() : "no frame came within 10 seconds";
        return;
    }
    one->read_rate = 1e9 * memory_read_gigabytes_per_second(frame->data, frame->size);
    inspect(view, part, frame->data, one);
    gltap_release(view->tap, frame);
}

static double median_ms(const timings *all) {
    return (double)timings_percentile(all, 50) / 1e6;
}

bool scene_measure(scene *view, report *self, read_way way, region part, reading *result) {
    static const struct {
        const char *name;
        void (*read)(scene *view, region part, trip *one);
    } ways[] = {{"the readback through a PBO", read_by_pbo},
                {"the row-by-row copy", read_by_rows},
                {"gltap's own readback", read_by_tap}};
    enum { WAIT, TRANSFER, COPY, TOTAL, PART_COUNT };
    *result = (reading){0};
    if (way == READ_TAP && !view->tap)
        return false;
    timings *times = calloc(PART_COUNT, sizeof *times);
    trip one = {.fault = times ? NULL : "out of host memory"};
    int64_t end_ns = 0;
    for (int frame = -WARM_UP_FRAMES; frame < MOST_FRAMES && !one.fault; frame++) {
        const int64_t start_ns = gltap_now_ns();
        if (frame >= LEAST_FRAMES && start_ns > end_ns)
            break;
        draw(view);
        glFinish();
        one.drawn_ns = gltap_now_ns();
        ways[way].read(view, part, &one);
        if (frame < 0) {
            end_ns = gltap_now_ns() + BUDGET_NS;
            continue;
        }
        timings_add(&times[WAIT], one.drawn_ns - start_ns);
        timings_add(&times[TRANSFER], one.arrived_ns - one.drawn_ns);
        timings_add(&times[COPY], one.copied_ns - one.arrived_ns);
        timings_add(&times[TOTAL], one.copied_ns - start_ns);
        result->read_rate = one.read_rate > result->read_rate ? one.read_rate : result->read_rate;
    }
    if (one.fault) {
        *result = (reading){0};
        report_missing(self, ways[way].name, GLTAP_ERR_DEVICE, one.fault);
    } else {
        *result = (reading){median_ms(&times[WAIT]), median_ms(&times[TRANSFER]),
                            median_ms(&times[COPY]), median_ms(&times[TOTAL]), result->read_rate};
    }
    free(times);
    return !one.fault;
}
