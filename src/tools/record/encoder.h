/* The video file, written on a thread of its own so that reports and signals never wait for it. */
#ifndef GLTAP_TOOLS_RECORD_ENCODER_H
#define GLTAP_TOOLS_RECORD_ENCODER_H

#include "tools/record/receiver.h"

#include <gltap/record.h>

#include <pthread.h>

struct encoder {
    gltap_writer *writer;
    int64_t step_ns;           /* of the file, if it takes one frame a step at most; or 0 */
    struct receiver *receiver; /* woken when the file is done */
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct parcel *queue[CHANNEL_MOST_SLOTS];
    int first, count;
    bool ending;
    int64_t still_ns;  /* for gltap_writer_advance, once the queue is empty; or 0 */
    int64_t before_ns; /* the stamp of the frame before the queue's last */
    int64_t last_ns;
    uint64_t thinned; /* frames that left the queue for newer ones */
    _Atomic bool done, failed;
    text error;               /* to be read once `failed` */
    gltap_record_stats stats; /* to be read once `done` */
};

/* Set `writer` and `step_ns` first, and zero the rest. Prints the cause if it fails. */
bool encoder_start(struct encoder *encoder, struct receiver *receiver);
void encoder_add(struct encoder *encoder, struct parcel *parcel);
/* Says that the window showed nothing but the frames so far, until this moment. */
void encoder_advance(struct encoder *encoder, int64_t moment_ns);
/* Says that no more frames will come. `done` is set when the file is complete. */
void encoder_end(struct encoder *encoder);
void encoder_join(struct encoder *encoder);

#endif
