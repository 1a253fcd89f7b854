#include "core/tap/capture.h"
#include "core/frame/layout.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static gltap_status name_part(gltap_status status, int index, int count) {
    return status < GLTAP_OK && count > 1 ? FAIL(status, "part %d: %s", index, gltap_last_error())
                                          : status;
}

static gltap_status check_camera(const gltap_part *part) {
    const float near_plane = part->depth_near;
    const float far_plane = part->depth_far;
    const bool has_planes = near_plane != 0 || far_plane != 0;
    if (!has_planes && !part->depth_reversed)
        return GLTAP_OK;
    if (gltap_format_find(part->format)->model != MODEL_DEPTH)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "depth_near, depth_far and depth_reversed are for DEPTH32F, and this part is "
                    "%s; leave them 0",
                    gltap_format_name(part->format));
    if (!has_planes || (isnormal(near_plane) && near_plane > 0 && far_plane > near_plane))
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT,
                "depth_near is %g and depth_far is %g; near must be above 0, and far above near or "
                "INFINITY. If 1 is near in the depth buffer, set depth_reversed",
                (double)near_plane, (double)far_plane);
}

static gltap_status check_part(const gltap_part *part) {
    static const uint64_t zero[sizeof part->reserved / sizeof *part->reserved];
    if (memcmp(part->reserved, zero, sizeof zero) != 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_part.reserved is not zero; zero the struct first, "
                                        "or use a newer gltap");
    if (!gltap_format_find(part->format))
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_part.format is %d; use 0 to %d", (int)part->format,
                    gltap_format_count() - 1);
    return check_camera(part);
}

gltap_status gltap_check_parts(const gltap_part *parts, int count) {
    if (!parts)
        return FAIL(GLTAP_ERR_ARGUMENT, "the pointer to the parts is NULL; a zeroed gltap_part "
                                        "means the whole window");
    if (count < 1 || count > GLTAP_MAX_PARTS)
        return FAIL(GLTAP_ERR_ARGUMENT, "there are %d parts; a capture takes 1 to %d", count,
                    GLTAP_MAX_PARTS);
    for (int i = 0; i < count; i++)
        TRY(name_part(check_part(&parts[i]), i, count));
    return GLTAP_OK;
}

/* What a JPEG cannot hold is meant for the tap's other parts. */
static gltap_config config_for(const gltap *tap, const gltap_part *part) {
    gltap_config config = tap->config;
    config.format = part->format;
    if (gltap_format_find(part->format)->model == MODEL_JPEG) {
        config.keep_alpha = config.unpremultiply = config.delta_transfer = false;
        config.matrix = GLTAP_MATRIX_BT601;
        config.row_align = 0;
    }
    return config;
}

gltap_status gltap_describe_part(struct guard *guard, gltap *tap, const gltap_part *part,
                                 struct snapshot_plan *plan) {
    const struct image *image = &plan->image;
    const gltap_config config = config_for(tap, part);
    TRY(gltap_describe_source(guard, &tap->probe, &part->source,
                              gltap_format_find(part->format)->model, &plan->image));
    plan->recipe =
        (struct recipe){.camera = {part->depth_near, part->depth_far, part->depth_reversed},
                        .source = image->reading.pixels};
    TRY(gltap_layout(&plan->recipe, &config, image->layers, image->reading.raw));
    gltap_frame *frame = &plan->recipe.frame;
    frame->pts = part->source.pts;
    frame->tag = part->source.tag;
    frame->cuda_device = frame->memory == GLTAP_MEMORY_CUDA ? tap->transport.cuda_device : -1;
    return GLTAP_OK;
}

/* ---- Planning ---- */

/* A plan leaves its source bound, so each part has the guard to itself. */
static void renew_guard(struct capture *capture) {
    gltap_guard_end(&capture->guard);
    gltap_guard_begin(&capture->guard, &capture->tap->driver);
}

