/* MP4, MOV, Matroska and WebM: an encoder between a feed and a muxer. */
#include "platform/error.h"
#include "platform/system.h"
#include "record/ffmpeg/feed.h"
#include "record/ffmpeg/muxer.h"
#include "record/ffmpeg/status.h"
#include "record/ffmpeg/tuning.h"

#include <libavutil/pixdesc.h>

#include <stdio.h>
#include <string.h>

/* A step of any usual rate is a whole number of these ticks. MPEG-4 allows no more than 65535. */
enum { TICKS_A_SECOND = 60000 };

struct video {
    struct choice choice;
    AVCodecContext *encoder;
    struct feed feed;
    struct muxer muxer;
    AVFrame *frame;
    AVPacket *packet;
    int64_t next_pts; /* the earliest that the next frame may have */
};

const char *gltap_record_ffmpeg_version(void) {
    return av_version_info();
}

/* Stored values pass through the tap, and what GL applications store is sRGB. */
static void tag_colour(AVCodecContext *encoder, const struct sink *sink) {
    static const enum AVColorSpace matrices[] = {
        [GLTAP_MATRIX_BT709] = AVCOL_SPC_BT709,
        [GLTAP_MATRIX_BT601] = AVCOL_SPC_SMPTE170M,
        [GLTAP_MATRIX_BT2020] = AVCOL_SPC_BT2020_NCL,
    };
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(encoder->pix_fmt);
    const bool rgb = pixels->flags & AV_PIX_FMT_FLAG_RGB;
    encoder->colorspace = rgb ? AVCOL_SPC_RGB : matrices[sink->wants.matrix];
    encoder->color_range = rgb || sink->wants.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_IEC61966_2_1;
    if (pixels->log2_chroma_w)
        encoder->chroma_sample_location = AVCHROMA_LOC_LEFT;
}

struct opening {
    AVCodecContext *encoder;
    int error;
};

static void run_opening(void *user) {
    struct opening *opening = user;
    opening->error = avcodec_open2(opening->encoder, NULL, NULL);
}

/* Opens it on a thread that blocks the application's signals, so that the encoder's own threads
 * inherit that mask. */
static gltap_status start_encoder(AVCodecContext *encoder, bool has_size, bool has_options) {
    const char *name = encoder->codec->name;
    struct opening opening = {encoder, 0};
    struct thread thread;
    gltap_status status = gltap_thread_start(&thread, "gltap-encode", run_opening, &opening);
    gltap_thread_join(&thread);
    if (status != GLTAP_OK || opening.error >= 0)
        return status;
    char size[32] = "";
    if (has_size)
        snprintf(size, sizeof size, "%dx%d ", encoder->width, encoder->height);
    const bool their_fault = has_options && opening.error == AVERROR(EINVAL);
    return FAIL(their_fault ? GLTAP_ERR_ARGUMENT : status_of(opening.error),
                "%s cannot start on %s%s (%s); check %sthat this machine can run it, or choose "
                "another encoder",
                name, size, av_get_pix_fmt_name(encoder->pix_fmt), av_err2str(opening.error),
                has_options ? "its options, and " : "");
}

/* A size of 0 by 0 is unknown, and one that most encoders take stands in for it. */
static gltap_status open_encoder(struct sink *sink, int width, int height) {
    struct video *video = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(video->choice.pixel_format);
    AVCodecContext *encoder = video->encoder = avcodec_alloc_context3(video->choice.codec);
    if (!encoder)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for the encoder");
    /* Half a chroma sample is refused by H.264, and is a green edge in many players. */
    const bool known = width && height;
    encoder->width = (known ? width : NOMINAL_WIDTH) & -(1 << pixels->log2_chroma_w);
    encoder->height = (known ? height : NOMINAL_HEIGHT) & -(1 << pixels->log2_chroma_h);
    if (!encoder->width || !encoder->height)
        return FAIL(GLTAP_ERR_ARGUMENT, "%dx%d is too small for %s; give the recording a size",
                    width, height, pixels->name);
    encoder->pix_fmt = video->choice.pixel_format;
    encoder->sample_aspect_ratio = (AVRational){1, 1};
    encoder->framerate = (AVRational){config->rate_numerator, config->rate_denominator};
    encoder->time_base =
        has_fixed_step(config) ? av_inv_q(encoder->framerate) : (AVRational){1, TICKS_A_SECOND};
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    /* FFmpeg's log level and callback are the application's. This leaves only errors to show. */
    encoder->log_level_offset = AV_LOG_INFO - AV_LOG_ERROR;
    tag_colour(encoder, sink);
    if (gltap_tune_encoder(encoder, config, video->choice.options) != GLTAP_OK)
        return GLTAP_ERR_ARGUMENT;
    return start_encoder(encoder, known, av_dict_count(video->choice.options) > 0);
}

