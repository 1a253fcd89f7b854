/* A recording's tracks. A packet's stream_index is its track, and its times are in the time base of
 * that track's encoder. */
#ifndef GLTAP_RECORD_FFMPEG_TRACKS_H
#define GLTAP_RECORD_FFMPEG_TRACKS_H

#include "platform/system.h"

#include <libavcodec/avcodec.h>

enum track { TRACK_VIDEO, TRACK_SOUND, TRACK_COUNT };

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
