/* Times ways of reading the test pattern back from GL, and checks every frame that arrives.
 * The times are the host's, since each ends when the host has the pixels. */
#ifndef GLTAP_TOOLS_DEVICE_READBACK_H
#define GLTAP_TOOLS_DEVICE_READBACK_H

#include "tools/common/headless.h"
#include "tools/device/fits.h"
#include "tools/scene/canvas.h"
#include "tools/scene/pattern.h"

struct readback {
    struct report *report; /* is told of each failure */
    headless gl;
    bool software;
    /* The pattern is slow to draw in software. So two frames of it are drawn once, and are then
     * blitted to `canvas` by turns. */
    canvas originals[2], canvas;
    pattern_area whole;
    uint32_t frame_number; /* of the one that `canvas` holds */
    GLuint pbo;
    uint8_t *pixels; /* room for one frame, in ordinary memory */
    gltap *tap;      /* delivers the texture's own bytes, by the method that AUTO picks */
};

/* Each step's median. All are 0 if the measurement failed. */
struct steps {
    double wait_ms, transfer_ms, copy_ms;
    double read_rate; /* bytes a second at which the CPU reads the memory that frames arrive in */
};

/* `device` may be NULL, for the first GPU. Close it whatever the result. */
bool readback_open(struct readback *readback, struct report *report, const gltap_device *device,
                   int width, int height);
void readback_close(struct readback *readback);

/* The one of `devices` that the context runs on, or NULL if EGL does not say. */
const gltap_device *readback_device(const struct readback *readback, const gltap_device *devices,
                                    int count);

/* Each of these four draws and reads frames for about half a second. */

/* glReadPixels to a PBO, map and memcpy. */
struct steps readback_time_pbo(struct readback *readback);
/* One glReadPixels a row. */
struct steps readback_time_rows(struct readback *readback, pattern_area area);
/* The tap, which has nothing to convert. */
struct steps readback_time_tap(struct readback *readback, pattern_area area);
/* A tap that converts to `format`. Its conversion counts in `transfer_ms`. */
struct steps readback_time_format(struct readback *readback, gltap_format format);

/* Times a JPEG tap on the bench's two scenes, and takes off what a link of `rate` bytes a second
 * accounts for. All is 0 if it fails. */
struct jpeg_costs readback_measure_jpeg(struct readback *readback, double rate);

/* A load for gltap_device_link; `user` is the readback. */
void readback_load_link(void *user);

static inline size_t area_bytes(pattern_area area) {
    return (size_t)area.width * (size_t)area.height * 4;
}

#endif
