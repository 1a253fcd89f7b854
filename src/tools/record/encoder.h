/* The video file, written on a thread of its own so that reports and signals never wait for it. */
#ifndef GLTAP_TOOLS_RECORD_ENCODER_H
#define GLTAP_TOOLS_RECORD_ENCODER_H

#include "tools/record/receiver.h"

#include <gltap/record.h>

#include <pthread.h>

struct encoder {
    gltap_writer *writer;
    int64_t frame_limit;
    bool may_repeat;           /* keep the last frame, in case `repeat_ns` is set */
    struct receiver *receiver; /* woken when the file is done */
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct parcel *queue[CHANNEL_MOST_SLOTS];
    int first, count;
    bool ending;
    _Atomic int64_t repeat_ns; /* when to show the last frame again, or 0; set before the end */
    _Atomic bool done, failed;
    text error;               /* to be read once `failed` */
    gltap_record_stats stats; /* to be read once `done` */
};

/* Set `writer` and `may_repeat` first, and zero the rest. A `frame_limit` of 0 is no limit. Prints
 * the cause if it fails. */
bool encoder_start(struct encoder *encoder, int64_t frame_limit, struct receiver *receiver);
void encoder_add(struct encoder *encoder, struct parcel *parcel);
/* Says that no more frames will come. `done` is set when the file is complete. */
void encoder_end(struct encoder *encoder);
void encoder_join(struct encoder *encoder);

#endif
