/* GL's internal formats, and images of them in host memory as GL uploads them. */
#ifndef TEST_TEXELS_H
#define TEST_TEXELS_H

#include "support/random.h"

#include <glad/gl.h>

enum texel_kind {
    TEXEL_UNORM,
    TEXEL_SNORM,
    TEXEL_FLOAT,
    TEXEL_UINT,
    TEXEL_INT,
    TEXEL_DEPTH,
    TEXEL_DEPTH_STENCIL,
    TEXEL_STENCIL
};

struct texel_format {
    const char *name;
    GLenum internal, format, type;
    enum texel_kind kind;
    int bytes;
    int bits[4]; /* red to alpha, or depth and stencil; 0 for a channel that it lacks */
};

extern const struct texel_format texel_formats[];
extern const int texel_format_count;

const struct texel_format *texel_format_of(GLenum internal);
int texel_channels(const struct texel_format *format);
bool texel_is_packed(const struct texel_format *format);
bool texel_is_colour(const struct texel_format *format); /* normalised or float */
bool texel_is_integer(const struct texel_format *format);
bool texel_has_depth(const struct texel_format *format);
bool texel_has_stencil(const struct texel_format *format);

/* The channel's bits, not interpreted. */
uint32_t texel_field(const struct texel_format *format, const uint8_t *texel, int channel);
/* Red to alpha. Depth and stencil come as the first two, or the first alone. */
void texel_values(const struct texel_format *format, const uint8_t *texel, double values[4]);
/* The `format->bytes` that GLTAP_FORMAT_RAW holds. */
void texel_raw(const struct texel_format *format, const uint8_t *texel, uint8_t *raw);

double half_value(uint16_t bits);
uint16_t half_nearest(float value);

struct image {
    const struct texel_format *format;
    int width, height, layers;
    uint8_t *texels; /* tight rows, row 0 first; free() it */
};

/* All zero. */
struct image image_create(GLenum internal, int width, int height, int layers);
uint8_t *image_texel(const struct image *image, int x, int y, int layer);
size_t image_size(const struct image *image);
/* Repeats one texel. */
void image_fill(const struct image *image, const void *texel);

enum image_content {
    IMAGE_PLAIN,    /* what drawing and resolving keep exactly */
    IMAGE_PRECISE,  /* every bit of a float's fraction, and values beside a rounding step */
    IMAGE_EXTREMES, /* also NaN, infinity, -0, denormals, huge values, the lowest signed code */
};

/* Gives random values to `count` texels in a row of memory. */
void image_randomise(const struct image *image, size_t first, size_t count,
                     enum image_content content, struct test_random *random);

#endif
