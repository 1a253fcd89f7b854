/* Puts packets into a file that can be played at any moment, and is an ordinary file once it is
 * finished. */
#ifndef GLTAP_RECORD_FFMPEG_MUXER_H
#define GLTAP_RECORD_FFMPEG_MUXER_H

#include "record/ffmpeg/mux_io.h"
#include "record/output.h"
#include "record/settings.h"

enum { FRAGMENT_PACKETS = 256 };

/* Set the first six members and zero the rest. After a failure it may only be closed. */
struct muxer {
    const struct container *container;
    const AVCodecContext *encoder;
    const AVCodecContext *sound; /* or NULL */
    struct output *output;       /* NULL: a trial, which writes nothing */
    /* For large key frames. Each is a fragment or a cluster of its own. It is written at once if it
     * has a duration, and otherwise when the next one comes. */
    bool one_by_one;
    /* Optional: the first picture, which may bring the video's headers, if sound comes before it.
     */
    const AVPacket *first_picture;

    struct mux_io file;

    /* MP4 and MOV */
    AVPacket *waiting[FRAGMENT_PACKETS]; /* the next fragment */
    int waiting_count;
    int64_t waiting_bytes;
    bool header_waits;                     /* for the first fragment */
    int64_t fragment_start, payload_start; /* of the last one */
    struct mux_io index;
    uint8_t head[128]; /* what the index wrote before any packet */
    size_t head_size;
    int64_t index_start; /* 0 until the last fragment is written */
};

/* The first packet must be the earliest of both tracks. Leaves the packet as it was. */
gltap_status gltap_muxer_write(struct muxer *muxer, const AVPacket *packet);
gltap_status gltap_muxer_finish(struct muxer *muxer);
void gltap_muxer_close(struct muxer *muxer);

#endif
