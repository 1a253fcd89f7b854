/* Makes the frames that a file takes from 8-bit RGB, with the tap's own conversion. */
#ifndef GLTAP_RECORD_RGB_H
#define GLTAP_RECORD_RGB_H

#include "record/picture.h"

/* A zeroed one is ready. It keeps its memory from one frame to the next. */
struct rgb_converter {
    uint8_t *rgba; /* a source of another order, as the conversion reads it */
    size_t rgba_size;
    struct rgb_buffer *buffers; /* one more than the most that have been on loan at once */
};

bool gltap_format_is_rgb(gltap_format format);

/* Whether the frame's size, memory and plane are sound. */
gltap_status gltap_rgb_check(const gltap_frame *frame);

/* Gives the frame that a tap with `wanted` would. That must describe the same frame in every call.
 * The pixels last until `*loan` is ended, on any thread. */
gltap_status gltap_rgb_convert(struct rgb_converter *converter, const gltap_config *wanted,
                               const gltap_frame *source, gltap_frame *frame, struct loan *loan);

/* Call it once every loan has ended. */
void gltap_rgb_close(struct rgb_converter *converter);

#endif
