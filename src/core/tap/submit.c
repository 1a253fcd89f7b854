/* The render thread's work: one snapshot, taken without waiting for anything. Every step that can
 * refuse the source comes before a slot is taken, so that a refusal costs no frame. */
#include "core/gl/read.h"
#include "core/tap/tap.h"

#include <stdio.h>

struct plan {
    struct image image;
    struct recipe recipe;
    bool on_cpu;
    struct pack_plan pack;
    bool strays; /* to the CPU, in a tap that converts on the GPU */
    char why_strays[256];
};

gltap_status gltap_enter_context(gltap *tap) {
    gltap_status status = gltap_enter(tap, ENTER_OUTSIDE_CALLBACKS);
    if (status != GLTAP_OK)
        return status;
    enum presence presence = gltap_driver_presence(&tap->driver);
    if (presence == CONTEXT_ELSEWHERE)
        return FAIL(GLTAP_ERR_CONTEXT, "the tap's context is not current on this thread; make it "
                                       "current, or create another tap for this context");
    if (presence == CONTEXT_GONE)
        status = FAIL(GLTAP_ERR_CONTEXT, "the tap's context was lost or destroyed; destroy this "
                                         "tap, and create another on the new context");
    /* A reset may be told only once, so where the worker can ask, the application's is left alone.
     */
    else if (!tap->link.second_context)
        status = gltap_driver_check_reset(&tap->driver);
    return status == GLTAP_OK ? status : gltap_fail(tap, status);
}

static gltap_status choose_route(struct guard *guard, gltap *tap, struct plan *plan) {
    plan->on_cpu = tap->link.converts_on_cpu;
    if (plan->on_cpu)
        return GLTAP_OK;
    gltap_status status =
        gltap_pack_prepare(guard, &tap->packer, &plan->image, &plan->recipe, &plan->pack);
    if (status != GLTAP_ERR_UNSUPPORTED)
        return status;
    if (tap->link.memory == GLTAP_MEMORY_CUDA)
        return FAIL(status, "GLTAP_MEMORY_CUDA frames are made by a shader, but %s",
                    gltap_last_error());
    snprintf(plan->why_strays, sizeof plan->why_strays, "%s", gltap_last_error());
    plan->on_cpu = plan->strays = true;
    return GLTAP_OK;
}

static gltap_status make_plan(struct guard *guard, gltap *tap, const gltap_source *source,
                              struct plan *plan) {
    struct image *image = &plan->image;
    gltap_status status = gltap_find_image(guard, source, tap->config.format, image);
    if (status != GLTAP_OK)
        return status;
    plan->recipe = (struct recipe){.source = image->reading.pixels};
    plan->recipe.source.width = image->crop.width;
    plan->recipe.source.height = image->crop.height;
    plan->recipe.source.top_down = source->top_down;
    status = gltap_layout(&plan->recipe, &tap->config, image->layers, image->reading.raw);
    if (status == GLTAP_OK)
        status = choose_route(guard, tap, plan);
    if (status == GLTAP_OK && (plan->on_cpu || image->access == ACCESS_BUFFER))
        status = gltap_read_prepare(guard, image);
    return status;
}

/* While the size keeps changing, only the slot in use follows it. Once it holds, all free slots
 * do, so that no allocation is left to interrupt the stream later. */
static gltap_status fit_slots(struct guard *guard, gltap *tap, const struct plan *plan, int slot) {
    size_t payload = plan->on_cpu ? recipe_read_size(&plan->recipe) : plan->recipe.frame.size;
    bool settled = !tap->last_payload || tap->last_payload == payload;
    tap->last_payload = payload;
    uint64_t slots = UINT64_C(1) << slot | (settled ? gltap_ring_free_slots(&tap->ring) : 0);
    gltap_status status = GLTAP_OK;
    for (; slots && status == GLTAP_OK; slots &= slots - 1)
        status = gltap_job_fit(guard, &tap->link, &tap->jobs[__builtin_ctzll(slots)], &plan->recipe,
                               plan->on_cpu);
    if (status == GLTAP_OK && tap->jobs[slot].cargo.target.unreachable &&
        (plan->on_cpu || image_needs_resolve(&plan->image)))
        status = gltap_buffer_fit(guard, &tap->driver.relay,
                                  plan->on_cpu ? payload : sizeof(struct trailer));
    return status;
}

