/* The video file, written on a thread of its own so that reports and signals never wait for it. */
#ifndef GLTAP_TOOLS_RECORD_ENCODER_H
#define GLTAP_TOOLS_RECORD_ENCODER_H

#include "tools/record/receiver.h"

#include <gltap/record.h>

#include <pthread.h>

typedef struct encoder {
    gltap_writer *writer;
    int64_t frame_limit;
    bool may_repeat; /* so the last frame is kept */
    receiver *to_wake;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    parcel *queue[CHANNEL_MOST_SLOTS];
    int first, count;
    bool ending;
    _Atomic int64_t repeat_ns; /* when to show the last frame again, or 0; set before the end */
    _Atomic bool done, failed;
    text error;               /* to be read once `failed` */
    gltap_record_stats stats; /* to be read once `done` */
} encoder;

/* Zeroed but for `writer` and `may_repeat`. `frame_limit` may be 0. Says why it fails. */
bool encoder_start(encoder *file, int64_t frame_limit, receiver *to_wake);
void encoder_add(encoder *file, parcel *pixels);
/* No more will come: `done` follows when the file is complete. */
void encoder_end(encoder *file);
void encoder_join(encoder *file);

#endif
