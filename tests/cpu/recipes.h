/* Recipes for the tests, laid out as docs/frames.md says. */
#ifndef GLTAP_TESTS_CPU_RECIPES_H
#define GLTAP_TESTS_CPU_RECIPES_H

#include "core/cpu/cpu.h"

/* Zero means the default, as in gltap_config. */
struct wish {
    struct pixels source; /* only the encoding and the size are needed */
    size_t source_padding;
    gltap_format format;
    int raw_channels, raw_sample_bytes; /* default: the source's */
    int width, height, layers;
    struct rectangle picture; /* default: the whole frame */
    size_t row_align;
    gltap_matrix matrix;
    bool full_range, bottom_up, keep_alpha, unpremultiply;
    struct camera camera;
};

struct recipe make_recipe(struct wish wish);

#endif
