/* Sends packets to a server from a thread of its own, so that nobody waits for the network. */
#ifndef GLTAP_RECORD_FFMPEG_STREAM_H
#define GLTAP_RECORD_FFMPEG_STREAM_H

#include "record/address.h"
#include "record/ffmpeg/tracks.h"

#include <gltap/record.h>

struct stream;

gltap_status gltap_stream_open(const struct address *address, struct stream **stream);
/* Call it once, before the first key frame. Sound that comes before that is dropped. */
gltap_status gltap_stream_start(struct stream *stream,
                                const AVCodecContext *const encoders[TRACK_COUNT],
                                const AVPacket *first_picture);
/* Takes a reference, or drops the packet. */
void gltap_stream_write(struct stream *stream, const AVPacket *packet);

/* Any thread may call these two. The first fails, with the cause, while the server is lost. */
gltap_status gltap_stream_check(struct stream *stream);
void gltap_stream_count(struct stream *stream, gltap_record_stats *stats);

/* Gives what is queued a few seconds to leave, and counts for the last time. It takes NULL too. */
void gltap_stream_close(struct stream *stream, gltap_record_stats *stats);

#endif
