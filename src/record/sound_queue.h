/* Carries the application's samples to the encoder, and notes their time. One thread gives and one
 * takes, and neither ever waits for the other. */
#ifndef GLTAP_RECORD_SOUND_QUEUE_H
#define GLTAP_RECORD_SOUND_QUEUE_H

#include "platform/system.h"

#include <gltap/record.h>

#include <stdatomic.h>

enum { BLOCK_SAMPLES = 1024, QUEUE_SECONDS = 5 };

/* A call's samples become blocks of at most BLOCK_SAMPLES. */
struct sound_block {
    _Atomic(struct sound_block *) next;
    uint64_t ring_end;    /* the ring is free up to here once this block is gone */
    int64_t time_ns;      /* of the first sample */
    int64_t pause_moment; /* it begins where the file resumes from this pause, unless NEVER */
    int count;
    bool in_file; /* time_ns is the file's, and not a moment on the recording's clock */
    bool follows; /* time_ns is only the end of the block before, so it says nothing of drift */
    bool on_heap;
    float samples[];
};

struct sound_queue {
    int rate, channels;
    bool stamps; /* a call's own time is the default */
    bool grows, fixed_step;
    atomic_bool skipping;         /* paused, on a clock that only the frames tell */
    _Atomic int64_t pause_moment; /* for the next block */
    uint8_t *ring;
    size_t ring_size;

    /* The giver's, while it holds `giving`. */
    atomic_bool giving;
    struct sound_block *newest;
    uint64_t ring_end;
    int64_t anchor_ns, since_anchor; /* the last time that was known, and the samples since */
    bool anchored;
    bool lost;            /* samples are missing before the next block */
    int64_t burst_end_ns; /* a call before this belongs to one burst with the last */

    /* The taker's. It stays, because the giver may be about to link the next block to it. */
    struct sound_block *taken;

    /* Until the taker claims the queue, the giver may take from it too, to forget old sound. */
    atomic_int taker;
    _Atomic uint64_t ring_start, heap_bytes;
    _Atomic int64_t waiting; /* samples */
    _Atomic uint64_t dropped;
};

/* A zeroed queue refuses every sample, and may be closed. */
gltap_status gltap_sound_queue_open(struct sound_queue *queue, const gltap_record_config *config);
void gltap_sound_queue_close(struct sound_queue *queue);

/* As gltap_record_audio. */
gltap_status gltap_sound_queue_give(struct sound_queue *queue, const gltap_audio *audio);

/* Call it before peek and pop. It fails for a moment while a sample is being given, but never once
 * it has succeeded. */
bool gltap_sound_queue_claim(struct sound_queue *queue);
/* The oldest block, or NULL. */
static inline const struct sound_block *sound_queue_peek(const struct sound_queue *queue) {
    return queue->taken->next;
}
void gltap_sound_queue_pop(struct sound_queue *queue);

static inline int64_t samples_to_ns(int64_t samples, int rate) {
    return samples / rate * SECOND + samples % rate * SECOND / rate;
}

/* To the nearest sample. */
static inline int64_t ns_to_samples(int64_t time_ns, int rate) {
    const int64_t half = time_ns < 0 ? -SECOND / 2 : SECOND / 2;
    return time_ns / SECOND * rate + (time_ns % SECOND * rate + half) / SECOND;
}

#endif
