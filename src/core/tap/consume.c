/* The calls for any thread. */
#include "core/tap/tap.h"

#include <inttypes.h>

static gltap_status acquire(gltap *tap, int64_t timeout_ns, bool latest,
                            const gltap_frame **frame) {
    if (!frame)
        return FAIL(GLTAP_ERR_ARGUMENT, "acquire needs a pointer to put the frame in");
    *frame = NULL;
    TRY(gltap_enter(tap, ENTER_OUTSIDE_CALLBACKS));
    if (tap->config.on_frame)
        return FAIL(GLTAP_ERR_STATE, "this tap gives its frames to on_frame; to acquire them, "
                                     "create it without");
    if (timeout_ns < GLTAP_IF_FULL)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the timeout is %" PRId64 "; use 0, a time, GLTAP_FOREVER or GLTAP_IF_FULL",
                    timeout_ns);
    struct ring_pump pump;
    bool pumps = !tap->threaded && gltap_context_presence(&tap->driver) != CONTEXT_ELSEWHERE &&
                 gltap_enter_context(tap) == GLTAP_OK;
    return gltap_ring_acquire(&tap->ring, pumps ? pump_unless_threaded(tap, &pump) : NULL,
                              timeout_ns, latest, frame);
}

gltap_status gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame) {
    return acquire(tap, timeout_ns, false, frame);
}

gltap_status gltap_acquire_latest(gltap *tap, int64_t timeout_ns, const gltap_frame **frame) {
    return acquire(tap, timeout_ns, true, frame);
}

gltap_status gltap_retain(gltap *tap, const gltap_frame *frame) {
    TRY(gltap_enter(tap, ENTER_ANYWHERE));
    return gltap_ring_retain(&tap->ring, frame);
}

gltap_status gltap_release(gltap *tap, const gltap_frame *frame) {
    TRY(gltap_enter(tap, ENTER_ANYWHERE));
    return gltap_ring_release(&tap->ring, frame);
}

gltap_status gltap_cancel(gltap *tap) {
    TRY(gltap_enter(tap, ENTER_ANYWHERE));
    gltap_ring_cancel(&tap->ring);
    return GLTAP_OK;
}

gltap_status gltap_get_stats(gltap *tap, gltap_stats *stats) {
    TRY(gltap_enter(tap, ENTER_ANYWHERE));
    if (!stats)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_get_stats needs a gltap_stats to fill in");
    gltap_ring_get_stats(&tap->ring, stats);
    stats->method = tap->method;
    stats->threaded = tap->threaded;
    stats->reason = tap->reason;
    return GLTAP_OK;
}
