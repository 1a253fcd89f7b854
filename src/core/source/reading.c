#include "core/source/reading.h"

#include <string.h>

static const struct packing {
    GLenum internal_format;
    int bits[4];
    GLenum format, type;
    int bytes;
} packings[] = {
    {GL_RGB10_A2, {10, 10, 10, 2}, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 4},
    {GL_RGB10, {10, 10, 10, 0}, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 4},
    {GL_R11F_G11F_B10F, {11, 11, 10, 0}, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, 4},
    {GL_RGB9_E5, {9, 9, 9, 0}, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, 4},
    {GL_RGB565, {5, 6, 5, 0}, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 2},
    {GL_RGBA4, {4, 4, 4, 4}, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, 2},
    {GL_RGB5_A1, {5, 5, 5, 1}, GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, 2},
};

static bool is_integer(const struct texel *texel) {
    return texel->type == GL_INT || texel->type == GL_UNSIGNED_INT;
}

static void read_as(struct reading *reading, GLenum format, GLenum type, enum encoding encoding,
                    int channels, int sample_bytes) {
    reading->format = format;
    reading->type = type;
    reading->pixels.encoding = encoding;
    reading->pixels.channels = channels;
    reading->pixels.sample_bytes = sample_bytes;
}

static void choose_colour(const struct driver *driver, const struct texel *texel,
                          struct reading *reading) {
    bool embedded = driver->traits.embedded;
    int bits = texel->bits[0];
    memcpy(reading->pixels.bits, texel->bits, sizeof texel->bits);
    if (texel->type == GL_FLOAT) {
        if (bits == 16 && !embedded)
            read_as(reading, GL_RGBA, GL_HALF_FLOAT, ENCODING_HALF, 4, 2);
        else
            read_as(reading, GL_RGBA, GL_FLOAT, ENCODING_FLOAT, 4, 4);
    } else if (texel->type == GL_SIGNED_NORMALIZED) {
        if (bits <= 8)
            read_as(reading, GL_RGBA, GL_BYTE, ENCODING_SNORM8, 4, 1);
        else
            read_as(reading, GL_RGBA, GL_SHORT, ENCODING_SNORM16, 4, 2);
    } else if (bits <= 8) {
        read_as(reading, GL_RGBA, GL_UNSIGNED_BYTE, ENCODING_UNORM8, 4, 1);
    } else if (bits == 10 && texel->bits[3] <= 2) {
        read_as(reading, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, ENCODING_UNORM10, 1, 4);
        reading->must_be_offered = embedded && !texel->bits[3];
    } else {
        read_as(reading, GL_RGBA, GL_UNSIGNED_SHORT, ENCODING_UNORM16, 4, 2);
    }
}

static void choose_depth(const struct texel *texel, struct reading *reading) {
    reading->pixels.bits[0] = texel->depth_bits;
    if (texel->type == GL_FLOAT)
        read_as(reading, GL_DEPTH_COMPONENT, GL_FLOAT, ENCODING_DEPTH_FLOAT, 1, 4);
    else if (texel->depth_bits <= 16)
        read_as(reading, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, ENCODING_DEPTH_UNORM, 1, 2);
    else
        read_as(reading, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, ENCODING_DEPTH_UNORM, 1, 4);
}

static void choose_raw_depth_or_stencil(const struct texel *texel, struct reading *reading) {
    struct pixels *pixels = &reading->pixels;
    bool real = texel->type == GL_FLOAT;
    if (!texel->depth_bits) {
        read_as(reading, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, ENCODING_RAW, 1, 1);
    } else if (!texel->stencil_bits) {
        choose_depth(texel, reading);
        pixels->encoding = ENCODING_RAW;
        pixels->last_channel_mask = UINT32_MAX << (texel->depth_bits == 24 ? 8 : 0);
    } else if (real) {
        read_as(reading, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV, ENCODING_RAW, 2, 4);
        pixels->last_channel_mask = 0xff;
    } else {
        read_as(reading, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, ENCODING_RAW, 1, 4);
    }
    reading->raw = (struct samples){
        pixels->channels, pixels->sample_bytes,
        real && reading->format == GL_DEPTH_COMPONENT ? GLTAP_SAMPLE_FLOAT : GLTAP_SAMPLE_UINT};
}

/* A driver may store a packed format in wider channels, so the name counts as well as the bits. */
static const struct packing *find_packing(const struct texel *texel) {
    for (size_t i = 0; i < sizeof packings / sizeof *packings; i++)
        if (packings[i].internal_format == texel->internal_format)
            return &packings[i];
    for (size_t i = 0; i < sizeof packings / sizeof *packings; i++)
        if (memcmp(packings[i].bits, texel->bits, sizeof texel->bits) == 0)
            return &packings[i];
    return NULL;
}

