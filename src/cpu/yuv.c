/* The YUV formats. The 8-bit ones are fixed point on RGBA bytes, whose own rounding moves a result
 * by half a code at most. P010 works on floats, to keep the precision of deep sources. */
#include "cpu/job.h"
#include "cpu/numbers.h"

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

static void full_chroma_layer(struct job *job, const struct weights weights[3]) {
    const gltap_frame *frame = &job->recipe->frame;
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = gltap_cpu_byte_row(job, job->scratch.bytes[0], y);
        for (int plane = 0; plane < 3; plane++)
            job->kernels->weigh(frame_row(job, plane, y), row, (size_t)frame->width,
                                &weights[plane]);
    }
}

/* The columns that chroma sample `sample` weighs, with the frame's edges repeated. */
static inline void chroma_columns(size_t columns[3], size_t sample, size_t width) {
    columns[1] = 2 * sample;
    columns[0] = sample > 0 ? columns[1] - 1 : 0;
    columns[2] = columns[1] + 1 < width ? columns[1] + 1 : columns[1];
}

static void subsample_edge(struct chroma_row to, const uint8_t *rows[2], size_t sample,
                           size_t width, const struct weights weights[2]) {
    size_t columns[3];
    uint8_t pixels[2][12];
    chroma_columns(columns, sample, width);
    for (size_t row = 0; row < 2; row++)
        for (size_t i = 0; i < 3; i++)
            memcpy(&pixels[row][4 * i], rows[row] + 4 * columns[i], 4);
    gltap_cpu_plain.subsample(chroma_row_from(to, sample), &pixels[0][4], &pixels[1][4], 1,
                              weights);
}

static void subsample_rows(const struct job *job, const uint8_t *rows[2], int y,
                           const struct weights weights[2]) {
    const size_t width = (size_t)job->recipe->frame.width;
    uint8_t *cb = frame_row(job, 1, y);
    const struct chroma_row to = job->recipe->frame.format == GLTAP_FORMAT_NV12
                                     ? (struct chroma_row){cb, cb + 1, 2}
                                     : (struct chroma_row){cb, frame_row(job, 2, y), 1};
    subsample_edge(to, rows, 0, width, weights);
    if (width >= 4)
        job->kernels->subsample(chroma_row_from(to, 1), rows[0] + 8, rows[1] + 8, width / 2 - 1,
                                weights);
    if (width % 2)
        subsample_edge(to, rows, width / 2, width, weights);
}

static void half_chroma_layer(struct job *job, const struct weights weights[3]) {
    const gltap_frame *frame = &job->recipe->frame;
    const uint8_t *rows[2];
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = gltap_cpu_byte_row(job, job->scratch.bytes[y % 2], y);
        job->kernels->weigh(frame_row(job, 0, y), row, (size_t)frame->width, &weights[0]);
        rows[y % 2] = rows[1] = row;
        if (y % 2 || y + 1 == frame->height)
            subsample_rows(job, rows, y / 2, &weights[1]);
    }
}

static inline uint32_t deep_code(const float weights[4], const float colour[3]) {
    const int32_t code = (int32_t)(weights[0] * colour[0] + weights[1] * colour[1] +
                                   weights[2] * colour[2] + (weights[3] + 0.5F));
    return (uint32_t)(code < 1023 ? code : 1023) << 6;
}

static void deep_luma(uint8_t *restrict to, float *restrict row, size_t width,
                      const float weights[restrict 4]) {
    for (size_t i = 0; i < 4 * width; i++)
        row[i] = clamp_unit(row[i]);
    for (size_t x = 0; x < width; x++)
        store_sample(to + 2 * x, 2, deep_code(weights, row + 4 * x));
}

static void deep_chroma(uint8_t *restrict to, const float *upper, const float *lower, size_t width,
                        const float yuv[restrict 3][4]) {
    for (size_t sample = 0; sample < (width + 1) / 2; sample++) {
        size_t columns[3];
        chroma_columns(columns, sample, width);
        float mean[4] = {0};
        for (size_t i = 0; i < 3; i++)
            for (size_t channel = 0; channel < 4; channel++) {
                const size_t at = 4 * columns[i] + channel;
                mean[channel] += (upper[at] + lower[at]) * (i == 1 ? 0.25F : 0.125F);
            }
        store_sample(to + 4 * sample, 2, deep_code(yuv[1], mean));
        store_sample(to + 4 * sample + 2, 2, deep_code(yuv[2], mean));
    }
}

static void deep_layer(struct job *job) {
    const struct recipe *recipe = job->recipe;
    const size_t width = (size_t)recipe->frame.width;
    for (int y = 0; y < recipe->frame.height; y++) {
        float *row = job->scratch.floats[y % 2];
        gltap_cpu_float_row(job, row, y);
        deep_luma(frame_row(job, 0, y), row, width, recipe->yuv[0]);
        if (y % 2 || y + 1 == recipe->frame.height)
            deep_chroma(frame_row(job, 1, y / 2), job->scratch.floats[0], row, width, recipe->yuv);
    }
}

void gltap_cpu_yuv_layer(struct job *job) {
    const struct recipe *recipe = job->recipe;
    if (recipe->frame.format == GLTAP_FORMAT_P010) {
        deep_layer(job);
        return;
    }
    struct weights weights[3];
    for (int plane = 0; plane < 3; plane++)
        weights[plane] = fix_weights(recipe->yuv[plane]);
    if (recipe->frame.format == GLTAP_FORMAT_I444)
        full_chroma_layer(job, weights);
    else
        half_chroma_layer(job, weights);
}
