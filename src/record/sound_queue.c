/* The blocks form a linked list. They lie in a ring of bytes, or offline, when that is full, on the
 * heap. */
#include "record/sound_queue.h"

#include "platform/error.h"
#include "record/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HEAP_BYTES (UINT64_C(1) << 30)
/* Sums and differences of such times cannot overflow. */
#define MAX_TIME_NS (INT64_C(1) << 61)
enum { MAX_CALL_SECONDS = 3600 };
/* Sound from before the first picture is kept this long, since that picture arrives late. */
enum { SECONDS_BEFORE_START = 2 };
enum { TAKER_NONE, TAKER_GIVER, TAKER_CLAIMED };
/* Far past full scale. FFmpeg's AAC encoder fails on values that are huge or not numbers. */
#define MAX_LEVEL 256.0F

static size_t block_size(const struct sound_queue *queue, size_t count) {
    const size_t align = _Alignof(struct sound_block);
    const size_t bytes =
        sizeof(struct sound_block) + count * (size_t)queue->channels * sizeof(float);
    return (bytes + align - 1) / align * align;
}

gltap_status gltap_sound_queue_open(struct sound_queue *queue, const gltap_record_config *config) {
    enum { SMALL_BLOCK = 32 };
    queue->rate = config->audio_rate;
    queue->channels = config->audio_channels;
    queue->stamps = has_real_time(config);
    queue->grows = config->clock == GLTAP_CLOCK_OFFLINE;
    queue->fixed_step = has_fixed_step(config);
    queue->pause_moment = NEVER;
    queue->ring_size =
        (size_t)(QUEUE_SECONDS * queue->rate / SMALL_BLOCK) * block_size(queue, SMALL_BLOCK) +
        2 * block_size(queue, BLOCK_SAMPLES);
    queue->ring = malloc(queue->ring_size);
    if (!queue->ring)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for the sound");
    /* Touches every page, so that a real-time callback meets no page fault. A compiler would turn
     * a fill with zeros into calloc, which touches none. */
    memset(queue->ring, 1, queue->ring_size);
    queue->newest = queue->taken = memset(queue->ring, 0, sizeof *queue->taken);
    queue->ring_end = queue->taken->ring_end = block_size(queue, 0);
    return GLTAP_OK;
}

static void free_block(struct sound_queue *queue, struct sound_block *block) {
    if (!block->on_heap) {
        queue->ring_start = block->ring_end;
        return;
    }
    queue->heap_bytes -= block_size(queue, (size_t)block->count);
    free(block);
}

void gltap_sound_queue_pop(struct sound_queue *queue) {
    struct sound_block *old = queue->taken;
    queue->taken = old->next;
    queue->waiting -= queue->taken->count;
    free_block(queue, old);
}

static bool become_taker(struct sound_queue *queue, int taker) {
    int found = TAKER_NONE;
    return atomic_compare_exchange_strong(&queue->taker, &found, taker) || found == taker;
}

bool gltap_sound_queue_claim(struct sound_queue *queue) {
    return become_taker(queue, TAKER_CLAIMED);
}

/* The wait for the first picture may be long, and it is the newest sound that goes with it. */
static void forget_oldest(struct sound_queue *queue) {
    if (queue->grows || !become_taker(queue, TAKER_GIVER))
        return;
    while (queue->waiting > SECONDS_BEFORE_START * queue->rate && !sound_queue_peek(queue)->in_file)
        gltap_sound_queue_pop(queue);
    queue->taker = TAKER_NONE;
}

void gltap_sound_queue_close(struct sound_queue *queue) {
    if (!queue->ring)
        return;
    while (sound_queue_peek(queue))
        gltap_sound_queue_pop(queue);
    free_block(queue, queue->taken);
    free(queue->ring);
    queue->ring = NULL;
}

/* NULL if there is no room. */
static struct sound_block *make_block(struct sound_queue *queue, size_t count) {
    const size_t size = block_size(queue, count);
    const size_t to_end = queue->ring_size - queue->ring_end % queue->ring_size;
    const uint64_t start = queue->ring_end + (size > to_end ? to_end : 0);
    const bool on_heap = start + size - queue->ring_start > queue->ring_size;
    struct sound_block *block = NULL;
    if (!on_heap) {
        block = (struct sound_block *)(void *)(queue->ring + start % queue->ring_size);
        queue->ring_end = start + size;
    } else if (queue->grows && queue->heap_bytes + size <= MAX_HEAP_BYTES) {
        block = malloc(size);
        queue->heap_bytes += block ? size : 0;
    }
    if (block)
        *block = (struct sound_block){
            .ring_end = queue->ring_end, .count = (int)count, .on_heap = on_heap};
    return block;
}

/* The application's samples need not be aligned. */
static void copy_samples(float *to, const gltap_audio *audio, size_t first, size_t count) {
    const uint8_t *from = audio->samples;
    if (audio->format == GLTAP_AUDIO_F32) {
        memcpy(to, from + first * sizeof *to, count * sizeof *to);
        for (size_t i = 0; i < count; i++)
            if (!(fabsf(to[i]) <= MAX_LEVEL))
                to[i] = 0;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        int16_t sample;
        memcpy(&sample, from + (first + i) * sizeof sample, sizeof sample);
        to[i] = (float)sample / 32768;
    }
}