/* SVT-AV1 1.x hangs if it is freed before its stream has ended, and a stream needs a frame. */
static void end_stream(AVCodecContext *encoder, int64_t pts) {
    AVFrame *blank = av_frame_alloc();
    AVPacket *packet = av_packet_alloc();
    if (blank && packet && gltap_feed_allocate(blank, encoder, encoder->pix_fmt)) {
        memset(blank->buf[0]->data, 0, (size_t)blank->buf[0]->size);
        blank->pts = pts;
        const AVFrame *const last[] = {blank, NULL};
        for (size_t i = 0; i < 2; i++) {
            avcodec_send_frame(encoder, last[i]);
            while (avcodec_receive_packet(encoder, packet) >= 0)
                continue;
        }
    }
    av_frame_free(&blank);
    av_packet_free(&packet);
}

static void free_encoder(struct video *video) {
    AVCodecContext *encoder = video->encoder;
    if (encoder && avcodec_is_open(encoder) && strcmp(encoder->codec->name, "libsvtav1") == 0)
        end_stream(encoder, video->next_pts);
    avcodec_free_context(&video->encoder);
}

/* Only opening them shows whether the options suit the encoder, and the encoder the container. */
static gltap_status try_out(struct sink *sink) {
    struct video *video = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    gltap_status status = open_encoder(sink, config->width, config->height);
    if (status != GLTAP_OK)
        return status;
    struct muxer trial = {.container = sink->settings.container, .encoder = video->encoder};
    status = gltap_muxer_finish(&trial);
    gltap_muxer_close(&trial);
    free_encoder(video);
    return status;
}

static gltap_status open_video(struct sink *sink, const char *path) {
    struct video *video = sink->state;
    gltap_status status = gltap_choose_encoder(&sink->settings, &video->choice, &sink->wants);
    if (status != GLTAP_OK)
        return status;
    status = try_out(sink);
    if (status != GLTAP_OK)
        return status;
    gltap_sink_describe(sink, video->choice.codec->name,
                        av_get_pix_fmt_name(video->choice.pixel_format));
    video->frame = av_frame_alloc();
    video->packet = av_packet_alloc();
    if (!video->frame || !video->packet)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    return gltap_output_open(&sink->output, path, sink->settings.config.overwrite);
}

static gltap_status start_video(struct sink *sink) {
    struct video *video = sink->state;
    gltap_status status = open_encoder(sink, sink->stats.width, sink->stats.height);
    if (status != GLTAP_OK)
        return status;
    status = gltap_feed_open(&video->feed, video->encoder, video->choice.passage, &sink->wants);
    if (status != GLTAP_OK)
        return status;
    if (sink->stats.width) {
        sink->stats.width = video->encoder->width;
        sink->stats.height = video->encoder->height;
    }
    video->muxer.container = sink->settings.container;
    video->muxer.encoder = video->encoder;
    video->muxer.output = &sink->output;
    return gltap_output_begin(&sink->output);
}

/* NULL drains the encoder. */
static gltap_status encode(struct video *video, const AVFrame *frame) {
    int error = avcodec_send_frame(video->encoder, frame);
    while (error >= 0 && (error = avcodec_receive_packet(video->encoder, video->packet)) >= 0) {
        const gltap_status status = gltap_muxer_write(&video->muxer, video->packet);
        av_packet_unref(video->packet);
        if (status != GLTAP_OK)
            return status;
    }
    if (error == AVERROR(EAGAIN) || error == AVERROR_EOF)
        return GLTAP_OK;
    return FAIL(status_of(error), "%s failed: %s", video->encoder->codec->name, av_err2str(error));
}

static gltap_status write_video(struct sink *sink, struct picture *picture) {
    struct video *video = sink->state;
    bool copied;
    gltap_status status = gltap_feed_frame(&video->feed, picture, video->frame, &copied);
    if (status != GLTAP_OK)
        return status;
    const int64_t ticks = av_rescale(picture->time_ns, TICKS_A_SECOND, SECOND);
    video->frame->pts = FFMAX(ticks, video->next_pts);
    video->next_pts = video->frame->pts + 1;
    status = encode(video, video->frame);
    av_frame_unref(video->frame);
    if (status != GLTAP_OK)
        return status;
    sink->stats.written++;
    sink->stats.copied += copied;
    gltap_sink_reach(sink, picture->time_ns,
                     has_fixed_step(&sink->settings.config) ? sink->stats.written : 1);
    return GLTAP_OK;
}

static gltap_status finish_video(struct sink *sink) {
    struct video *video = sink->state;
    /* Some encoders fail if they are drained without ever having had a frame. */
    gltap_status status = sink->stats.written ? encode(video, NULL) : GLTAP_OK;
    return status == GLTAP_OK ? gltap_muxer_finish(&video->muxer) : status;
}

static void close_video(struct sink *sink) {
    struct video *video = sink->state;
    gltap_muxer_close(&video->muxer);
    free_encoder(video);
    gltap_feed_close(&video->feed);
    av_frame_free(&video->frame);
    av_packet_free(&video->packet);
    av_dict_free(&video->choice.options);
}

const struct sink_type gltap_sink_ffmpeg = {
    .state_size = sizeof(struct video),
    .open = open_video,
    .start = start_video,
    .write = write_video,
    .finish = finish_video,
    .close = close_video,
};
