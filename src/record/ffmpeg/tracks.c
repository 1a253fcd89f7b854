#include "record/ffmpeg/tracks.h"

#include "platform/error.h"
#include "record/ffmpeg/versions.h"

#include <string.h>

int gltap_take_late_header(AVCodecParameters *parameters, const AVPacket *first) {
    buffer_size size = 0;
    const uint8_t *header =
        first ? av_packet_get_side_data(first, AV_PKT_DATA_NEW_EXTRADATA, &size) : NULL;
    if (!header || parameters->extradata)
        return 0;
    parameters->extradata = av_mallocz((size_t)size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!parameters->extradata)
        return AVERROR(ENOMEM);
    memcpy(parameters->extradata, header, (size_t)size);
    parameters->extradata_size = (int)size;
    return 0;
}

static AVCodecContext *describe(const AVCodecContext *encoder, const AVPacket *first) {
    AVCodecContext *copy = avcodec_alloc_context3(encoder->codec);
    AVCodecParameters *parameters = avcodec_parameters_alloc();
    if (copy && parameters && avcodec_parameters_from_context(parameters, encoder) >= 0 &&
        gltap_take_late_header(parameters, first) >= 0 &&
        avcodec_parameters_to_context(copy, parameters) >= 0) {
        copy->time_base = encoder->time_base;
        copy->framerate = encoder->framerate;
    } else {
        avcodec_free_context(&copy);
    }
    avcodec_parameters_free(&parameters);
    return copy;
}

gltap_status gltap_tracks_describe(struct tracks *tracks,
                                   const AVCodecContext *const encoders[TRACK_COUNT],
                                   const AVPacket *first_picture) {
    for (int track = 0; track < TRACK_COUNT && encoders[track]; track++) {
        tracks->encoders[track] =
            describe(encoders[track], track == TRACK_VIDEO ? first_picture : NULL);
        if (!tracks->encoders[track])
            return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    }
    return GLTAP_OK;
}

void gltap_tracks_free(struct tracks *tracks) {
    for (int track = 0; track < TRACK_COUNT; track++)
        avcodec_free_context(&tracks->encoders[track]);
}

int64_t gltap_tracks_shown_ns(const struct tracks *tracks, const AVPacket *packet) {
    return ticks_to_ns(packet->pts, tracks->encoders[packet->stream_index]->time_base);
}

void gltap_tracks_shift(const struct tracks *tracks, AVPacket *packet, int64_t origin_ns) {
    const int64_t origin =
        ns_to_ticks(origin_ns, tracks->encoders[packet->stream_index]->time_base);
    packet->pts -= origin;
    packet->dts -= origin;
}
