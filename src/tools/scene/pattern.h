/* Checks frames against the test pattern that pattern.glsl draws. */
#ifndef GLTAP_SCENE_PATTERN_H
#define GLTAP_SCENE_PATTERN_H

#include <gltap/gltap.h>

typedef struct pattern pattern;

/* One thing that is wrong with a frame, in words. */
typedef struct pattern_fault {
    char text[160];
} pattern_fault;

/* For frames of this colour format and size, from a tap with the default matrix, range, row order
 * and alpha. Where one thread could not check `rate` frames a second, others help it.
 * NULL if memory runs out. */
pattern *pattern_create(gltap_format format, int width, int height, double rate);
void pattern_destroy(pattern *expected);

/* Whether every sample of `frame` is that of the pattern's frame `number`: exactly, or within one
 * code for YUV. */
bool pattern_check(const pattern *expected, const gltap_frame *frame, uint32_t number,
                   pattern_fault *fault);

/* A rectangle in GL's coordinates, where row 0 is the bottom one. */
typedef struct pattern_area {
    int x, y, width, height;
} pattern_area;

/* The same check for pixels as glReadPixels gives them: RGBA8 packed tight, bottom row first, with
 * the alpha that was drawn. They are an `area` of a canvas that is `canvas_height` rows high. A tap
 * with `bottom_up` and `keep_alpha` delivers the same bytes. */
bool pattern_check_area(const uint8_t *pixels, pattern_area area, int canvas_height,
                        uint32_t number, pattern_fault *fault);

#endif
