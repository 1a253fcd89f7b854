/* Calls into the application, and the checks on its calls back into us. */
#include "core/tap/tap.h"

#include <stdio.h>

/* The taps whose callbacks this thread is inside, innermost first. */
struct visit {
    const gltap *tap;
    const struct visit *outer;
};
static _Thread_local const struct visit *visits;

void gltap_log(gltap *tap, gltap_log_level level, const char *message) {
    if (!tap->config.on_log)
        return;
    /* The message may be this thread's last error, which a call from on_log could overwrite. */
    char copy[ERROR_SIZE];
    snprintf(copy, sizeof copy, "%s", message);
    struct visit visit = {tap, visits};
    visits = &visit;
    tap->config.on_log(level, copy, tap->config.user);
    visits = visit.outer;
}

bool gltap_deliver(gltap *tap, bool wait) {
    struct visit visit = {tap, visits};
    visits = &visit;
    bool delivered = gltap_ring_deliver(&tap->ring, wait, tap->config.on_frame, tap->config.user);
    visits = visit.outer;
    return delivered;
}

gltap_status gltap_enter(const gltap *tap, enum entry entry) {
    if (!tap)
        return FAIL(GLTAP_ERR_ARGUMENT, "the tap is NULL; see whether gltap_create failed");
    if (tap->process != gltap_process_id())
        return FAIL(GLTAP_ERR_STATE, "this tap belongs to the process before the fork; create a "
                                     "new context and a new tap in the child");
    for (const struct visit *visit = visits; visit && entry == ENTER_OUTSIDE_CALLBACKS;
         visit = visit->outer)
        if (visit->tap == tap)
            return FAIL(GLTAP_ERR_STATE, "on_frame and on_log may call only retain, release, "
                                         "cancel and get_stats on their own tap");
    return GLTAP_OK;
}
