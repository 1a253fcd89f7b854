/* JPEG frames into MP4, MOV and Matroska: each frame is a packet already, so nothing is encoded.
 * It takes over from FFmpeg's mjpeg encoder, which has checked the settings and opened the file. */
#include "platform/error.h"
#include "platform/system.h"
#include "record/ffmpeg/audio.h"
#include "record/ffmpeg/outputs.h"
#include "record/ffmpeg/timing.h"
#include "record/ffmpeg/versions.h"
#include "record/sink.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

#include <stdlib.h>

struct passthrough {
    AVCodecContext *stream; /* describes the packets to the muxer, and is never opened */
    AVPacket *packet;       /* the last picture */
    struct timing timing;
};

static gltap_status no_memory(void) {
    return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
}

/* JFIF fixes the matrix, the range and the chroma's place. The rest is sRGB, as in every file. */
static void tag_colour(AVCodecContext *stream, const struct mjpeg *mjpeg) {
    stream->colorspace = AVCOL_SPC_SMPTE170M;
    stream->color_range = AVCOL_RANGE_JPEG;
    stream->chroma_sample_location = AVCHROMA_LOC_CENTER;
    stream->color_primaries = AVCOL_PRI_BT709;
    stream->color_trc = AVCOL_TRC_IEC61966_2_1;
    if (*mjpeg->primaries)
        av_opt_set(stream, "color_primaries", mjpeg->primaries, 0);
    if (*mjpeg->transfer)
        av_opt_set(stream, "color_trc", mjpeg->transfer, 0);
}

static gltap_status start_passthrough(struct sink *sink) {
    struct passthrough *passthrough = sink->state;
    AVCodecContext *stream = passthrough->stream =
        avcodec_alloc_context3(avcodec_find_encoder_by_name("mjpeg"));
    passthrough->packet = av_packet_alloc();
    if (!stream || !passthrough->packet)
        return no_memory();
    stream->width = sink->stats.width;
    stream->height = sink->stats.height;
    stream->pix_fmt = av_get_pix_fmt(gltap_mjpeg_pixel_format(sink->wants.format));
    stream->bit_rate = 0;
    stream->field_order = AV_FIELD_PROGRESSIVE;
    gltap_timing_set_rate(stream, &sink->settings);
    tag_colour(stream, &sink->settings.mjpeg);
    return gltap_outputs_start(sink->outputs, stream, gltap_sound_encoder(sink), true);
}

static void end_loan(void *user, uint8_t *data) {
    (void)data;
    gltap_loan_end(user);
    free(user);
}

/* The packet takes the picture's loan, and ends it with its last reference. */
static gltap_status lend(struct picture *picture, AVPacket *packet) {
    struct loan *loan = malloc(sizeof *loan);
    if (!loan)
        return no_memory();
    packet->buf = av_buffer_create(packet->data, (buffer_size)packet->size, end_loan, loan,
                                   AV_BUFFER_FLAG_READONLY);
    if (!packet->buf) {
        free(loan);
        return no_memory();
    }
    *loan = picture->loan;
    picture->loan = (struct loan){0};
    return GLTAP_OK;
}

static gltap_status hold(struct sink *sink, struct picture *picture, bool copied) {
    const struct passthrough *passthrough = sink->state;
    AVPacket *packet = passthrough->packet;
    av_packet_unref(packet);
    packet->data = (uint8_t *)picture->frame.data;
    packet->size = (int)picture->frame.size;
    packet->flags = AV_PKT_FLAG_KEY;
    packet->duration = has_constant_rate(&sink->settings.config);
    sink->stats.copied += copied;
    if (copied)
        return av_packet_make_refcounted(packet) < 0 ? no_memory() : GLTAP_OK;
    return lend(picture, packet);
}

/* The muxer may still hold the last picture. Unless frames are thinned, that is all that we may. */
static gltap_status keep_passthrough(struct sink *sink, struct picture *picture) {
    return hold(sink, picture, !picture->loan.release || !thins_frames(&sink->settings.config));
}

static gltap_status show_passthrough(struct sink *sink, int64_t time_ns) {
    struct passthrough *passthrough = sink->state;
    AVPacket *packet = passthrough->packet;
    packet->pts = packet->dts =
        gltap_timing_next_pts(&passthrough->timing, passthrough->stream, time_ns);
    const gltap_status status = gltap_outputs_write(sink->outputs, TRACK_VIDEO, packet);
    if (!sink->wants.frames_held)
        av_packet_unref(packet);
    return status;
}

static gltap_status write_passthrough(struct sink *sink, struct picture *picture) {
    TRY(hold(sink, picture, sink->wants.frames_held && !picture->loan.release));
    return show_passthrough(sink, picture->time_ns);
}

static gltap_status finish_passthrough(struct sink *sink) {
    return gltap_outputs_finish(sink->outputs);
}

static void close_passthrough(struct sink *sink) {
    struct passthrough *passthrough = sink->state;
    av_packet_free(&passthrough->packet);
    avcodec_free_context(&passthrough->stream);
}

const struct sink_type gltap_sink_passthrough = {
    .state_size = sizeof(struct passthrough),
    .start = start_passthrough,
    .write = write_passthrough,
    .keep = keep_passthrough,
    .show = show_passthrough,
    .finish = finish_passthrough,
    .close = close_passthrough,
};
