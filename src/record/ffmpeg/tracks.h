/* A recording's tracks. A packet's stream_index is its track, and its times are in the time base of
 * that track's encoder. */
#ifndef GLTAP_RECORD_FFMPEG_TRACKS_H
#define GLTAP_RECORD_FFMPEG_TRACKS_H

#include "platform/system.h"

#include <libavcodec/avcodec.h>

enum track { TRACK_VIDEO, TRACK_SOUND, TRACK_COUNT };

/* Encoders that are never opened. They describe the real ones to another thread. */
struct tracks {
    AVCodecContext *encoders[TRACK_COUNT]; /* NULL where there is no such track */
};

/* Free them after a failure too. */
gltap_status gltap_tracks_describe(struct tracks *tracks,
                                   const AVCodecContext *const encoders[TRACK_COUNT],
                                   const AVPacket *first_picture);
void gltap_tracks_free(struct tracks *tracks);

int64_t gltap_tracks_shown_ns(const struct tracks *tracks, const AVPacket *packet);
/* Makes the packet's times count from `origin_ns`. */
void gltap_tracks_shift(const struct tracks *tracks, AVPacket *packet, int64_t origin_ns);

/* Some encoders know their headers only once they have made a packet. `first` may be NULL. */
int gltap_take_late_header(AVCodecParameters *parameters, const AVPacket *first);

static inline int64_t ticks_to_ns(int64_t ticks, AVRational time_base) {
    return av_rescale_q(ticks, time_base, (AVRational){1, SECOND});
}

static inline int64_t ns_to_ticks(int64_t time_ns, AVRational time_base) {
    return av_rescale_q(time_ns, (AVRational){1, SECOND}, time_base);
}

static inline bool is_key_frame(const AVPacket *packet) {
    return packet->stream_index == TRACK_VIDEO && packet->flags & AV_PKT_FLAG_KEY;
}

#endif
