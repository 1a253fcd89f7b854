#include "texels.h"

#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FORMAT(name, format, type, kind, bytes, ...) \
    {#name, GL_##name, GL_##format, GL_##type, TEXEL_##kind, bytes, {__VA_ARGS__}}
#define FAMILY(suffix, integer, type, kind, bits) \
    FORMAT(R##suffix, RED##integer, type, kind, bits / 8, bits), \
    FORMAT(RG##suffix, RG##integer, type, kind, bits / 4, bits, bits), \
    FORMAT(RGB##suffix, RGB##integer, type, kind, 3 * bits / 8, bits, bits, bits), \
    FORMAT(RGBA##suffix, RGBA##integer, type, kind, bits / 2, bits, bits, bits, bits)
/* clang-format on */

const struct texel_format texel_formats[] = {
    FAMILY(8, , UNSIGNED_BYTE, UNORM, 8),
    FAMILY(16, , UNSIGNED_SHORT, UNORM, 16),
    FAMILY(8_SNORM, , BYTE, SNORM, 8),
    FAMILY(16_SNORM, , SHORT, SNORM, 16),
    FAMILY(16F, , HALF_FLOAT, FLOAT, 16),
    FAMILY(32F, , FLOAT, FLOAT, 32),
    FAMILY(8UI, _INTEGER, UNSIGNED_BYTE, UINT, 8),
    FAMILY(16UI, _INTEGER, UNSIGNED_SHORT, UINT, 16),
    FAMILY(32UI, _INTEGER, UNSIGNED_INT, UINT, 32),
    FAMILY(8I, _INTEGER, BYTE, INT, 8),
    FAMILY(16I, _INTEGER, SHORT, INT, 16),
    FAMILY(32I, _INTEGER, INT, INT, 32),
    FORMAT(RGB, RGB, UNSIGNED_BYTE, UNORM, 3, 8, 8, 8),
    FORMAT(RGBA, RGBA, UNSIGNED_BYTE, UNORM, 4, 8, 8, 8, 8),
    FORMAT(SRGB8, RGB, UNSIGNED_BYTE, UNORM, 3, 8, 8, 8),
    FORMAT(SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE, UNORM, 4, 8, 8, 8, 8),
    FORMAT(RGB565, RGB, UNSIGNED_SHORT_5_6_5, UNORM, 2, 5, 6, 5),
    FORMAT(RGBA4, RGBA, UNSIGNED_SHORT_4_4_4_4, UNORM, 2, 4, 4, 4, 4),
    FORMAT(RGB5_A1, RGBA, UNSIGNED_SHORT_5_5_5_1, UNORM, 2, 5, 5, 5, 1),
    FORMAT(RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV, UNORM, 4, 10, 10, 10, 2),
    FORMAT(RGB10_A2UI, RGBA_INTEGER, UNSIGNED_INT_2_10_10_10_REV, UINT, 4, 10, 10, 10, 2),
    FORMAT(R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV, FLOAT, 4, 11, 11, 10),
    FORMAT(RGB9_E5, RGB, UNSIGNED_INT_5_9_9_9_REV, FLOAT, 4, 9, 9, 9),
    FORMAT(DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT, DEPTH, 2, 16),
    FORMAT(DEPTH_COMPONENT24, DEPTH_COMPONENT, UNSIGNED_INT, DEPTH, 4, 24),
    FORMAT(DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT, DEPTH, 4, 32),
    FORMAT(DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8, DEPTH_STENCIL, 4, 24, 8),
    FORMAT(DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV, DEPTH_STENCIL, 8, 32,
           8),
    FORMAT(STENCIL_INDEX8, STENCIL_INDEX, UNSIGNED_BYTE, STENCIL, 1, 8),
};
const int texel_format_count = TEST_COUNT(texel_formats);

enum { SHARED_EXPONENT_SHIFT = 27 };

const struct texel_format *texel_format_of(GLenum internal) {
    for (int index = 0; index < texel_format_count; index++)
        if (texel_formats[index].internal == internal)
            return &texel_formats[index];
    abort();
}

int texel_channels(const struct texel_format *format) {
    return 1 + (format->bits[1] > 0) + (format->bits[2] > 0) + (format->bits[3] > 0);
}

bool texel_is_packed(const struct texel_format *format) {
    return format->bits[0] * texel_channels(format) != format->bytes * 8 || format->bits[0] < 8;
}

bool texel_is_colour(const struct texel_format *format) {
    return format->kind <= TEXEL_FLOAT;
}

bool texel_is_integer(const struct texel_format *format) {
    return format->kind == TEXEL_UINT || format->kind == TEXEL_INT;
}

bool texel_has_depth(const struct texel_format *format) {
    return format->kind == TEXEL_DEPTH || format->kind == TEXEL_DEPTH_STENCIL;
}

bool texel_has_stencil(const struct texel_format *format) {
    return format->kind == TEXEL_STENCIL || format->kind == TEXEL_DEPTH_STENCIL;
}

/* Counted from the lowest bit of a little-endian texel. */
static int field_offset(const struct texel_format *format, int channel) {
    int before = 0;
    for (int earlier = 0; earlier < channel; earlier++)
        before += format->bits[earlier];
    bool first_is_highest = format->bits[0] < 8 || format->bits[0] == 24;
    return first_is_highest ? format->bytes * 8 - before - format->bits[channel] : before;
}

static uint32_t highest_code(int bits) {
    return (uint32_t)((UINT64_C(1) << bits) - 1);
}

static uint32_t get_bits(const uint8_t *texel, int offset, int bits) {
    uint64_t word = 0;
    for (int byte = (offset + bits - 1) / 8; byte >= offset / 8; byte--)
        word = word << 8 | texel[byte];
    return (uint32_t)(word >> offset % 8) & highest_code(bits);
}

static void set_bits(uint8_t *texel, int offset, int bits, uint32_t value) {
    uint64_t mask = (uint64_t)highest_code(bits) << offset % 8;
    uint64_t word = (uint64_t)value << offset % 8 & mask;
    for (int byte = offset / 8; mask; byte++, mask >>= 8, word >>= 8)
        texel[byte] = (uint8_t)((texel[byte] & ~mask) | word);
}

uint32_t texel_field(const struct texel_format *format, const uint8_t *texel, int channel) {
    return get_bits(texel, field_offset(format, channel), format->bits[channel]);
}

/* An unsigned float with five bits of exponent. */
static double small_float(uint32_t bits, int fraction_bits) {
    uint32_t fraction = bits & highest_code(fraction_bits);
    int exponent = (int)(bits >> fraction_bits);
    if (exponent == 31)
        return fraction ? NAN : INFINITY;
    if (exponent == 0)
        return ldexp(fraction, -14 - fraction_bits);
    return ldexp(fraction + (1U << fraction_bits), exponent - 15 - fraction_bits);
}

double half_value(uint16_t bits) {
    double magnitude = small_float(bits & 0x7fff, 10);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t half_nearest(float value) {
    if (isnan(value))
        return 0x7e00;
    int sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabsf(value);
    if (magnitude >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The leading one carries into the exponent's field. */
    int steps = (int)nearbyint(ldexp(magnitude, 10 - exponent));
    return (uint16_t)(sign | (((exponent + 14) << 10) + steps));
}

static double float_value(uint32_t code, int bits) {
    if (bits == 16)
        return half_value((uint16_t)code);
    if (bits != 32)
        return small_float(code, bits - 5);
    float value;
    memcpy(&value, &code, sizeof value);
    return value;
}

static double signed_value(uint32_t code, int bits) {
    return code >> (bits - 1) ? (double)code - highest_code(bits) - 1 : code;
}

static double channel_value(const struct texel_format *format, const uint8_t *texel, int channel) {
    uint32_t code = texel_field(format, texel, channel);
    int bits = format->bits[channel];
    if (format->internal == GL_RGB9_E5)
        return ldexp(code, (int)get_bits(texel, SHARED_EXPONENT_SHIFT, 5) - 15 - 9);
    bool depth = texel_has_depth(format) && channel == 0;
    if (format->kind == TEXEL_FLOAT || (depth && bits == 32))
        return float_value(code, bits);
    if (format->kind == TEXEL_UNORM || depth)
        return (double)code / highest_code(bits);
    if (format->kind == TEXEL_SNORM)
        return fmax(signed_value(code, bits) / highest_code(bits - 1), -1);
    return format->kind == TEXEL_INT ? signed_value(code, bits) : code;
}

void texel_values(const struct texel_format *format, const uint8_t *texel, double values[4]) {
    for (int channel = 0; channel < 4; channel++)
        values[channel] =
            format->bits[channel] ? channel_value(format, texel, channel) : channel == 3;
}

void texel_raw(const struct texel_format *format, const uint8_t *texel, uint8_t *raw) {
    memcpy(raw, texel, format->bytes);
    if (format->internal == GL_DEPTH_COMPONENT24)
        raw[0] = 0;
    if (format->internal == GL_DEPTH32F_STENCIL8)
        memset(raw + 5, 0, 3);
}

size_t image_size(const struct image *image) {
    return (size_t)image->width * image->height * image->layers * image->format->bytes;
}

struct image image_create(GLenum internal, int width, int height, int layers) {
    struct image image = {texel_format_of(internal), width, height, layers, NULL};
    image.texels = calloc(1, image_size(&image));
    if (!image.texels)
        abort();
    return image;
}

uint8_t *image_texel(const struct image *image, int x, int y, int layer) {
    size_t row = (size_t)layer * image->height + y;
    return image->texels + (row * image->width + x) * image->format->bytes;
}

void image_fill(const struct image *image, const void *texel) {
    size_t size = image_size(image);
    memcpy(image->texels, texel, image->format->bytes);
    for (size_t done = image->format->bytes; done < size; done *= 2)
        memcpy(image->texels + done, image->texels, done < size - done ? done : size - done);
}

static uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Mostly within 0..1, where clamping hides nothing. */
static float random_float(enum image_content content, struct test_random *random) {
    static const float extremes[] = {NAN,   INFINITY, -INFINITY, -0.0F,  0x1p-20F, -0x3p-24F, 65504,
                                     65519, 65520,    -1e30F,    1e-40F, 0x1p-25F, 0x1.002p0F};
    if (content == IMAGE_EXTREMES && test_random_one_in(random, 4))
        return extremes[test_random_between(random, 0, TEST_COUNT(extremes) - 1)];
    if (content != IMAGE_PLAIN && test_random_one_in(random, 16))
        return (float)((test_random_between(random, 0, 254) + 0.5) / 255);
    double value = test_random_unit(random);
    if (test_random_one_in(random, 8))
        value = value * 6 - 2;
    return (float)(content == IMAGE_PLAIN ? floor(value * 8192) / 8192 : value);
}

static uint32_t random_float_code(int bits, enum image_content content,
                                  struct test_random *random) {
    float value = random_float(content, random);
    if (bits == 32)
        return float_bits(value);
    /* The unsigned small floats are halves without the sign and the lowest bits. */
    return bits == 16 ? half_nearest(value)
                      : (half_nearest(value) & 0x7fffU) >> (bits == 11 ? 4 : 5);
}

/* A perspective camera puts most of a scene next to one end. */
static float random_float_depth(enum image_content content, struct test_random *random) {
    if (test_random_one_in(random, 16))
        return (float)test_random_between(random, 0, 1);
    double depth = test_random_unit(random);
    if (content == IMAGE_PLAIN || !test_random_one_in(random, 4))
        return (float)depth;
    depth = ldexp(depth, -test_random_between(random, 0, 30));
    return (float)(test_random_one_in(random, 2) ? depth : 1 - depth);
}

static uint32_t random_code(const struct texel_format *format, int channel,
                            enum image_content content, struct test_random *random) {
    int bits = format->bits[channel];
    if (format->kind == TEXEL_FLOAT && format->internal != GL_RGB9_E5)
        return random_float_code(bits, content, random);
    if (texel_has_depth(format) && bits == 32)
        return float_bits(random_float_depth(content, random));
    uint32_t code = (uint32_t)test_random_next(random) & highest_code(bits);
    if (texel_has_depth(format) && content != IMAGE_PLAIN && test_random_one_in(random, 4)) {
        code >>= test_random_between(random, 0, bits - 1);
        return test_random_one_in(random, 2) ? code : highest_code(bits) - code;
    }
    if (test_random_one_in(random, 16)) {
        const uint32_t ends[] = {0, highest_code(bits), highest_code(bits - 1), 1U << (bits - 1)};
        code = ends[test_random_between(random, 0, 3)];
    }
    bool lowest = format->kind == TEXEL_SNORM && code == 1U << (bits - 1);
    return lowest && content != IMAGE_EXTREMES ? code + 1 : code;
}

static void randomise_texel(const struct texel_format *format, uint8_t *texel,
                            enum image_content content, struct test_random *random) {
    for (int channel = 0; channel < texel_channels(format); channel++)
        set_bits(texel, field_offset(format, channel), format->bits[channel],
                 random_code(format, channel, content, random));
    /* As 32 bits, the value then comes back to its 24 whether the driver rounds or truncates. */
    if (format->internal == GL_DEPTH_COMPONENT24)
        texel[0] = texel[3] + (texel[3] < 255);
    if (format->internal != GL_RGB9_E5)
        return;
    bool extremes = content == IMAGE_EXTREMES;
    set_bits(texel, SHARED_EXPONENT_SHIFT, 5,
             extremes ? test_random_between(random, 0, 31) : test_random_between(random, 12, 17));
    /* Most values have several encodings; with one full mantissa this is the one that GL makes. */
    if (!extremes)
        set_bits(texel, test_random_between(random, 0, 2) * 9 + 8, 1, 1);
}

void image_randomise(const struct image *image, size_t first, size_t count,
                     enum image_content content, struct test_random *random) {
    for (size_t index = first; index < first + count; index++)
        randomise_texel(image->format, image->texels + index * image->format->bytes, content,
                        random);
}