static gltap_status plan_part(struct capture *capture, int index) {
    const struct transport *transport = capture->transport;
    struct snapshot_plan *plan = &capture->plan;
    TRY(gltap_describe_part(&capture->guard, capture->tap, &capture->parts[index], plan));
    TRY(gltap_snapshot_plan(&capture->guard, &capture->tap->snapshot, transport->converts_on_cpu,
                            transport->delta && !recipe_compresses(&plan->recipe), plan));
    if (plan->why_cpu[0])
        memcpy(capture->why_cpu, plan->why_cpu, sizeof capture->why_cpu);
    if (!plan->on_cpu || !recipe_compresses(&plan->recipe))
        return GLTAP_OK;
    return gltap_open_compressor(capture->finisher,
                                 plan->why_cpu[0] ? plan->why_cpu : "this tap converts on the CPU");
}

static size_t scratch_size(const struct snapshot_plan *plan) {
    const struct recipe *recipe = &plan->recipe;
    if (!plan->on_cpu)
        return 0;
    return recipe_compresses(recipe) ? gltap_compressor_scratch_size(recipe)
                                     : gltap_cpu_scratch_size(recipe);
}

/* Adds `size` bytes to `*total`, and returns where they begin. */
static size_t append(size_t *total, size_t size, size_t alignment) {
    const size_t offset = round_up(*total, alignment);
    *total = offset + size;
    return offset;
}

static gltap_status place_part(struct capture *capture, int index) {
    const struct transport *transport = capture->transport;
    const struct snapshot_plan *plan = &capture->plan;
    const gltap_part *part = &capture->parts[index];
    struct needs *needs = &capture->needs;
    struct place *place = &capture->tap->places[index];
    *place = (struct place){.size = snapshot_size(plan),
                            .memory = {(uintptr_t)part->memory, plan->recipe.frame.size},
                            .on_cpu = plan->on_cpu,
                            .varies = snapshot_size_varies(plan)};
    place->offset = append(&needs->buffers, with_trailer(place->size),
                           larger(transport->alignment, STORAGE_ALIGNMENT));
    if (!part->memory && gltap_needs_host_copy(transport, &plan->recipe, plan->on_cpu))
        place->copy_offset = append(&needs->host_copy, place->memory.size, transport->alignment);
    needs->scratch = larger(needs->scratch, scratch_size(plan));
    needs->relay = larger(needs->relay, snapshot_relay_size(plan));
    needs->varying = place->varies ? index + 1 : needs->varying;
    if (index > 0 && larger(needs->buffers, needs->host_copy) > MAX_BYTES)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the parts up to this one take more than the limit of %zu bytes; capture "
                    "fewer at a time",
                    (size_t)MAX_BYTES);
    return gltap_check_memory(capture->tap, part, index);
}

static gltap_status plan_parts(struct capture *capture) {
    capture->needs = (struct needs){.parts = capture->count};
    capture->why_cpu[0] = '\0';
    for (int i = 0; i < capture->count; i++) {
        if (i > 0)
            renew_guard(capture);
        TRY(name_part(plan_part(capture, i), i, capture->count));
        TRY(name_part(place_part(capture, i), i, capture->count));
    }
    return gltap_snapshot_settle(&capture->guard, &capture->tap->snapshot);
}

/* A read has a transport and slots of its own. */
static bool is_for_ring(const struct capture *capture) {
    return capture->transport == &capture->tap->transport;
}

gltap_status gltap_capture_plan(struct capture *capture) {
    gltap *tap = capture->tap;
    tap->probe.held = (struct held_size){0};
    if (!is_for_ring(capture))
        return plan_parts(capture);
    gltap_window_watch_begin(&tap->window_watch, &capture->guard, &tap->probe,
                             capture->may_assume_size);
    const gltap_status status = plan_parts(capture);
    if (status >= GLTAP_OK || !gltap_window_watch_retract(&tap->window_watch, &tap->probe))
        return status;
    renew_guard(capture);
    return plan_parts(capture);
}

gltap_status gltap_capture_fit(struct capture *capture, struct slot *slot) {
    TRY(gltap_slot_fit(&capture->guard, capture->transport, slot, &capture->needs));
    if (!slot->buffers.may_be_unreachable)
        return GLTAP_OK;
    return gltap_snapshot_fit_relay(&capture->guard, &capture->tap->snapshot, capture->needs.relay);
}

/* ---- Taking ---- */

