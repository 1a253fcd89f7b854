/* Sees each snapshot through its stages and into the ring, in order. */
#include "core/tap/tap.h"

#include <inttypes.h>
#include <stdio.h>

/* A lost context may leave a fence unsignalled for ever, so a long wait asks after it. */
#define SUSPICIOUS (20 * MILLISECOND)

struct round {
    gltap *tap;
    struct guard guard;
    char warning[ERROR_SIZE]; /* told once the application's state is back */
};

static void fail_frame(struct round *round, struct job *job) {
    job->failed = true;
    if (!round->tap->told_of_failure)
        snprintf(round->warning, sizeof round->warning,
                 "a frame was lost: %.800s. Further ones show in gltap_stats.failed alone",
                 gltap_last_error());
    round->tap->told_of_failure = true;
}

/* Want of memory costs one frame; any other fault ends the stream. */
static gltap_status survive(struct round *round, struct job *job, gltap_status status) {
    if (status != GLTAP_ERR_MEMORY)
        return status;
    fail_frame(round, job);
    return GLTAP_OK;
}

/* Transfers run one after another, so each begins no sooner than the last one ended. */
static int64_t stage_start(const gltap *tap, const struct job *job) {
    bool queued = job->stage == STAGE_TRANSFER && tap->last_arrival_ns > job->since_ns;
    return queued ? tap->last_arrival_ns : job->since_ns;
}

static int64_t end_stage(gltap *tap, const struct job *job) {
    int64_t now = gltap_now_ns();
    gltap_pace_record(&tap->paces[job->stage], now - stage_start(tap, job));
    return now;
}

static gltap_status start_transfer(struct round *round, struct job *job) {
    gltap *tap = round->tap;
    gltap_status status = gltap_fence_poll(round->guard.gl, &job->fence);
    if (status != GLTAP_OK)
        return status;
    job->since_ns = end_stage(tap, job);
    job->stage = STAGE_TRANSFER;
    return survive(round, job,
                   gltap_cargo_start(&round->guard, &tap->link, &job->cargo, job_payload(job)));
}

static bool stamps_landed(const struct job *job) {
    const struct trailer *trailer = job->cargo.trailer;
    return (job->on_cpu || trailer->packed == job->serial) &&
           (!job->resolved || trailer->resolved[0] == job->serial);
}

static uint64_t bytes_sent(const struct link *link, const struct job *job) {
    uint64_t whole = job_payload(job);
    if (link->memory == GLTAP_MEMORY_CUDA)
        return 0;
    if (!link->delta || job->on_cpu)
        return whole;
    if (job->cargo.trailer->packed != job->serial)
        return 0;
    uint64_t changed = 16 * (uint64_t)job->cargo.trailer->changed_words;
    return job->rewritten || changed > whole ? whole : changed;
}

static void hand_over(struct round *round, int slot) {
    gltap *tap = round->tap;
    const struct link *link = &tap->link;
    struct job *job = &tap->jobs[slot];
    const uint8_t *data = NULL;
    uint64_t bytes = 0;
    if (!job->failed) {
        bytes = bytes_sent(link, job);
        if (stamps_landed(job))
            data = gltap_job_convert(link, job);
        else
            gltap_set_error("GL discarded its capture, as it does under conditional rendering; "
                            "submit outside that");
        if (link->method->end && !link->method->end(&round->guard, link, &job->cargo)) {
            gltap_set_error("GL's buffer was corrupted while it was mapped");
            data = NULL;
        }
        if (!data)
            fail_frame(round, job);
    }
    if (data && link->delta && !job->on_cpu)
        job->mirrored = job->recipe.frame.size;
    gltap_ring_complete(&tap->ring, slot, data, job->recipe.plane_offsets, bytes);
}

/* A reset signals every fence, whatever became of the pixels. */
static gltap_status check_reset(const gltap *tap) {
    return tap->link.method->blocks ? GLTAP_OK : gltap_driver_check_reset(&tap->driver);
}

