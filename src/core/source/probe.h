/* Finds an image's size where GL has no query for it. A read that is too wide shows the size,
 * because drivers leave the memory of pixels outside the framebuffer alone. */
#ifndef GLTAP_SOURCE_PROBE_H
#define GLTAP_SOURCE_PROBE_H

#include "core/gl/guard.h"
#include "core/source/image.h"

/* Until the caller zeroes this, every description of the window has one size: this one or, if that
 * is 0, the first that is found. */
struct held_size {
    bool used; /* the window has been described */
    int width, height;
};

struct probe {
    uint8_t *memory;                                 /* allocated when first needed, for free() */
    int window_width, window_height, window_samples; /* as last confirmed */
    struct held_size held;
};

/* Sets the image's width and height. This waits for the GPU. */
gltap_status gltap_probe_size(struct guard *guard, struct probe *probe, struct image *image);

/* A window's buffers take on its new size only at some later swap. So after a change of size they
 * are measured on each submit, until they agree with what the window system says.
 * GLTAP_SKIPPED if they changed their size after the drawing. A window from which GL reads nothing
 * is refused. */
gltap_status gltap_confirm_window_size(struct guard *guard, struct probe *probe,
                                       struct image *image);

#endif
