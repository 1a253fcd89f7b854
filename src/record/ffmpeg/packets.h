/* Mends what hardware encoders get wrong in their packets.
 *
 * Decode times: with B-frames, NVENC before FFmpeg 7, QSV and AMF each work these out as if frames
 * came at a fixed rate. On the live clock a packet is then shown before it is decoded, which no
 * container allows.
 *
 * Headers: some VA-API drivers write theirs only into the stream, and containers need them first.
 */
#ifndef GLTAP_RECORD_FFMPEG_PACKETS_H
#define GLTAP_RECORD_FFMPEG_PACKETS_H

#include <libavcodec/avcodec.h>

#include <stdbool.h>

enum { KEPT_TIMES = 512 }; /* several times the frames that any such encoder holds */

struct packets {
    const AVCodecContext *encoder;
    int reorder_depth;         /* 0: the encoder's own decode times stand */
    int64_t times[KEPT_TIMES]; /* a ring of the frames' times, in the order that they went in */
    int64_t frame_count, packet_count;
};

/* The encoder is open. */
void gltap_packets_start(struct packets *packets, AVCodecContext *encoder);
/* Call it for each frame that goes in. */
void gltap_packets_expect(struct packets *packets, const AVFrame *frame);
/* Call it for each packet that comes out. It returns FFmpeg's errors. */
int gltap_packets_mend(struct packets *packets, AVPacket *packet);

#endif
