/* Sees each snapshot through its stages and into the ring, in order. */
#include "core/tap/tap.h"

#include <stdio.h>

/* A lost context may leave a fence unsignalled for ever, so a long wait checks for a reset. */
#define SUSPICIOUS (20 * MILLISECOND)

/* One call of gltap_pump. */
struct round {
    gltap *tap;
    char warning[ERROR_SIZE]; /* for on_log, once the frames have been moved */
};

static void fail_frame(struct round *round, struct slot *slot) {
    slot->failed = true;
    if (slot->trial)
        return;
    if (!round->tap->told_of_failure)
        snprintf(round->warning, sizeof round->warning,
                 "a frame was lost: %.800s. Further ones show in gltap_stats.failed alone",
                 gltap_last_error());
    round->tap->told_of_failure = true;
}

/* Want of memory costs one frame; any other fault ends the stream. */
static gltap_status survive(struct round *round, struct slot *slot, gltap_status status) {
    if (status != GLTAP_ERR_MEMORY)
        return status;
    fail_frame(round, slot);
    return GLTAP_OK;
}

/* Transfers run one after another, so each begins no sooner than the last one ended. */
static int64_t stage_start(const gltap *tap, const struct slot *slot) {
    bool queued = slot->stage == STAGE_TRANSFER && tap->last_arrival_ns > slot->since_ns;
    return queued ? tap->last_arrival_ns : slot->since_ns;
}

static int64_t end_stage(gltap *tap, const struct slot *slot) {
    int64_t now = gltap_now_ns();
    gltap_pace_record(&tap->paces[slot->stage], now - stage_start(tap, slot));
    return now;
}

static gltap_status start_transfer(struct round *round, struct slot *slot) {
    gltap *tap = round->tap;
    TRY(gltap_transfer_poll_snapshot(&tap->transport, &slot->buffers));
    slot->since_ns = end_stage(tap, slot);
    slot->stage = STAGE_TRANSFER;
    return survive(round, slot, gltap_transfer_start(&tap->transport, &slot->buffers));
}

static void hand_over(struct round *round, int index) {
    gltap *tap = round->tap;
    struct slot *slot = &tap->slots[index];
    const gltap_frame *first = &slot->parts[0].frame;
    uint64_t bytes = 0;
    if (!slot->failed) {
        bytes = slot->trial ? 0 : gltap_slot_bytes_sent(&tap->transport, slot);
        if (gltap_slot_finish(&tap->transport, slot, &tap->finisher) != GLTAP_OK)
            fail_frame(round, slot);
    } else if (slot->spans[0].destination || slot->part_count > 1) {
        /* Some of its copies may have begun, and nobody will hear when they end. */
        gltap_transport_drain(&tap->transport);
    }
    if (!gltap_window_watch_confirm(&tap->window_watch, index) && !slot->failed)
        gltap_ring_drop(&tap->ring, index, bytes);
    else
        gltap_ring_complete(&tap->ring, index, slot->failed ? NULL : first->data, first->size,
                            bytes);
}

/* Starts every transfer that can start. GLTAP_AGAIN unless the oldest has arrived. */
static gltap_status advance(struct round *round, const struct ring_queue *queue) {
    gltap *tap = round->tap;
    struct slot *oldest = &tap->slots[queue->slots[0]];
    gltap_status status = GLTAP_OK;
    for (int i = 0; i < queue->count && status == GLTAP_OK; i++)
        if (tap->slots[queue->slots[i]].stage == STAGE_SNAPSHOT)
            status = start_transfer(round, &tap->slots[queue->slots[i]]);
    if (status < GLTAP_OK || oldest->stage == STAGE_SNAPSHOT)
        return status;
    if (!oldest->failed)
        TRY(survive(round, oldest, gltap_transfer_poll(&tap->transport, &oldest->buffers)));
    TRY(gltap_transport_check_reset(&tap->transport));
    tap->last_arrival_ns = end_stage(tap, oldest);
    return GLTAP_OK;
}