/* Returns whether the call has a time of its own. Of calls that come in a burst, much faster than
 * their sound plays, only the first has. */
static bool read_time(struct sound_queue *queue, const gltap_audio *audio) {
    int64_t time_ns = audio->time_ns;
    if (!audio->timed) {
        if (!queue->stamps)
            return false;
        time_ns = gltap_now_ns();
        const bool in_burst = time_ns < queue->burst_end_ns;
        queue->burst_end_ns = time_ns + samples_to_ns((int64_t)audio->count, queue->rate) / 4;
        if (in_burst)
            return false;
    }
    queue->anchor_ns = time_ns;
    queue->since_anchor = 0;
    queue->anchored = true;
    return true;
}

static bool is_in_file(const struct sound_queue *queue) {
    return queue->fixed_step || !queue->anchored;
}

/* Only the frames tell any clock but the live one, so the timeline cannot say which samples belong
 * to a pause. They are those that are given in it. The file's time stands still meanwhile. */
static void pass_over(struct sound_queue *queue, const gltap_audio *audio) {
    if (queue->fixed_step)
        return;
    read_time(queue, audio);
    if (is_in_file(queue))
        return;
    queue->since_anchor += (int64_t)audio->count;
    queue->lost = true;
}

static gltap_status add_blocks(struct sound_queue *queue, const gltap_audio *audio) {
    const size_t channels = (size_t)queue->channels;
    forget_oldest(queue);
    const bool has_time = read_time(queue, audio);
    const int64_t first = queue->since_anchor;
    queue->since_anchor += (int64_t)audio->count;
    for (size_t done = 0; done < audio->count; done += BLOCK_SAMPLES) {
        const size_t left = audio->count - done,
                     count = left < BLOCK_SAMPLES ? left : BLOCK_SAMPLES;
        struct sound_block *block = make_block(queue, count);
        if (!block) {
            queue->dropped += left;
            queue->lost = true;
            queue->burst_end_ns = 0; /* or sound that comes too fast would run ever further ahead */
            return GLTAP_DROPPED;
        }
        block->time_ns = queue->anchor_ns + samples_to_ns(first + (int64_t)done, queue->rate);
        block->in_file = is_in_file(queue);
        block->pause_moment = block->in_file ? atomic_exchange(&queue->pause_moment, NEVER) : NEVER;
        block->follows = !queue->lost && (done || !has_time) && block->pause_moment == NEVER;
        copy_samples(block->samples, audio, done * channels, count * channels);
        queue->lost = false;
        queue->waiting += block->count;
        queue->newest->next = block;
        queue->newest = block;
    }
    return GLTAP_OK;
}

static gltap_status check_audio(const struct sound_queue *queue, const gltap_audio *audio) {
    if (!queue->ring)
        return FAIL(GLTAP_ERR_STATE, "this recording has no sound; open it with an audio_rate");
    if (!audio || (audio->count && !audio->samples))
        return FAIL(GLTAP_ERR_ARGUMENT, "the sound needs a gltap_audio that points to its samples");
    for (size_t i = 0; i < sizeof audio->reserved / sizeof *audio->reserved; i++)
        if (audio->reserved[i])
            return FAIL(GLTAP_ERR_ARGUMENT, "gltap_audio.reserved is not zero; zero the struct "
                                            "first, or use a newer gltap");
    if (audio->format != GLTAP_AUDIO_F32 && audio->format != GLTAP_AUDIO_S16)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the sound's format is %d; use GLTAP_AUDIO_F32 or GLTAP_AUDIO_S16",
                    (int)audio->format);
    if (audio->count > (size_t)MAX_CALL_SECONDS * (size_t)queue->rate)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%zu samples are over an hour of sound; give less at a time", audio->count);
    if (audio->time_ns && !audio->timed)
        return FAIL(GLTAP_ERR_ARGUMENT, "the sound has a time_ns; set `timed` too, or leave it 0");
    if (audio->time_ns > MAX_TIME_NS || audio->time_ns < -MAX_TIME_NS)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the sound's time is %" PRId64 " ns; keep it within 70 years of 0",
                    audio->time_ns);
    return GLTAP_OK;
}

gltap_status gltap_sound_queue_give(struct sound_queue *queue, const gltap_audio *audio) {
    TRY(check_audio(queue, audio));
    if (!audio->count)
        return GLTAP_OK;
    if (atomic_exchange(&queue->giving, true))
        return FAIL(GLTAP_ERR_STATE, "two threads gave sound at once; mix it, and give it from one "
                                     "at a time");
    gltap_status status = GLTAP_OK;
    if (queue->skipping)
        pass_over(queue, audio);
    else
        status = add_blocks(queue, audio);
    queue->giving = false;
    return status;
}
