/* Calls into the application, and the checks on its calls back into us. */
#include "core/tap/tap.h"

#include <stdio.h>

/* The taps whose callbacks this thread is inside, innermost first. */
struct visit {
    const gltap *tap;
    const struct visit *outer;
};
static _Thread_local const struct visit *visits;

/* False once the tap is closed. gltap_silence sets that before it reads the count. */
static bool begin_callback(gltap *tap, struct visit *visit) {
    *visit = (struct visit){tap, visits};
    visits = visit;
    tap->callbacks++;
    return !tap->closed;
}

static void end_callback(gltap *tap, const struct visit *visit) {
    tap->callbacks--;
    visits = visit->outer;
}

bool gltap_is_in_callback(const gltap *tap) {
    for (const struct visit *visit = visits; visit; visit = visit->outer)
        if (visit->tap == tap)
            return true;
    return false;
}

void gltap_silence(gltap *tap) {
    tap->closed = true;
    while (tap->callbacks && !gltap_is_in_callback(tap))
        gltap_sleep(100 * MICROSECOND);
}

void gltap_log(gltap *tap, gltap_log_level level, const char *message) {
    if (!tap->config.on_log)
        return;
    /* The message may be this thread's last error, which a call from on_log could overwrite. */
    char copy[ERROR_SIZE];
    snprintf(copy, sizeof copy, "%s", message);
    struct visit visit;
    if (begin_callback(tap, &visit))
        tap->config.on_log(level, copy, tap->config.user);
    end_callback(tap, &visit);
}

static void call_on_frame(const gltap_frame *frame, void *user) {
    gltap *tap = user;
    struct visit visit;
    if (begin_callback(tap, &visit))
        tap->config.on_frame(frame, tap->config.user);
    end_callback(tap, &visit);
}

bool gltap_deliver(gltap *tap, bool wait) {
    return gltap_ring_deliver(&tap->ring, wait, call_on_frame, tap);
}

gltap_status gltap_fail(gltap *tap, gltap_status status) {
    if (!gltap_ring_fail(&tap->ring, status))
        return status;
    gltap_log(tap, GLTAP_LOG_ERROR, gltap_last_error());
    return gltap_ring_check_fatal(&tap->ring);
}

gltap_status gltap_enter(const gltap *tap, enum entry entry) {
    if (!tap)
        return FAIL(GLTAP_ERR_ARGUMENT, "the tap is NULL; see whether gltap_create failed");
    if (tap->process != gltap_process_id())
        return FAIL(GLTAP_ERR_STATE, "this tap belongs to the process before the fork; create a "
                                     "new context and a new tap in the child");
    if (entry == ENTER_OUTSIDE_CALLBACKS && gltap_is_in_callback(tap))
        return FAIL(GLTAP_ERR_STATE, "on_frame and on_log may call only retain, release, "
                                     "release_after, cancel, get_stats and close on their own tap");
    return GLTAP_OK;
}

gltap_status gltap_check_owned(const gltap *tap) {
    if (tap->disowned)
        return FAIL(GLTAP_ERR_STATE, "this tap was closed; only the frames that you still hold may "
                                     "be retained and released");
    return GLTAP_OK;
}

gltap_status gltap_check_ready(gltap *tap) {
    TRY(gltap_ring_check_open(&tap->ring));
    return gltap_driver_check_list(&tap->driver);
}

gltap_status gltap_check_context(gltap *tap) {
    enum presence presence = gltap_context_presence(&tap->driver);
    if (presence == CONTEXT_ELSEWHERE)
        return FAIL(GLTAP_ERR_CONTEXT, "the tap's context is not current on this thread; make it "
                                       "current, or create another tap for this context");
    if (presence == CONTEXT_GONE)
        return gltap_fail(tap, FAIL(GLTAP_ERR_CONTEXT,
                                    "the tap's context was lost or destroyed; destroy this "
                                    "tap, and create another on the new context"));
    /* A driver may report a reset only once in each context. If the worker can ask its own, we
     * leave that report for the application. */
    if (!tap->transport.second_context && gltap_driver_check_reset(&tap->driver) != GLTAP_OK)
        return gltap_fail(tap, GLTAP_ERR_CONTEXT);
    return GLTAP_OK;
}
