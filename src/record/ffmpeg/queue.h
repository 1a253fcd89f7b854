/* Packets, first in and first out. A zeroed queue is empty. */
#ifndef GLTAP_RECORD_FFMPEG_QUEUE_H
#define GLTAP_RECORD_FFMPEG_QUEUE_H

#include "record/ffmpeg/tracks.h"

struct queued {
    AVPacket *packet;
    int64_t time_ns; /* when it is decoded */
    struct queued *next;
};

struct queue {
    struct queued *first, *last;
    uint64_t bytes; /* the sum of gltap_queue_cost */
};

/* The memory that a packet takes while it is in a queue. */
uint64_t gltap_queue_cost(const AVPacket *packet);

/* The queue takes a reference of its own. */
gltap_status gltap_queue_push(struct queue *queue, const AVPacket *packet, int64_t time_ns);
/* The queue must not be empty. The caller frees the packet. */
AVPacket *gltap_queue_pop(struct queue *queue);
void gltap_queue_drop_first(struct queue *queue);
void gltap_queue_clear(struct queue *queue);

static inline int64_t queue_span_ns(const struct queue *queue) {
    return queue->first ? queue->last->time_ns - queue->first->time_ns : 0;
}

#endif
