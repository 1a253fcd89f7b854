/* The render thread's work: one snapshot, taken without waiting for anything. Every step that can
 * refuse the source comes before a slot is taken, so that a refusal costs no frame. */
#include "core/tap/tap.h"

#include <stdio.h>

struct submission {
    const gltap_source *source;
    struct snapshot_plan plan;
    int slot;     /* -1 until one is reserved */
    bool arrived; /* the method has brought the bytes across already */
};

static gltap_status make_plan(struct guard *guard, gltap *tap, struct submission *submission) {
    struct snapshot_plan *plan = &submission->plan;
    enum model model = gltap_format_find(tap->config.format)->model;
    TRY(gltap_describe_source(guard, &tap->probe, submission->source, model, &plan->image));
    TRY(gltap_snapshot_plan(guard, &tap->snapshot, &tap->config, tap->transport.converts_on_cpu,
                            plan));
    return plan->why_cpu[0] ? gltap_open_cpu_conversion(tap, plan->why_cpu) : GLTAP_OK;
}

/* Waits with the application's state restored, since on_frame may run meanwhile. on_frame may also
 * change the source, so the plan is made again. */
static gltap_status await_slot(struct guard *guard, gltap *tap, struct submission *submission) {
    struct ring_pump pump;
    gltap_guard_end(guard);
    gltap_worker_go(tap);
    gltap_status status =
        gltap_ring_reserve(&tap->ring, pump_unless_threaded(tap, &pump), &submission->slot);
    gltap_worker_stand_by(tap);
    gltap_guard_begin(guard, &tap->driver);
    return status == GLTAP_OK ? make_plan(guard, tap, submission) : status;
}

/* A frame that is evicted is gone, so all the memory for its successor must be there first. If the
 * evicted slot might not have it, the spare gets it, and the two then change places. */
static gltap_status prepare_to_evict(struct guard *guard, gltap *tap,
                                     const struct snapshot_plan *plan) {
    struct slot *spare = &tap->slots[tap->config.slot_count];
    struct slot *slot = tap->slots;
    while (slot < spare && gltap_slot_suits(slot, plan))
        slot++;
    if (slot < spare)
        TRY(gltap_slot_fit(guard, &tap->transport, spare, plan));
    return gltap_snapshot_fit(guard, &tap->snapshot, plan,
                              (slot < spare ? spare : tap->slots)->buffers.may_be_unreachable);
}

static void use_up_spare(const struct guard *guard, gltap *tap,
                         const struct submission *submission) {
    struct slot *spare = &tap->slots[tap->config.slot_count];
    struct slot *slot = &tap->slots[submission->slot];
    if (!spare->buffers.capacity)
        return;
    if (gltap_slot_suits(spare, &submission->plan) && !gltap_slot_suits(slot, &submission->plan)) {
        struct slot old = *slot;
        *slot = *spare;
        *spare = old;
    }
    gltap_slot_empty(guard, &tap->transport, spare);
}

/* After a refusal for want of memory, the application needs that memory more than we do. */
static void give_back_memory(struct guard *guard, gltap *tap, int reserved) {
    uint64_t free_slots = gltap_ring_free_slots(&tap->ring);
    for (int index = 0; index <= tap->config.slot_count; index++)
        if (index == reserved || index == tap->config.slot_count || free_slots >> index & 1)
            gltap_slot_empty(guard, &tap->transport, &tap->slots[index]);
    gltap_snapshot_free_memory(guard, &tap->snapshot);
}

/* While the size keeps changing, only the slot in use follows it. Once it holds, all free slots
 * do, so that no allocation is left to interrupt the stream later. */
static gltap_status fit_slots(struct guard *guard, gltap *tap,
                              const struct submission *submission) {
    size_t size = snapshot_size(&submission->plan);
    bool settled = !tap->last_size || tap->last_size == size;
    tap->last_size = size;
    uint64_t slots =
        UINT64_C(1) << submission->slot | (settled ? gltap_ring_free_slots(&tap->ring) : 0);
    for (; slots; slots &= slots - 1)
        TRY(gltap_slot_fit(guard, &tap->transport, &tap->slots[__builtin_ctzll(slots)],
                           &submission->plan));
    return GLTAP_OK;
}

