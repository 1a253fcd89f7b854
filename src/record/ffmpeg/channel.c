#include "record/ffmpeg/channel.h"

#include "platform/error.h"

#include <stdio.h>

enum { BUFFER_SIZE = 1 << 20 };

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t written_byte;
#else
typedef uint8_t written_byte;
#endif

static int on_write(void *user, written_byte *bytes, int size) {
    struct channel *channel = user;
    if (channel->take && channel->failure == GLTAP_OK)
        channel->failure = channel->take(channel->user, channel->offset, bytes, (size_t)size);
    channel->offset += size;
    channel->size = FFMAX(channel->size, channel->offset);
    return channel->failure == GLTAP_OK ? size : AVERROR(EIO);
}

static int64_t on_seek(void *user, int64_t offset, int whence) {
    struct channel *channel = user;
    if (whence == SEEK_SET)
        return channel->offset = offset;
    return whence == AVSEEK_SIZE ? channel->size : AVERROR(ENOSYS);
}

static gltap_status settle(struct channel *channel, int error) {
    avio_flush(channel->format->pb);
    if (channel->failure != GLTAP_OK || error >= 0)
        return channel->failure;
    return FAIL(status_of(error), "FFmpeg's %s muxer failed: %s", channel->format->oformat->name,
                av_err2str(error));
}

/* Some encoders know their headers only once they have made a packet. */
static int take_late_header(AVCodecParameters *parameters, const AVPacket *first) {
    size_t size = 0;
    const uint8_t *header =
        first ? av_packet_get_side_data(first, AV_PKT_DATA_NEW_EXTRADATA, &size) : NULL;
    if (!header || parameters->extradata)
        return 0;
    parameters->extradata = av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!parameters->extradata)
        return AVERROR(ENOMEM);
    memcpy(parameters->extradata, header, size);
    parameters->extradata_size = (int)size;
    return 0;
}

static int add_stream(struct channel *channel, const struct container *container,
                      const AVCodecContext *encoder, const AVPacket *first) {
    AVStream *stream = avformat_new_stream(channel->format, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    const int error = avcodec_parameters_from_context(stream->codecpar, encoder);
    stream->time_base = channel->time_base = encoder->time_base;
    stream->avg_frame_rate = encoder->framerate;
    stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
    /* Apple's players take HEVC under this tag only. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && !container_is_matroska(container))
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    return error < 0 ? error : take_late_header(stream->codecpar, first);
}

static int add_buffer(struct channel *channel) {
    uint8_t *buffer = av_malloc(BUFFER_SIZE);
    if (buffer)
        channel->format->pb = avio_alloc_context(buffer, BUFFER_SIZE, 1, channel, NULL, on_write,
                                                 channel->seekable ? on_seek : NULL);
    if (channel->format->pb)
        return 0;
    av_free(buffer);
    return AVERROR(ENOMEM);
}

gltap_status gltap_channel_open(struct channel *channel, const struct container *container,
                                const AVCodecContext *encoder, const AVPacket *first,
                                const char *options) {
    const char *name = strcmp(container->name, "mkv") == 0 ? "matroska" : container->name;
    int error = avformat_alloc_output_context2(&channel->format, NULL, name, NULL);
    if (error >= 0)
        error = add_stream(channel, container, encoder, first);
    if (error >= 0)
        error = add_buffer(channel);
    if (error < 0)
        return FAIL(status_of(error), "FFmpeg cannot write %s: %s", name, av_err2str(error));

    /* Packets go in as they are, so that two muxers lay out the same bytes. */
    channel->format->flags &= ~AVFMT_FLAG_AUTO_BSF;
    AVDictionary *list = NULL;
    error = av_dict_parse_string(&list, options, "=", " ", 0);
    if (error >= 0)
        error = avformat_write_header(channel->format, &list);
    av_dict_free(&list);
    if (error < 0 && channel->failure == GLTAP_OK)
        return FAIL(status_of(error), "%s cannot hold what %s makes; use mkv, or another encoder",
                    container->name, encoder->codec->name);
    return settle(channel, error);
}

gltap_status gltap_channel_write(struct channel *channel, const AVPacket *packet,
                                 int64_t duration) {
    if (!packet)
        return settle(channel, av_write_frame(channel->format, NULL));
    AVPacket *copy = av_packet_clone(packet);
    if (!copy)
        return settle(channel, AVERROR(ENOMEM));
    copy->duration = duration;
    av_packet_rescale_ts(copy, channel->time_base, channel->format->streams[0]->time_base);
    const int error = av_write_frame(channel->format, copy);
    av_packet_free(&copy);
    return settle(channel, error);
}

gltap_status gltap_channel_finish(struct channel *channel) {
    return settle(channel, av_write_trailer(channel->format));
}

void gltap_channel_close(struct channel *channel) {
    if (!channel->format)
        return;
    AVIOContext *bytes = channel->format->pb;
    channel->take = NULL;
    avformat_free_context(channel->format);
    channel->format = NULL;
    if (bytes)
        av_freep(&bytes->buffer);
    avio_context_free(&bytes);
}
