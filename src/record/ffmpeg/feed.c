#include "record/ffmpeg/feed.h"

#include "platform/error.h"
#include "record/ffmpeg/device.h"
#include "record/ffmpeg/status.h"
#include "record/ffmpeg/versions.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HALF_COUNT = 1 << 16, HALF_ONE = 0x3c00, HALF_INFINITY = 0x7c00 };

/* A picture's loan while the encoder has it. */
struct lease {
    struct feed *feed;
    struct loan loan;
};

static gltap_status no_memory(void) {
    return FAIL(GLTAP_ERR_MEMORY, "out of host memory for the encoder's frames");
}

bool gltap_feed_allocate(AVFrame *frame, const AVCodecContext *encoder, enum AVPixelFormat format) {
    frame->format = format;
    frame->width = encoder->width;
    frame->height = encoder->height;
    return av_frame_get_buffer(frame, ROW_ALIGN) >= 0;
}

/* Tabulates each half float as a 16-bit integer. As in the tap, negatives and NaN become 0. */
static gltap_status open_deep(struct feed *feed) {
    feed->deep = av_frame_alloc();
    feed->integers = calloc(HALF_COUNT, sizeof *feed->integers);
    if (!feed->deep || !feed->integers ||
        !gltap_feed_allocate(feed->deep, feed->encoder, AV_PIX_FMT_RGBA64))
        return no_memory();
    for (int half = 0; half <= HALF_INFINITY; half++) {
        const int exponent = half >> 10, fraction = half & 1023;
        const double value =
            exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        feed->integers[half] = half < HALF_ONE ? (uint16_t)lround(value * UINT16_MAX) : UINT16_MAX;
    }
    return GLTAP_OK;
}

static gltap_status open_scaler(struct feed *feed) {
    const AVCodecContext *encoder = feed->encoder;
    const bool rgb = encoder->colorspace == AVCOL_SPC_RGB;
    const int full_range = encoder->color_range == AVCOL_RANGE_JPEG;
    struct SwsContext *scaler = feed->scaler = sws_alloc_context();
    if (!scaler)
        return no_memory();
    av_opt_set_int(scaler, "srcw", encoder->width, 0);
    av_opt_set_int(scaler, "srch", encoder->height, 0);
    av_opt_set_int(scaler, "src_format", feed->deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA, 0);
    av_opt_set_int(scaler, "dstw", encoder->width, 0);
    av_opt_set_int(scaler, "dsth", encoder->height, 0);
    av_opt_set_int(scaler, "dst_format", host_format(encoder), 0);
    av_opt_set_int(scaler, "dst_range", full_range && !rgb, 0);
    av_opt_set_int(scaler, "sws_flags",
                   SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP | SWS_FULL_CHR_H_INT, 0);
    if (av_pix_fmt_desc_get(host_format(encoder))->log2_chroma_w)
        av_opt_set_int(scaler, "dst_h_chr_pos", 0, 0); /* left-sited, as the tap's */
    const int error = sws_init_context(scaler, NULL, NULL);
    if (error < 0)
        return FAIL(status_of(error), "FFmpeg cannot convert to %s; choose another pixel format",
                    av_get_pix_fmt_name(host_format(encoder)));
    if (!rgb) {
        /* swscale numbers the matrices as AVColorSpace does. */
        const int *weights = sws_getCoefficients((int)encoder->colorspace);
        sws_setColorspaceDetails(scaler, weights, 1, weights, full_range, 0, 1 << 16, 1 << 16);
    }
    return GLTAP_OK;
}

gltap_status gltap_feed_open(struct feed *feed, const AVCodecContext *encoder, enum passage passage,
                             const struct wants *wants) {
    feed->encoder = encoder;
    feed->passage = passage;
    feed->most_lent = wants->frames_held;
    feed->spare = av_frame_alloc();
    if (!feed->spare)
        return no_memory();
    if (passage == PASS_SWSCALE_DEEP && open_deep(feed) != GLTAP_OK)
        return GLTAP_ERR_MEMORY;
    return passage == PASS_SWSCALE || passage == PASS_SWSCALE_DEEP ? open_scaler(feed) : GLTAP_OK;
}

static void end_lease(void *user, uint8_t *data) {
    (void)data;
    struct lease *lease = user;
    gltap_loan_end(&lease->loan);
    lease->feed->lent--;
    free(lease);
}

/* An encoder that keeps more frames than it was allowed gets copies, so the ring never starves. */
static bool may_lend(const struct feed *feed, const struct picture *picture) {
    for (int index = 0; index < picture->frame.plane_count; index++)
        if (((uintptr_t)picture->frame.planes[index].data | picture->frame.planes[index].stride) %
            ROW_ALIGN)
            return false;
    return picture->loan.release && feed->lent < feed->most_lent;
}