static gltap_status take_snapshot(struct guard *guard, gltap *tap, const struct snapshot_plan *plan,
                                  struct slot *slot) {
    slot->recipe = plan->recipe;
    slot->on_cpu = plan->on_cpu;
    slot->resolved = image_needs_resolve(&plan->image);
    slot->rewritten = slot->mirrored != plan->recipe.frame.size;
    slot->mirrored = 0; /* until the frame is known to have arrived whole */
    slot->failed = false;
    slot->stage = STAGE_SNAPSHOT;
    /* Never 0, which fresh memory holds. */
    slot->serial = tap->serial = tap->serial % UINT32_MAX + 1;
    const struct target trailer = gltap_transfer_begin(
        &tap->transport, &slot->buffers, snapshot_size(plan), snapshot_size_varies(plan));
    const struct pack_output output = {
        .target = slot->buffers.target,
        .trailer = trailer,
        .serial = slot->serial,
        .mirror = slot->buffers.mirror,
        .mirrored = !slot->rewritten,
    };
    return gltap_snapshot_take(guard, &tap->snapshot, plan, &output);
}

static gltap_status capture(struct guard *guard, gltap *tap, struct submission *submission) {
    TRY(make_plan(guard, tap, submission));
    bool full = !gltap_ring_free_slots(&tap->ring);
    if (full && tap->config.when_full == GLTAP_FULL_DROP_OLDEST)
        TRY(prepare_to_evict(guard, tap, &submission->plan));
    if (full && tap->config.when_full == GLTAP_FULL_BLOCK)
        TRY(await_slot(guard, tap, submission));
    else
        TRY(gltap_ring_reserve(&tap->ring, NULL, &submission->slot));
    use_up_spare(guard, tap, submission);
    TRY(fit_slots(guard, tap, submission));

    struct slot *slot = &tap->slots[submission->slot];
    TRY(take_snapshot(guard, tap, &submission->plan, slot));
    return gltap_transfer_queue(guard, &tap->transport, &slot->buffers, &submission->arrived);
}

static void commit(gltap *tap, const struct submission *submission, int64_t submit_ns) {
    struct slot *slot = &tap->slots[submission->slot];
    gltap_frame frame = slot->recipe.frame;
    frame.pts = submission->source->pts;
    frame.tag = submission->source->tag;
    frame.cuda_device = frame.memory == GLTAP_MEMORY_CUDA ? tap->transport.cuda_device : -1;
    frame.submit_ns = submit_ns;
    slot->since_ns = gltap_now_ns();
    gltap_ring_commit(&tap->ring, submission->slot, &frame, slot->on_cpu);
}

static void tell_of_cpu(gltap *tap, const char *why) {
    char message[ERROR_SIZE];
    snprintf(message, sizeof message, "a frame is converted on the CPU, which is slower, since %s",
             why);
    tap->told_of_cpu = true;
    gltap_log(tap, GLTAP_LOG_WARNING, message);
}

gltap_status gltap_submit(gltap *tap, const gltap_source *source) {
    int64_t submit_ns = gltap_now_ns();
    TRY(gltap_enter_context(tap));
    if (!tap->threaded)
        gltap_pump_inline(tap);
    TRY(gltap_ring_check_open(&tap->ring));
    TRY(gltap_driver_check_list(&tap->driver));

    static const gltap_source window;
    struct submission submission = {.source = source ? source : &window, .slot = -1};
    gltap_worker_stand_by(tap);
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    gltap_status status = capture(&guard, tap, &submission);
    if (status == GLTAP_ERR_MEMORY)
        give_back_memory(&guard, tap, submission.slot);
    gltap_guard_end(&guard);
    if (status == GLTAP_OK)
        commit(tap, &submission, submit_ns);
    gltap_worker_go(tap);

    if (status != GLTAP_OK) {
        if (submission.slot >= 0)
            gltap_ring_abandon(&tap->ring, submission.slot);
        if (status == GLTAP_SKIPPED)
            gltap_ring_count_skipped(&tap->ring);
        return status == GLTAP_ERR_CONTEXT ? gltap_fail(tap, status) : status;
    }
    if (submission.plan.why_cpu[0] && !tap->told_of_cpu)
        tell_of_cpu(tap, submission.plan.why_cpu);
    if (!tap->threaded && submission.arrived)
        gltap_pump_inline(tap);
    gltap_ring_end_call(&tap->ring, submission.slot);
    return GLTAP_OK;
}