static gltap_status step(struct round *round, const struct ring_queue *queue) {
    gltap_turns_begin_pump(&round->tap->turns);
    gltap_status status = advance(round, queue);
    gltap_turns_end_pump(&round->tap->turns);
    if (status == GLTAP_OK)
        hand_over(round, queue->slots[0]);
    return status;
}

/* After a look that moved nothing. Only the oldest slot in each stage can be the next to move. */
static int64_t next_look(gltap *tap, const struct ring_queue *queue) {
    int64_t now = gltap_now_ns();
    int64_t next = NEVER;
    bool seen[STAGE_COUNT] = {false};
    for (int i = 0; i < queue->count; i++) {
        const struct slot *slot = &tap->slots[queue->slots[i]];
        if (seen[slot->stage])
            continue;
        seen[slot->stage] = true;
        int64_t elapsed = now - stage_start(tap, slot);
        gltap_pace_miss(&tap->paces[slot->stage], elapsed);
        int64_t wake = now + gltap_pace_nap(&tap->paces[slot->stage], elapsed, tap->may_spin);
        next = wake < next ? wake : next;
    }
    return next;
}

static void begin_round(struct round *round, gltap *tap) {
    round->tap = tap;
    round->warning[0] = '\0';
}

/* Gives up the mutex before any callback, since that may close the tap. */
static void end_round(struct round *round, gltap_status status) {
    gltap *tap = round->tap;
    const bool ended_it = status < GLTAP_OK && gltap_ring_fail(&tap->ring, status);
    gltap_unlock(&tap->pump_mutex);
    if (ended_it)
        gltap_log(tap, GLTAP_LOG_ERROR, gltap_last_error());
    if (round->warning[0])
        gltap_log(tap, GLTAP_LOG_WARNING, round->warning);
}

int gltap_pump(gltap *tap, int64_t *next_ns) {
    struct round round;
    struct ring_queue queue;
    gltap_lock(&tap->pump_mutex);
    begin_round(&round, tap);
    gltap_ring_in_flight(&tap->ring, &queue);
    gltap_status status = GLTAP_OK;
    while (queue.count && (status = step(&round, &queue)) == GLTAP_OK)
        gltap_ring_in_flight(&tap->ring, &queue);
    bool stuck =
        status == GLTAP_AGAIN && gltap_now_ns() - tap->slots[queue.slots[0]].since_ns > SUSPICIOUS;
    if ((stuck || status < GLTAP_OK) && gltap_transport_check_reset(&tap->transport) != GLTAP_OK)
        status = GLTAP_ERR_CONTEXT;
    if (status < GLTAP_OK)
        queue.count = 0;
    *next_ns = next_look(tap, &queue);
    end_round(&round, status);
    return queue.count;
}

enum light_progress gltap_pump_light(gltap *tap) {
    if (!gltap_try_lock(&tap->pump_mutex))
        return gltap_ring_has_waiting(&tap->ring) ? LIGHT_ARRIVED : LIGHT_IN_FLIGHT;
    struct round round;
    struct ring_queue queue;
    begin_round(&round, tap);
    gltap_ring_in_flight(&tap->ring, &queue);
    gltap_status status = GLTAP_OK;
    int arrived = 0;
    while (status == GLTAP_OK && arrived < queue.count && tap->slots[queue.slots[arrived]].light) {
        const struct ring_queue oldest = {.slots = {queue.slots[arrived]}, .count = 1};
        status = advance(&round, &oldest);
        if (status == GLTAP_OK)
            hand_over(&round, queue.slots[arrived++]);
    }
    end_round(&round, status);
    return arrived ? LIGHT_ARRIVED : status == GLTAP_AGAIN ? LIGHT_IN_FLIGHT : LIGHT_NONE;
}

void gltap_pump_inline(void *tap) {
    int64_t next_ns;
    gltap_pump(tap, &next_ns);
    if (((gltap *)tap)->config.on_frame)
        while (gltap_deliver(tap, false))
            continue;
}
