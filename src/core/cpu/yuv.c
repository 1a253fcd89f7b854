/* The YUV formats. The 8-bit ones are fixed point on RGBA bytes, whose own rounding moves a result
 * by half a code at most. P010 works on floats, to keep the precision of deep sources. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

static int32_t to_fixed(double value) {
    return (int32_t)(value * (1 << WEIGHT_BITS) + (value < 0 ? -0.5 : 0.5));
}

/* Green takes up the others' rounding, so that greys have no chroma and white is exact. */
static struct weights fix_weights(const float row[4]) {
    const int32_t red = to_fixed(row[0] / 255.0);
    const int32_t blue = to_fixed(row[2] / 255.0);
    const int32_t all = to_fixed(((double)row[0] + row[1] + row[2]) / 255.0);
    return (struct weights){(int16_t)red, (int16_t)(all - red - blue), (int16_t)blue,
                            to_fixed(row[3] + 0.5)};
}

static void full_chroma_layer(struct conversion *conversion, const struct weights weights[3]) {
    const gltap_frame *frame = &conversion->recipe->frame;
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = gltap_cpu_byte_row(conversion, conversion->scratch.bytes[0], y);
        for (int plane = 0; plane < 3; plane++)
            conversion->kernels->weigh(frame_row(conversion, plane, y), row, (size_t)frame->width,
                                       &weights[plane]);
    }
}

/* Copies the two rows of three pixels that a chroma sample weighs, with the frame's edges
 * repeated. */
static void gather_edge(void *pixels, const void *rows[2], size_t sample, size_t width,
                        size_t pixel_bytes) {
    const size_t centre = 2 * sample;
    const size_t columns[3] = {centre > 0 ? centre - 1 : 0, centre,
                               centre + 1 < width ? centre + 1 : centre};
    for (size_t i = 0; i < 6; i++)
        memcpy((uint8_t *)pixels + i * pixel_bytes,
               (const uint8_t *)rows[i / 3] + columns[i % 3] * pixel_bytes, pixel_bytes);
}

static void subsample_edge(struct chroma_row to, const uint8_t *rows[2], size_t sample,
                           size_t width, const struct weights weights[2]) {
    uint8_t pixels[2][12];
    gather_edge(pixels, (const void *[]){rows[0], rows[1]}, sample, width, 4);
    gltap_cpu_plain.subsample(chroma_row_from(to, sample), &pixels[0][4], &pixels[1][4], 1,
                              weights);
}

static void subsample_rows(const struct conversion *conversion, const uint8_t *rows[2], int y,
                           const struct weights weights[2]) {
    const size_t width = (size_t)conversion->recipe->frame.width;
    uint8_t *cb = frame_row(conversion, 1, y);
    const struct chroma_row to = recipe_format(conversion->recipe)->chroma_planes == 1
                                     ? (struct chroma_row){cb, cb + 1, 2}
                                     : (struct chroma_row){cb, frame_row(conversion, 2, y), 1};
    subsample_edge(to, rows, 0, width, weights);
    if (width >= 4)
        conversion->kernels->subsample(chroma_row_from(to, 1), rows[0] + 8, rows[1] + 8,
                                       width / 2 - 1, weights);
    if (width % 2)
        subsample_edge(to, rows, width / 2, width, weights);
}

static void half_chroma_layer(struct conversion *conversion, const struct weights weights[3]) {
    const gltap_frame *frame = &conversion->recipe->frame;
    const uint8_t *rows[2];
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = gltap_cpu_byte_row(conversion, conversion->scratch.bytes[y % 2], y);
        conversion->kernels->weigh(frame_row(conversion, 0, y), row, (size_t)frame->width,
                                   &weights[0]);
        rows[y % 2] = rows[1] = row;
        if (y % 2 || y + 1 == frame->height)
            subsample_rows(conversion, rows, y / 2, &weights[1]);
    }
}

static void subsample_deep_edge(uint8_t *to, const void *rows[2], size_t sample, size_t width,
                                const float yuv[3][4]) {
    float pixels[2][12];
    gather_edge(pixels, rows, sample, width, sizeof(float[4]));
    gltap_cpu_plain.subsample_deep(to + 4 * sample, &pixels[0][4], &pixels[1][4], 1, yuv);
}

static void subsample_deep_rows(const struct conversion *conversion, const float *upper,
                                const float *lower, int y) {
    const size_t width = (size_t)conversion->recipe->frame.width;
    const void *rows[2] = {upper, lower};
    uint8_t *to = frame_row(conversion, 1, y);
    subsample_deep_edge(to, rows, 0, width, conversion->recipe->yuv);
    if (width >= 4)
        conversion->kernels->subsample_deep(to + 4, upper + 8, lower + 8, width / 2 - 1,
                                            conversion->recipe->yuv);
    if (width % 2)
        subsample_deep_edge(to, rows, width / 2, width, conversion->recipe->yuv);
}

static void deep_layer(struct conversion *conversion) {
    const struct recipe *recipe = conversion->recipe;
    const size_t width = (size_t)recipe->frame.width;
    for (int y = 0; y < recipe->frame.height; y++) {
        float *row = conversion->scratch.floats[y % 2];
        gltap_cpu_float_row(conversion, row, y);
        conversion->kernels->weigh_deep(frame_row(conversion, 0, y), row, width, recipe->yuv[0]);
        if (y % 2 || y + 1 == recipe->frame.height)
            subsample_deep_rows(conversion, conversion->scratch.floats[0], row, y / 2);
    }
}

void gltap_cpu_yuv_layer(struct conversion *conversion) {
    const struct recipe *recipe = conversion->recipe;
    if (recipe_format(recipe)->code_bits > 8) {
        deep_layer(conversion);
        return;
    }
    struct weights weights[3];
    for (int plane = 0; plane < 3; plane++)
        weights[plane] = fix_weights(recipe->yuv[plane]);
    if (!recipe_format(recipe)->subsampled)
        full_chroma_layer(conversion, weights);
    else
        half_chroma_layer(conversion, weights);
}
