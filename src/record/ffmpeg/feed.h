/* Turns pictures into an encoder's frames. A picture is lent if the encoder can read it where it
 * lies, and is converted if not. */
#ifndef GLTAP_RECORD_FFMPEG_FEED_H
#define GLTAP_RECORD_FFMPEG_FEED_H

#include "record/ffmpeg/choice.h"

#include <stdatomic.h>

/* A zeroed one may be closed. */
struct feed {
    const AVCodecContext *encoder;
    enum passage passage;
    int most_lent;
    atomic_int lent;
    AVFrame *spare; /* for a picture that is not lent */
    struct SwsContext *scaler;
    AVFrame *deep;      /* half floats as 16-bit integers, which swscale reads */
    uint16_t *integers; /* indexed by the bits of a half float */
};

gltap_status gltap_feed_open(struct feed *feed, const AVCodecContext *encoder, enum passage passage,
                             const struct wants *wants);

/* Fills an empty frame, in host memory, with pixels and colour tags. If they are the picture's own,
 * `*copied` is false, and the frame takes the loan and ends it with its last reference. */
gltap_status gltap_feed_frame(struct feed *feed, struct picture *picture, AVFrame *frame,
                              bool *copied);

/* Gives an empty frame memory of the encoder's size. */
bool gltap_feed_allocate(AVFrame *frame, const AVCodecContext *encoder, enum AVPixelFormat format);

/* Call it after the encoder is freed. */
void gltap_feed_close(struct feed *feed);

#endif
