/* Makes an encoder's rate, bit rate and key frames go by the file's time. Left alone, encoders
 * count frames, and take each to last one step of the rate. */
#ifndef GLTAP_RECORD_FFMPEG_TIMING_H
#define GLTAP_RECORD_FFMPEG_TIMING_H

#include "record/settings.h"

#include <libavcodec/avcodec.h>

/* Zero it to begin. */
struct timing {
    int64_t next_pts;    /* the earliest that the next frame may have */
    int64_t key_spacing; /* in ticks; 0 if the encoder places its key frames alone */
    int64_t next_key;
};

/* Whether this encoder can keep to the bit rate in the options only if all frames are one length.
 */
bool gltap_timing_needs_constant_rate(const AVCodec *codec, const AVDictionary *options);

/* Sets the rate, the time base and the shape of the pixels. */
void gltap_timing_set_rate(AVCodecContext *encoder, const struct settings *settings);
/* Call it once the encoder is tuned, and before it is opened. The user's `options` still win. */
gltap_status gltap_timing_start(struct timing *timing, AVCodecContext *encoder,
                                const AVDictionary *options);

/* A picture's time in the encoder's ticks. No two pictures get the same. */
int64_t gltap_timing_next_pts(struct timing *timing, const AVCodecContext *encoder,
                              int64_t time_ns);
/* Whether the frame at `pts` must be a key frame. */
bool gltap_timing_next_is_key(struct timing *timing, int64_t pts);

static inline bool encoder_has_constant_rate(const AVCodecContext *encoder) {
    return av_cmp_q(encoder->time_base, av_inv_q(encoder->framerate)) == 0;
}

#endif