static void lay_spans(const struct capture *capture, struct slot *slot) {
    gltap *tap = capture->tap;
    const bool to_cuda = capture->transport->memory == GLTAP_MEMORY_CUDA;
    /* The others are a read's own, and know nothing of the tap's pins. */
    const bool has_pins = capture->transport->method == tap->transport.method;
    slot->borrows = false;
    for (int i = 0; i < capture->count; i++) {
        const struct place *place = &tap->places[i];
        struct part *part = &slot->parts[i];
        struct span *span = &slot->spans[i];
        part->rewritten = !slot->mirrored || i >= slot->part_count || part->on_cpu ||
                          span->varies || span->offset != place->offset ||
                          span->size != place->size;
        part->memory = capture->parts[i].memory;
        part->copy_offset = place->copy_offset;
        part->on_cpu = place->on_cpu;
        *span =
            (struct span){.offset = place->offset, .size = place->size, .varies = place->varies};
        if (part->memory && !part->on_cpu &&
            (to_cuda || (has_pins && gltap_pins_cover(&tap->pins, part->memory, place->size))))
            span->destination = part->memory;
        slot->borrows |= part->memory != NULL;
    }
    slot->part_count = capture->count;
    slot->mirrored = false; /* until the capture is known to have arrived whole */
    gltap_transfer_begin(capture->transport, &slot->buffers, slot->spans, capture->count);
}

static gltap_status take_part(struct capture *capture, struct slot *slot, int index,
                              int64_t submit_ns) {
    const struct snapshot_plan *plan = &capture->plan;
    const struct place *place = &capture->tap->places[index];
    if (snapshot_size(plan) != place->size || plan->recipe.frame.size != place->memory.size ||
        plan->on_cpu != place->on_cpu || scratch_size(plan) > capture->needs.scratch)
        return GLTAP_AGAIN;
    struct part *part = &slot->parts[index];
    part->recipe = plan->recipe;
    part->resolved = image_needs_stamp(&plan->image);
    part->frame = plan->recipe.frame;
    part->frame.submit_ns = submit_ns;
    part->frame.next = index + 1 < capture->count ? &part[1].frame : NULL;
    const struct pack_output output = {
        .target = target_at(slot->buffers.target, place->offset),
        .trailer = gltap_trailer_target(&slot->buffers, index),
        .serial = slot->serial,
        .mirror = {.buffer = slot->buffers.mirror, .offset = place->offset},
        .mirrored = !part->rewritten,
        .awaited = capture->awaited && capture->count == 1,
        .copied_later = !transfer_is_direct(&slot->buffers),
    };
    return gltap_snapshot_take(&capture->guard, &capture->tap->snapshot, plan, &output);
}

static void check_window_size(struct capture *capture, const struct slot *slot) {
    gltap *tap = capture->tap;
    if (capture->count > 1 && tap->probe.held.used)
        renew_guard(capture);
    gltap_window_watch_check(&tap->window_watch, &capture->guard, &tap->probe,
                             (int)(slot - tap->slots));
}

gltap_status gltap_capture_take(struct capture *capture, struct slot *slot, int64_t submit_ns,
                                bool *arrived) {
    gltap *tap = capture->tap;
    /* Never 0, which fresh memory holds. */
    slot->serial = tap->serial = tap->serial % UINT32_MAX + 1;
    slot->stage = STAGE_SNAPSHOT;
    slot->failed = slot->trial = slot->light = false;
    lay_spans(capture, slot);
    gltap_snapshot_begin(&capture->guard);

    /* The last part's plan still stands. The others are made again. */
    TRY(take_part(capture, slot, capture->count - 1, submit_ns));
    for (int i = 0; i < capture->count - 1; i++) {
        renew_guard(capture);
        TRY(name_part(plan_part(capture, i), i, capture->count));
        TRY(take_part(capture, slot, i, submit_ns));
    }
    if (is_for_ring(capture))
        check_window_size(capture, slot);
    return gltap_transfer_queue(&capture->guard, capture->transport, &slot->buffers, arrived);
}

void gltap_capture_warn(const struct capture *capture) {
    gltap *tap = capture->tap;
    if (!capture->why_cpu[0] || tap->told_of_cpu)
        return;
    char message[ERROR_SIZE];
    snprintf(message, sizeof message, "a frame is converted on the CPU, which is slower, since %s",
             capture->why_cpu);
    tap->told_of_cpu = true;
    gltap_log(tap, GLTAP_LOG_WARNING, message);
}
