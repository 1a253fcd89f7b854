/* gltap itself, as an application with one thread would use it. */
#include "tools/bench/contender.h"

#include "platform/error.h"

static gltap_status checked(struct contender *contender, gltap_status status) {
    if (status < 0)
        text_add(&contender->error, "%s", gltap_last_error());
    return status;
}

static gltap_stats stats_of(struct contender *contender) {
    gltap_stats stats = {.reason = ""};
    gltap_get_stats(contender->state, &stats);
    return stats;
}

static gltap_status open_tap(struct contender *contender) {
    struct row *row = contender->row;
    const gltap_config config = {
        .method = row->method->value,
        .format = row->format,
        .slot_count = contender->slot_count,
        .delta_transfer = row->delta,
        .timeout_ns = TIMEOUT_NS,
        .quality = row->quality,
    };
    gltap *tap;
    TRY(checked(contender, gltap_create(&config, &tap)));
    contender->state = tap;
    const gltap_stats stats = stats_of(contender);
    row->method_used = method_named(gltap_method_name(stats.method));
    text_add(&row->reason, "%s", stats.reason);
    return GLTAP_OK;
}

static gltap_status submit(struct contender *contender) {
    const struct stage *stage = contender->stage;
    const gltap_source source = {.texture = stage_texture(stage), .tag = stage->number};
    return checked(contender, gltap_submit(contender->state, &source));
}

static gltap_status receive(struct contender *contender, int64_t timeout_ns,
                            struct arrival *arrival) {
    const gltap_frame *frame;
    TRY(checked(contender, gltap_acquire(contender->state, timeout_ns, &frame)));
    *arrival =
        (struct arrival){(uint32_t)frame->tag, frame->ready_ns, frame->data, frame->size, frame};
    return GLTAP_OK;
}

static void release(struct contender *contender, const struct arrival *arrival) {
    gltap_release(contender->state, arrival->frame);
}

static int64_t transferred(struct contender *contender) {
    return (int64_t)stats_of(contender).bytes_transferred;
}

static void close_tap(struct contender *contender) {
    if (!contender->state)
        return;
    gltap_cancel(contender->state);
    gltap_destroy(contender->state);
}

const contender_calls contender_gltap = {
    .open = open_tap,
    .submit = submit,
    .receive = receive,
    .close = close_tap,
    .release = release,
    .transferred = transferred,
};
