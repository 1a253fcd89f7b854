/* One of libavformat's muxers with a recording's tracks, whose bytes come to a function of ours.
 * FFmpeg never sees the path, so it cannot take one for a URL or a pattern. */
#ifndef GLTAP_RECORD_FFMPEG_MUX_IO_H
#define GLTAP_RECORD_FFMPEG_MUX_IO_H

#include "record/container.h"
#include "record/ffmpeg/tracks.h"

#include <libavformat/avformat.h>

struct mux_io {
    /* Set by the owner. With no `take`, the bytes are thrown away. */
    gltap_status (*take)(void *user, int64_t offset, const uint8_t *bytes, size_t size);
    void *user;
    const AVCodecContext *sound; /* or NULL */
    bool seekable;
    bool direct; /* the packets are large, so they go to `take` without passing through a buffer */

    AVFormatContext *format;
    bool matroska;
    AVRational time_bases[TRACK_COUNT]; /* the encoders' */
    int64_t offset, size;
    int64_t most_ticks;   /* the length of the track that has the most, in the muxer's own */
    gltap_status failure; /* of `take`, which has set the last error */
};

/* Writes the header. `options` are "name=value", between spaces. `first` may be NULL. */
gltap_status gltap_mux_io_open(struct mux_io *mux_io, const struct container *container,
                               const AVCodecContext *encoder, const AVPacket *first,
                               const char *options);

/* Times are in the units of the track's encoder. A NULL packet ends a fragment. On return, `take`
 * has had every byte that the muxer has finished. */
gltap_status gltap_mux_io_write(struct mux_io *mux_io, const AVPacket *packet, int64_t duration);

gltap_status gltap_mux_io_finish(struct mux_io *mux_io);
/* A zeroed one may be closed. */
void gltap_mux_io_close(struct mux_io *mux_io);

#endif
