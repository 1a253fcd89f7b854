/* One call of gltap_cpu_convert, and the stages that its rows go through.
 *
 * Colour takes one of two forms on the way: RGBA bytes for the 8-bit formats, and RGBA floats for
 * the deeper ones. An unscaled 8-bit source already is the first, and is read where it lies.
 * Every `y` counts from the top, whatever the order of the rows in memory. */
#ifndef GLTAP_CPU_CONVERSION_H
#define GLTAP_CPU_CONVERSION_H

#include "core/cpu/kernels.h"

/* The run of source pixels that makes one pixel along an axis. Weights are whole numbers. */
struct taps {
    int first, last;
    float first_weight, last_weight; /* the second is unused if the run is one pixel */
};

/* The scratch memory, cut up. */
struct scratch {
    float *floats[2];    /* rows of the frame */
    uint8_t *bytes[2];   /* likewise */
    uint8_t *spare;      /* a finished row that waits for its place */
    struct taps *taps;   /* for each column of the picture */
    uint8_t *gathered;   /* the source's pixels that one row of the picture takes */
    float *decoded;      /* a row of the source */
    double *sums;        /* a weighted sum of such rows */
    float *stretched[2]; /* an even and an odd row of the source, at the picture's width */
};

struct conversion {
    const struct recipe *recipe;
    const struct kernels *kernels;
    const uint8_t *pixels;
    uint8_t *frame;
    int layer;
    struct scratch scratch;
    const uint8_t *stretched_from[2]; /* the rows that scratch.stretched holds */
};

/* Whether the source is RGBA bytes that mean what they say. */
static inline bool source_is_bytes(const struct pixels *source) {
    bool whole = source->encoding == ENCODING_UNORM8;
    for (int channel = 0; channel < 4; channel++)
        whole = whole && (source->bits[channel] == 0 || source->bits[channel] >= 8);
    return whole;
}

static inline bool picture_has_row(const struct rectangle *picture, int y) {
    return y >= picture->y && y < picture->y + picture->height;
}

static inline const uint8_t *source_row(const struct conversion *conversion, int y) {
    const struct pixels *source = &conversion->recipe->source;
    const size_t row = (size_t)(source->top_down ? y : source->height - 1 - y);
    return conversion->pixels +
           ((size_t)conversion->layer * (size_t)source->height + row) * source->stride;
}

static inline uint8_t *frame_row(const struct conversion *conversion, int plane, int y) {
    const gltap_frame *frame = &conversion->recipe->frame;
    const int height = frame->planes[plane].rows / frame->layers;
    const size_t row = (size_t)(frame->bottom_up ? height - 1 - y : y);
    return conversion->frame + conversion->recipe->plane_offsets[plane] +
           ((size_t)conversion->layer * (size_t)height + row) * frame->planes[plane].stride;
}

/* convert.c: takes the arguments of gltap_cpu_convert, and gets ready for the rows. */
struct conversion gltap_cpu_begin(enum cpu_level level, const struct recipe *recipe,
                                  const uint8_t *pixels, uint8_t *frame, void *scratch);

/* decode.c: a row of the source as floats. */
void gltap_cpu_decode(const struct conversion *conversion, float *to, const uint8_t *from);
/* colour.c: a row of the frame, bars included, as floats. */
void gltap_cpu_float_row(struct conversion *conversion, float *to, int y);
/* colour.c: the same as bytes, which are in `buffer` unless the source has them already. */
const uint8_t *gltap_cpu_byte_row(struct conversion *conversion, uint8_t *buffer, int y);

/* scale.c: fills scratch.taps, which the rows of a scaled picture need. */
void gltap_cpu_plan_columns(const struct conversion *conversion);
/* scale.c: the source pixel under the centre of pixel `index`. */
int gltap_cpu_nearest(int index, int from, int to);
/* scale.c: a row of the scaled picture. */
void gltap_cpu_scale_row(struct conversion *conversion, float *to, int y);

/* samples.c: a row of a DEPTH32F or RAW frame. */
void gltap_cpu_sample_row(const struct conversion *conversion, uint8_t *to, int y);
/* samples.c: a row that has the frame's layout already. Each pixel's last sample becomes
 * `(sample & keep) | set`. */
void gltap_cpu_pass_row(const struct conversion *conversion, uint8_t *to, const uint8_t *from,
                        size_t pixels, uint32_t keep, uint32_t set);

/* yuv.c: every plane of the current layer, but for the padding. */
void gltap_cpu_yuv_layer(struct conversion *conversion);

#endif
