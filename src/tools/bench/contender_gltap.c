/* gltap itself, as an application with one thread would use it. */
#include "tools/bench/contender.h"

static gltap_status checked(contender *self, gltap_status status) {
    return status < 0 ? CONTENDER_FAIL(self, status, "%s", gltap_last_error()) : status;
}

static gltap_stats stats_of(contender *self) {
    gltap_stats stats = {.reason = ""};
    gltap_get_stats(self->own, &stats);
    return stats;
}

static gltap_status open_tap(contender *self) {
    row *result = self->result;
    const gltap_config config = {
        .method = (gltap_method)result->method,
        .format = result->format,
        .slot_count = self->slot_count,
        .delta_transfer = result->delta,
        .timeout_ns = PATIENCE_NS,
    };
    gltap *tap;
    const gltap_status status = checked(self, gltap_create(&config, &tap));
    if (status != GLTAP_OK)
        return status;
    self->own = tap;
    const gltap_stats stats = stats_of(self);
    result->method_used = (int)stats.method;
    text_add(&result->reason, "%s", stats.reason);
    return GLTAP_OK;
}

static gltap_status submit(contender *self) {
    const stage *scene = self->scene;
    const gltap_source source = {.texture = scene->window ? 0 : scene->picture.texture,
                                 .tag = scene->number};
    return checked(self, gltap_submit(self->own, &source));
}

static gltap_status receive(contender *self, int64_t timeout_ns, arrival *got) {
    const gltap_frame *frame;
    const gltap_status status = checked(self, gltap_acquire(self->own, timeout_ns, &frame));
    if (status == GLTAP_OK)
        *got = (arrival){(uint32_t)frame->tag, frame->ready_ns, frame->data, frame->size, frame};
    return status;
}

static void release(contender *self, const arrival *got) {
    gltap_release(self->own, got->frame);
}

static int64_t transferred(contender *self) {
    return (int64_t)stats_of(self).bytes_transferred;
}

static void close_tap(contender *self) {
    if (!self->own)
        return;
    gltap_cancel(self->own);
    gltap_destroy(self->own);
}

const contender_calls contender_gltap = {
    .open = open_tap,
    .submit = submit,
    .receive = receive,
    .close = close_tap,
    .release = release,
    .transferred = transferred,
};