static gltap_status lend(struct feed *feed, struct picture *picture, AVFrame *frame) {
    const gltap_plane *first = &picture->frame.planes[0];
    struct lease *lease = malloc(sizeof *lease);
    if (!lease)
        return no_memory();
    *lease = (struct lease){feed, picture->loan};
    const buffer_size size = (buffer_size)(first->stride * (size_t)first->rows);
    frame->buf[0] =
        av_buffer_create((uint8_t *)first->data, size, end_lease, lease, AV_BUFFER_FLAG_READONLY);
    if (!frame->buf[0]) {
        free(lease);
        return no_memory();
    }
    feed->lent++;
    picture->loan = (struct loan){0};
    frame->format = host_format(feed->encoder);
    frame->width = feed->encoder->width;
    frame->height = feed->encoder->height;
    for (int index = 0; index < picture->frame.plane_count; index++) {
        frame->data[index] = (uint8_t *)picture->frame.planes[index].data;
        frame->linesize[index] = (int)picture->frame.planes[index].stride;
    }
    return GLTAP_OK;
}

static void scale(const struct feed *feed, const gltap_plane *plane) {
    const uint8_t *from[4] = {plane->data};
    int strides[4] = {(int)plane->stride};
    const bool to_yuv = feed->encoder->colorspace != AVCOL_SPC_RGB;
    if (feed->deep) {
        from[0] = feed->deep->data[0];
        strides[0] = feed->deep->linesize[0];
    }
    for (size_t row = 0; feed->deep && row < (size_t)plane->rows; row++) {
        uint16_t *samples = (void *)(feed->deep->data[0] + row * (size_t)strides[0]);
        memcpy(samples, plane->data + row * plane->stride, plane->row_bytes);
        for (size_t i = 0; i < plane->row_bytes / sizeof *samples; i++) {
            const uint16_t value = feed->integers[samples[i]];
            /* On the way to YUV, swscale takes 255 << 8 for white. */
            samples[i] = to_yuv && i % 4 != 3 ? (uint16_t)(value - (value >> 8)) : value;
        }
    }
    sws_scale(feed->scaler, from, strides, 0, plane->rows, feed->spare->data,
              feed->spare->linesize);
}

/* swscale can do this too, but not exactly for every order. */
static void reorder(const gltap_plane *rgba, AVFrame *to) {
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(to->format);
    const size_t width = (size_t)to->width;
    for (size_t row = 0; row < (size_t)rgba->rows; row++)
        for (size_t channel = 0; channel < pixels->nb_components; channel++) {
            const AVComponentDescriptor place = pixels->comp[channel];
            const uint8_t *in = rgba->data + row * rgba->stride + channel;
            uint8_t *out =
                to->data[place.plane] + row * (size_t)to->linesize[place.plane] + place.offset;
            for (size_t x = 0; x < width; x++)
                out[x * (size_t)place.step] = in[4 * x];
        }
}

static gltap_status convert(struct feed *feed, const struct picture *picture, AVFrame *frame) {
    AVFrame *spare = feed->spare;
    if (!av_frame_is_writable(spare)) {
        av_frame_unref(spare);
        if (!gltap_feed_allocate(spare, feed->encoder, host_format(feed->encoder)))
            return no_memory();
    }
    if (feed->scaler)
        scale(feed, &picture->frame.planes[0]);
    else if (feed->passage == PASS_REORDER)
        reorder(&picture->frame.planes[0], spare);
    else if (feed->passage == PASS_UNPACK_P010)
        gltap_picture_unpack_p010(picture, spare->data, spare->linesize);
    else
        gltap_picture_copy(picture, spare->data, spare->linesize);
    return av_frame_ref(frame, spare) < 0 ? no_memory() : GLTAP_OK;
}

gltap_status gltap_feed_frame(struct feed *feed, struct picture *picture, AVFrame *frame,
                              bool *copied) {
    const AVCodecContext *encoder = feed->encoder;
    *copied = !may_lend(feed, picture);
    gltap_status status = *copied ? convert(feed, picture, frame) : lend(feed, picture, frame);
    frame->colorspace = encoder->colorspace;
    frame->color_range = encoder->color_range;
    frame->color_primaries = encoder->color_primaries;
    frame->color_trc = encoder->color_trc;
    frame->chroma_location = encoder->chroma_sample_location;
    frame->sample_aspect_ratio = encoder->sample_aspect_ratio;
    frame->quality = encoder->global_quality;
    return status;
}

void gltap_feed_close(struct feed *feed) {
    av_frame_free(&feed->spare);
    av_frame_free(&feed->deep);
    sws_freeContext(feed->scaler);
    free(feed->integers);
}
