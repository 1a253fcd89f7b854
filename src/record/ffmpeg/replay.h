/* The last stretch of a recording, kept as packets in memory. */
#ifndef GLTAP_RECORD_FFMPEG_REPLAY_H
#define GLTAP_RECORD_FFMPEG_REPLAY_H

#include "record/ffmpeg/tracks.h"
#include "record/settings.h"

struct replay;

gltap_status gltap_replay_open(const struct settings *settings, struct replay **replay);
/* Call it once, before the first picture. */
gltap_status gltap_replay_start(struct replay *replay,
                                const AVCodecContext *const encoders[TRACK_COUNT],
                                const AVPacket *first_picture);
/* Takes a reference. It never waits for a save, and a lack of memory only empties the buffer. */
void gltap_replay_write(struct replay *replay, const AVPacket *packet, int64_t time_ns);

/* Any thread may call these two. */
gltap_status gltap_replay_save(struct replay *replay, const char *path);
void gltap_replay_count(struct replay *replay, gltap_record_stats *stats);

void gltap_replay_close(struct replay *replay);

#endif
