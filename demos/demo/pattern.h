/* Checks frames against the test pattern that pattern.glsl draws. */
#ifndef GLTAP_DEMO_PATTERN_H
#define GLTAP_DEMO_PATTERN_H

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

#endif
