#include "record/ffmpeg/mux_io.h"

#include "platform/decimals.h"
#include "platform/error.h"
#include "record/ffmpeg/quiet.h"
#include "record/ffmpeg/status.h"
#include "record/ffmpeg/timing.h"

#include <stdio.h>
#include <string.h>

enum { BUFFER_SIZE = 1 << 20 };

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t written_byte;
#else
typedef uint8_t written_byte;
#endif

static int on_write(void *user, written_byte *bytes, int size) {
    struct mux_io *mux_io = user;
    if (mux_io->take && mux_io->failure == GLTAP_OK)
        mux_io->failure = mux_io->take(mux_io->user, mux_io->offset, bytes, (size_t)size);
    mux_io->offset += size;
    mux_io->size = FFMAX(mux_io->size, mux_io->offset);
    return mux_io->failure == GLTAP_OK ? size : AVERROR(EIO);
}

static int64_t on_seek(void *user, int64_t offset, int whence) {
    struct mux_io *mux_io = user;
    if (whence == SEEK_SET)
        return mux_io->offset = offset;
    return whence == AVSEEK_SIZE ? mux_io->size : AVERROR(ENOSYS);
}

/* Flushes the bytes, and turns the result of a call to the muxer into a status. */
static gltap_status settle(struct mux_io *mux_io, int error) {
    avio_flush(mux_io->format->pb);
    if (mux_io->failure != GLTAP_OK || error >= 0)
        return mux_io->failure;
    return FAIL(status_of(error), "FFmpeg's %s muxer failed: %s", mux_io->format->oformat->name,
                av_err2str(error));
}

static bool add_buffer(struct mux_io *mux_io) {
    uint8_t *buffer = av_malloc(BUFFER_SIZE);
    if (buffer)
        mux_io->format->pb = avio_alloc_context(buffer, BUFFER_SIZE, 1, mux_io, NULL, on_write,
                                                mux_io->seekable ? on_seek : NULL);
    if (!mux_io->format->pb)
        av_free(buffer);
    return mux_io->format->pb != NULL;
}

static int make_muxer(struct mux_io *mux_io, const struct container *container,
                      const AVCodecContext *encoder, const AVPacket *first) {
    int error = avformat_alloc_output_context2(&mux_io->format, NULL, container->muxer, NULL);
    if (error < 0)
        return error;
    gltap_quieten_muxer(mux_io->format);
    AVStream *stream = avformat_new_stream(mux_io->format, NULL);
    if (!stream || !add_buffer(mux_io))
        return AVERROR(ENOMEM);
    error = avcodec_parameters_from_context(stream->codecpar, encoder);
    stream->time_base = mux_io->time_bases[TRACK_VIDEO] = encoder->time_base;
    if (encoder_has_constant_rate(encoder))
        stream->avg_frame_rate = encoder->framerate;
    stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
    /* Apple's players take HEVC under this tag only. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && !container->matroska)
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    return error < 0 ? error : gltap_take_late_header(stream->codecpar, first);
}

static int add_sound(struct mux_io *mux_io) {
    AVStream *stream = avformat_new_stream(mux_io->format, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = mux_io->time_bases[TRACK_SOUND] = mux_io->sound->time_base;
    return avcodec_parameters_from_context(stream->codecpar, mux_io->sound);
}

gltap_status gltap_mux_io_open(struct mux_io *mux_io, const struct container *container,
                               const AVCodecContext *encoder, const AVPacket *first,
                               const char *options) {
    mux_io->matroska = container->matroska;
    int error = make_muxer(mux_io, container, encoder, first);
    if (error >= 0 && mux_io->sound)
        error = add_sound(mux_io);
    if (error < 0)
        return FAIL(status_of(error), "FFmpeg cannot write %s: %s", container->muxer,
                    av_err2str(error));

    /* Packets go in as they are, so that two muxers lay out the same bytes. */
    mux_io->format->flags &= ~AVFMT_FLAG_AUTO_BSF;
    AVDictionary *list = NULL;
    error = av_dict_parse_string(&list, options, "=", " ", 0);
    if (error >= 0)
        error = avformat_write_header(mux_io->format, &list);
    av_dict_free(&list);
    if (error < 0 && mux_io->failure == GLTAP_OK && mux_io->sound)
        return FAIL(status_of(error), "%s cannot hold %s pictures with %s sound; use mkv",
                    container->name, avcodec_get_name(encoder->codec_id),
                    avcodec_get_name(mux_io->sound->codec_id));
    if (error < 0 && mux_io->failure == GLTAP_OK)
        return FAIL(status_of(error), "%s cannot hold what %s makes; use mkv, or another encoder",
                    container->name, encoder->codec->name);
    return settle(mux_io, error);
}

static gltap_status write_frame(struct mux_io *mux_io, AVPacket *packet) {
    mux_io->format->pb->direct = mux_io->direct;
    const int error = av_write_frame(mux_io->format, packet);
    mux_io->format->pb->direct = false;
    return settle(mux_io, error);
}

/* An encoder's lead-in lies before time 0, where Matroska has no times. So the format states the
 * delay, and every packet is stored that much later. Before 6.0, FFmpeg states it only for Opus,
 * and moves no packet. Returns false for a packet that must be left out. */
static bool place_sound(const struct mux_io *mux_io, AVPacket *packet) {
    if (LIBAVFORMAT_VERSION_MAJOR >= 60 || !mux_io->matroska)
        return true;
    if (mux_io->sound->codec_id == AV_CODEC_ID_OPUS) {
        packet->pts += mux_io->sound->initial_padding;
        packet->dts += mux_io->sound->initial_padding;
    }
    return packet->pts >= 0;
}

gltap_status gltap_mux_io_write(struct mux_io *mux_io, const AVPacket *packet, int64_t duration) {
    if (!packet)
        return write_frame(mux_io, NULL);
    AVPacket *copy = av_packet_clone(packet);
    if (!copy)
        return settle(mux_io, AVERROR(ENOMEM));
    copy->duration = duration;
    const int track = packet->stream_index;
    if (track == TRACK_SOUND && !place_sound(mux_io, copy)) {
        av_packet_free(&copy);
        return GLTAP_OK;
    }
    av_packet_rescale_ts(copy, mux_io->time_bases[track],
                         mux_io->format->streams[track]->time_base);
    mux_io->most_ticks = FFMAX(mux_io->most_ticks, copy->pts + copy->duration);
    const gltap_status status = write_frame(mux_io, copy);
    av_packet_free(&copy);
    return status;
}

gltap_status gltap_mux_io_finish(struct mux_io *mux_io) {
    /* Matroska's DURATION tag is printed as a decimal. */
    const struct plain_decimals decimals = plain_decimals_begin();
    const int error = av_write_trailer(mux_io->format);
    plain_decimals_end(decimals);
    return settle(mux_io, error);
}

void gltap_mux_io_close(struct mux_io *mux_io) {
    if (!mux_io->format)
        return;
    AVIOContext *bytes = mux_io->format->pb;
    mux_io->take = NULL;
    avformat_free_context(mux_io->format);
    mux_io->format = NULL;
    if (bytes)
        av_freep(&bytes->buffer);
    avio_context_free(&bytes);
}
