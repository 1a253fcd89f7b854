/* Draws an image into what cannot be uploaded to: windows, renderbuffers, multisampled textures. */
#ifndef TEST_PAINT_H
#define TEST_PAINT_H

#include "support/context.h"
#include "texels.h"

/* One for each context, zero at first. Its programs go with the context. */
struct painter {
    const struct test_context *context;
    GLuint programs[5];
};

/* Gives every sample of the draw framebuffer its texel of one layer, which holds IMAGE_PLAIN
 * values. Leaves sRGB encoding, dithering, and the depth and stencil tests off. */
void paint(struct painter *painter, const struct image *image, int layer);

/* Whether the context can turn sRGB encoding on and off. */
bool paint_controls_srgb(const struct test_context *context);

#endif