static void take_snapshot(struct guard *guard, gltap *tap, const struct plan *plan,
                          struct job *job) {
    job->recipe = plan->recipe;
    job->on_cpu = plan->on_cpu;
    job->resolved = image_needs_resolve(&plan->image);
    job->rewritten = job->mirrored != plan->recipe.frame.size;
    job->mirrored = 0; /* until the frame is known to have arrived whole */
    job->failed = false;
    job->stage = STAGE_SNAPSHOT;
    /* Never 0, which fresh memory holds. */
    job->serial = tap->serial = tap->serial % UINT32_MAX + 1;

    struct target target = job->cargo.target;
    if (job->on_cpu)
        gltap_read(guard, &plan->image, &job->recipe.source, target);
    else
        gltap_pack(guard, &tap->packer, &plan->image, &job->recipe, &plan->pack,
                   &(struct pack_output){target, job->serial, job->cargo.mirror, !job->rewritten});
    if (job->resolved) {
        target.offset += trailer_offset(job_payload(job));
        gltap_read_stamp(guard, target, job->serial);
    }
}

/* Waits with the application's state restored, since on_frame may run meanwhile. It may change the
 * source too, so the plan is made afresh. */
static gltap_status await_slot(struct guard *guard, gltap *tap, const gltap_source *source,
                               struct plan *plan, int *slot) {
    struct ring_pump pump;
    gltap_guard_end(guard);
    gltap_worker_go(tap);
    gltap_status status = gltap_ring_reserve(&tap->ring, pump_unless_threaded(tap, &pump), slot);
    gltap_worker_stand_by(tap);
    gltap_guard_begin(guard, &tap->driver);
    return status == GLTAP_OK ? make_plan(guard, tap, source, plan) : status;
}

/* `*slot` is set once one is reserved, whatever the result. */
static gltap_status capture(struct guard *guard, gltap *tap, const gltap_source *source,
                            struct plan *plan, int *slot) {
    gltap_status status = make_plan(guard, tap, source, plan);
    if (status != GLTAP_OK)
        return status;
    if (tap->config.when_full == GLTAP_FULL_BLOCK && !gltap_ring_free_slots(&tap->ring))
        status = await_slot(guard, tap, source, plan, slot);
    else
        status = gltap_ring_reserve(&tap->ring, NULL, slot);
    if (status == GLTAP_OK)
        status = fit_slots(guard, tap, plan, *slot);
    if (status != GLTAP_OK)
        return status;

    struct job *job = &tap->jobs[*slot];
    take_snapshot(guard, tap, plan, job);
    if (tap->link.method->blocks)
        return gltap_driver_check_reset(&tap->driver);
    status = gltap_fence_create(guard->gl, &job->fence);
    /* With nothing to tell when the GPU has done with the slot, it must be done before reuse. */
    if (status != GLTAP_OK)
        guard->gl->Finish();
    return status;
}

static void commit(gltap *tap, int slot, const gltap_source *source, int64_t submit_ns) {
    struct job *job = &tap->jobs[slot];
    gltap_frame frame = job->recipe.frame;
    frame.pts = source->pts;
    frame.tag = source->tag;
    frame.cuda_device = frame.memory == GLTAP_MEMORY_CUDA ? tap->link.cuda_device : -1;
    frame.submit_ns = submit_ns;
    job->since_ns = gltap_now_ns();
    tap->converted_on_cpu += job->on_cpu;
    gltap_ring_commit(&tap->ring, slot, &frame);
}

static void tell_of_cpu(gltap *tap, const struct plan *plan) {
    char message[ERROR_SIZE];
    snprintf(message, sizeof message, "a frame is converted on the CPU, which is slower, since %s",
             plan->why_strays);
    tap->told_of_cpu = true;
    gltap_log(tap, GLTAP_LOG_WARNING, message);
}

gltap_status gltap_submit(gltap *tap, const gltap_source *source) {
    int64_t submit_ns = gltap_now_ns();
    gltap_status status = gltap_enter_context(tap);
    if (status != GLTAP_OK)
        return status;
    if (!tap->threaded)
        gltap_pump_inline(tap);
    status = gltap_ring_check_open(&tap->ring);
    if (status != GLTAP_OK)
        return status;

    static const gltap_source window;
    source = source ? source : &window;
    struct plan plan;
    plan.strays = false;
    int slot = -1;
    gltap_worker_stand_by(tap);
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    status = capture(&guard, tap, source, &plan, &slot);
    gltap_guard_end(&guard);
    if (status == GLTAP_OK)
        commit(tap, slot, source, submit_ns);
    gltap_worker_go(tap);

    if (status != GLTAP_OK) {
        if (slot >= 0)
            gltap_ring_abandon(&tap->ring, slot);
        if (status == GLTAP_SKIPPED)
            gltap_ring_count_skipped(&tap->ring);
        return status == GLTAP_ERR_CONTEXT ? gltap_fail(tap, status) : status;
    }
    if (plan.strays && !tap->told_of_cpu)
        tell_of_cpu(tap, &plan);
    if (!tap->threaded && tap->link.method->blocks)
        gltap_pump_inline(tap);
    gltap_ring_end_call(&tap->ring, slot);
    return GLTAP_OK;
}
