/* RGBA8 images to compress. free() their texels. */
#ifndef TEST_PICTURES_H
#define TEST_PICTURES_H

#include "pixels/texels.h"

enum picture_kind {
    PICTURE_FLAT,
    PICTURE_GRADIENT,
    PICTURE_GRAIN,     /* a gradient with a little noise */
    PICTURE_TEXT,      /* thin strokes on a plain ground */
    PICTURE_SATURATED, /* patches of the colour cube's corners */
    PICTURE_NOISE,
    PICTURE_STATIC,   /* black and white noise */
    PICTURE_CONFETTI, /* noise of the cube's corners: Y, Cb and Cr are all hard at once */
    PICTURE_KINDS
};

/* Alpha is random, since it must make no difference. */
struct image picture_create(enum picture_kind kind, int width, int height,
                            struct test_random *random);

/* Each side is seldom a multiple of 8, and one of them is now and then very long. */
struct image picture_choose(struct test_random *random);

#endif
