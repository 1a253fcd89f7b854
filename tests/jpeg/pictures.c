#include "pictures.h"

#include <math.h>

struct style {
    enum picture_kind kind;
    uint8_t ground[3];
    uint64_t salt;
    int patch_side;
};

/* The same random bits throughout a cell. */
static uint64_t cell_bits(const struct style *style, int column, int row) {
    return test_random_next(&(struct test_random){style->salt + 65537 * (uint64_t)row + column});
}

static int gradient_at(const struct style *style, int x, int y, int channel) {
    return (int)(128 + 115 * sin(style->ground[channel] + x / (23.0 + 19 * channel) +
                                 y / (67.0 - 21 * channel)));
}

static bool has_ink(const struct style *style, int x, int y) {
    uint64_t strokes = cell_bits(style, x / 7, y / 11);
    return x % 7 < 5 && y % 11 < 9 &&
           ((x % 7 % 2 == 0 && strokes >> x % 7 & 1) ||
            (y % 11 % 4 == 0 && strokes >> (8 + y % 11) & 1));
}

static int channel_at(const struct style *style, int x, int y, int channel, int noise) {
    switch (style->kind) {
    case PICTURE_FLAT:
        return style->ground[channel];
    case PICTURE_GRADIENT:
        return gradient_at(style, x, y, channel);
    case PICTURE_GRAIN:
        return gradient_at(style, x, y, channel) + noise % 25 - 12;
    case PICTURE_TEXT:
        return style->ground[channel] ^ (has_ink(style, x, y) ? 0x80 : 0);
    case PICTURE_SATURATED:
        return cell_bits(style, x / style->patch_side, y / style->patch_side) >> channel & 1 ? 255
                                                                                             : 0;
    case PICTURE_NOISE:
        return noise >> 8 * channel & 255;
    case PICTURE_CONFETTI:
        return noise >> channel & 1 ? 255 : 0;
    default:
        return noise & 1 ? 255 : 0;
    }
}

struct image picture_create(enum picture_kind kind, int width, int height,
                            struct test_random *random) {
    struct image image = image_create(GL_RGBA8, width, height, 1);
    struct style style = {.kind = kind, .salt = test_random_next(random)};
    style.patch_side = test_random_between(random, 1, 20);
    test_random_fill(random, style.ground, sizeof style.ground);
    uint8_t *texel = image.texels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, texel += 4) {
            uint64_t noise = test_random_next(random);
            for (int channel = 0; channel < 3; channel++)
                texel[channel] = (uint8_t)channel_at(&style, x, y, channel, (int)(noise >> 40));
            texel[3] = (uint8_t)noise;
        }
    return image;
}

struct image picture_choose(struct test_random *random) {
    static const int longest[][2] = {{4, 4}, {40, 40}, {40, 40}, {200, 150}, {4000, 9}, {9, 4000}};
    const int *sides =
        longest[test_random_between(random, 0, sizeof longest / sizeof *longest - 1)];
    int width = test_random_between(random, 1, sides[0]);
    int height = test_random_between(random, 1, sides[1]);
    return picture_create(test_random_between(random, 0, PICTURE_KINDS - 1), width, height, random);
}