static gltap_status choose_raw_colour(const struct driver *driver, const struct texel *texel,
                                      struct reading *reading) {
    bool integer = is_integer(texel);
    const struct packing *packing = find_packing(texel);
    if (packing) {
        read_as(reading, integer ? GL_RGBA_INTEGER : packing->format, packing->type, ENCODING_RAW,
                1, packing->bytes);
        reading->raw = (struct samples){1, packing->bytes, GLTAP_SAMPLE_UINT};
        reading->must_be_offered =
            driver->traits.embedded && (integer || packing->internal_format != GL_RGB10_A2);
        return GLTAP_OK;
    }

    int bits = texel->bits[0];
    int channels = 1;
    while (channels < 4 && texel->bits[channels] == bits)
        channels++;
    if ((bits != 8 && bits != 16 && bits != 32) || (channels < 4 && texel->bits[channels]))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "GL has no layout for RAW channels of %d, %d, %d and %d bits; ask for RGBA32F",
                    bits, texel->bits[1], texel->bits[2], texel->bits[3]);
    bool real = texel->type == GL_FLOAT;
    bool is_signed = texel->type == GL_INT || texel->type == GL_SIGNED_NORMALIZED;
    reading->raw = (struct samples){channels, bits / 8,
                                    real        ? GLTAP_SAMPLE_FLOAT
                                    : is_signed ? GLTAP_SAMPLE_INT
                                                : GLTAP_SAMPLE_UINT};

    /* GLES reads four channels, and integers and floats at 32 bits only. Mesa reads three on the
     * CPU, but only there does it keep the lowest signed code. */
    int bytes = driver->traits.embedded && (integer || real) ? 4 : bits / 8;
    if (driver->traits.embedded || (channels == 3 && driver->quirks.waits_in_some_reads &&
                                    texel->type != GL_SIGNED_NORMALIZED))
        channels = 4;
    static const GLenum formats[2][4] = {
        {GL_RED, GL_RG, GL_RGB, GL_RGBA},
        {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}};
    static const GLenum types[][3] = {
        [GLTAP_SAMPLE_UINT] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT},
        [GLTAP_SAMPLE_INT] = {GL_BYTE, GL_SHORT, GL_INT},
        [GLTAP_SAMPLE_FLOAT] = {GL_NONE, GL_HALF_FLOAT, GL_FLOAT}};
    read_as(reading, formats[integer][channels - 1], types[reading->raw.type][bytes / 2],
            real && bytes * 8 != bits ? ENCODING_RAW_WIDENED_HALF : ENCODING_RAW, channels, bytes);
    return GLTAP_OK;
}

static gltap_status check_embedded_depth(const GladGLContext *gl, GLenum format) {
    const char *missing = NULL;
    if (format == GL_DEPTH_COMPONENT && !gl->NV_read_depth)
        missing = "GL_NV_read_depth";
    else if (format == GL_STENCIL_INDEX && !gl->NV_read_stencil)
        missing = "GL_NV_read_stencil";
    else if (format == GL_DEPTH_STENCIL && !gl->NV_read_depth_stencil)
        missing = "GL_NV_read_depth_stencil";
    return missing ? FAIL(GLTAP_ERR_UNSUPPORTED,
                          "GLES cannot read this source without %s; draw it into a colour texture",
                          missing)
                   : GLTAP_OK;
}

gltap_status gltap_choose_reading(const struct driver *driver, const struct texel *texel,
                                  enum model model, struct reading *reading) {
    *reading = (struct reading){.pixels.last_channel_mask = UINT32_MAX};
    bool colour = texel_is_colour(texel);
    if (colour && !texel->bits[0])
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the source has no red channel (luminance, intensity or "
                                           "alpha); draw it into an RGBA texture");
    if (colour && texel->type == GL_SIGNED_NORMALIZED && driver->traits.embedded)
        return FAIL(
            GLTAP_ERR_UNSUPPORTED,
            "GLES drivers may read negative SNORM samples as 0; use a float or integer texture");
    if (model == MODEL_RAW && colour)
        return choose_raw_colour(driver, texel, reading);

    if (model == MODEL_RAW)
        choose_raw_depth_or_stencil(texel, reading);
    else if (model == MODEL_DEPTH && texel->depth_bits)
        choose_depth(texel, reading);
    else if (model == MODEL_DEPTH)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the source holds no depth; name a depth attachment or "
                                           "texture, or ask for another format than DEPTH32F");
    else if (!colour)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "the source holds depth or stencil, not colour; ask for DEPTH32F or RAW");
    else if (is_integer(texel))
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the source holds integers, not colour; ask for RAW");
    else
        choose_colour(driver, texel, reading);
    return driver->traits.embedded ? check_embedded_depth(&driver->gl, reading->format) : GLTAP_OK;
}
