/* One of libavformat's muxers with one video stream, whose bytes come to a function of ours. FFmpeg
 * never sees the path, so it cannot take one for a URL or a pattern. */
#ifndef GLTAP_RECORD_FFMPEG_CHANNEL_H
#define GLTAP_RECORD_FFMPEG_CHANNEL_H

#include "record/ffmpeg/choice.h"

#include <libavformat/avformat.h>

struct channel {
    /* Set by the owner. With no `take`, the bytes are thrown away. */
    gltap_status (*take)(void *user, int64_t offset, const uint8_t *bytes, size_t size);
    void *user;
    bool seekable;

    AVFormatContext *format;
    AVRational time_base; /* the encoder's */
    int64_t offset, size;
    gltap_status failure; /* of `take`, which has set the last error */
};

/* Writes the header. `options` are "name=value", between spaces. `first` may be NULL. */
gltap_status gltap_channel_open(struct channel *channel, const struct container *container,
                                const AVCodecContext *encoder, const AVPacket *first,
                                const char *options);

/* Times are in the encoder's units. NULL ends a fragment. Either way, `take` has had every byte
 * that the muxer is done with. */
gltap_status gltap_channel_write(struct channel *channel, const AVPacket *packet, int64_t duration);

gltap_status gltap_channel_finish(struct channel *channel);
/* Also for one that is zeroed. */
void gltap_channel_close(struct channel *channel);

#endif