static gltap_status finish_transfer(struct round *round, int slot) {
    gltap *tap = round->tap;
    struct job *job = &tap->jobs[slot];
    gltap_status status = GLTAP_OK;
    if (!job->failed)
        status = survive(
            round, job, gltap_cargo_poll(&round->guard, &tap->link, &job->cargo, job_payload(job)));
    if (status == GLTAP_OK)
        status = check_reset(tap);
    if (status == GLTAP_OK) {
        tap->last_arrival_ns = end_stage(tap, job);
        hand_over(round, slot);
    }
    return status;
}

/* Starts every transfer that can start, and then ends the oldest. GLTAP_AGAIN if that must wait. */
static gltap_status step(struct round *round, const struct ring_queue *queue) {
    struct job *jobs = round->tap->jobs;
    gltap_status status = GLTAP_OK;
    for (int i = 0; i < queue->count && status == GLTAP_OK; i++)
        if (jobs[queue->slots[i]].stage == STAGE_SNAPSHOT)
            status = start_transfer(round, &jobs[queue->slots[i]]);
    if (status < GLTAP_OK || jobs[queue->slots[0]].stage == STAGE_SNAPSHOT)
        return status;
    return finish_transfer(round, queue->slots[0]);
}

/* After a look that moved nothing. Only the oldest job in each stage can be the next to move. */
static int64_t next_look(gltap *tap, const struct ring_queue *queue) {
    int64_t now = gltap_now_ns();
    int64_t next = NEVER;
    bool seen[STAGE_COUNT] = {false};
    for (int i = 0; i < queue->count; i++) {
        const struct job *job = &tap->jobs[queue->slots[i]];
        if (seen[job->stage])
            continue;
        seen[job->stage] = true;
        int64_t elapsed = now - stage_start(tap, job);
        gltap_pace_miss(&tap->paces[job->stage], elapsed);
        int64_t wake = now + gltap_pace_nap(&tap->paces[job->stage], elapsed);
        next = wake < next ? wake : next;
    }
    return next;
}

int gltap_pump(gltap *tap, int64_t *next_ns) {
    struct ring_queue queue;
    gltap_ring_in_flight(&tap->ring, &queue);
    *next_ns = NEVER;
    if (!queue.count)
        return 0;

    struct round round;
    round.tap = tap;
    round.warning[0] = '\0';
    /* A method that blocks leaves no GL work, and its worker has no context. */
    bool uses_gl = !tap->link.method->blocks;
    round.guard.gl = NULL;
    gltap_status status = GLTAP_OK;
    while (queue.count && status == GLTAP_OK) {
        if (uses_gl)
            gltap_guard_begin(&round.guard, &tap->driver);
        status = step(&round, &queue);
        if (uses_gl)
            gltap_guard_end(&round.guard);
        if (status == GLTAP_OK)
            gltap_ring_in_flight(&tap->ring, &queue);
    }
    bool stuck =
        status == GLTAP_AGAIN && gltap_now_ns() - tap->jobs[queue.slots[0]].since_ns > SUSPICIOUS;
    if ((stuck || status < GLTAP_OK) && check_reset(tap) != GLTAP_OK)
        status = GLTAP_ERR_CONTEXT;

    if (status < GLTAP_OK) {
        gltap_fail(tap, status);
        queue.count = 0;
    }
    if (round.warning[0])
        gltap_log(tap, GLTAP_LOG_WARNING, round.warning);
    *next_ns = next_look(tap, &queue);
    return queue.count;
}

void gltap_pump_inline(void *tap) {
    int64_t next_ns;
    gltap_pump(tap, &next_ns);
    if (((gltap *)tap)->config.on_frame)
        while (gltap_deliver(tap, false))
            continue;
}

gltap_status gltap_fail(gltap *tap, gltap_status status) {
    if (!gltap_ring_fail(&tap->ring, status))
        return status;
    gltap_log(tap, GLTAP_LOG_ERROR, gltap_last_error());
    return gltap_ring_check_fatal(&tap->ring);
}
