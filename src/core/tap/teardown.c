/* Taking a tap apart. It lives until its owner, its held frames and the calls in progress have all
 * let go of it. */
#include "core/tap/tap.h"

#include <stdlib.h>

void gltap_free_unshared(gltap *tap) {
    gltap_reader_delete_unshared(&tap->driver.gl, &tap->snapshot.reader);
    gltap_objects_delete_unshared(&tap->driver);
    tap->left_context = true;
}

void gltap_stop(gltap *tap, bool current) {
    gltap_stop_threads(tap, !current);
    gltap_crew_stop(tap->reads.crew);
    tap->reads.crew = NULL;
    if (current) {
        gltap_free_unshared(tap);
        gltap_free_shared(tap);
    }
    tap->left_context = true;
}

void gltap_free_slots(gltap *tap, uint64_t kept) {
    for (int lane = 0; lane < LANE_COUNT; lane++)
        if (tap->reads.lanes[lane].transport.method)
            gltap_slot_free_memory(&tap->reads.lanes[lane].transport, &tap->reads.lanes[lane].slot);
    for (int index = 0; tap->transport.method && index <= tap->config.slot_count; index++)
        if (index == tap->config.slot_count || !(kept >> index & 1))
            gltap_slot_free_memory(&tap->transport, &tap->slots[index]);
}

static void free_tap(void *user) {
    gltap *tap = user;
    gltap_stop(tap, !tap->left_context && gltap_context_is_ours(&tap->driver));
    gltap_free_slots(tap, 0);
    gltap_transport_close(&tap->transport);
    gltap_compressor_close(tap->finisher.compressor);
    gltap_compressor_close(tap->reads.finisher.compressor);
    free(tap->probe.memory);
    gltap_corners_free_memory(&tap->window_watch.corners);
    gltap_driver_close(&tap->driver);
    gltap_condition_destroy(&tap->worker.started);
    gltap_mutex_destroy(&tap->worker.mutex);
    gltap_mutex_destroy(&tap->pump_mutex);
    gltap_mutex_destroy(&tap->pins.mutex);
    gltap_ring_destroy(&tap->ring);
    free(tap);
}

void gltap_let_go(gltap *tap) {
    if (--tap->references == 0)
        free_tap(tap);
}

/* If no thread can be had, here and below, leaking the tap is all that is safe. */
void gltap_let_go_elsewhere(gltap *tap) {
    if (--tap->references == 0)
        gltap_thread_spawn("gltap-free", free_tap, tap);
}

static void outlast_callbacks(void *tap) {
    gltap_silence(tap);
    gltap_let_go(tap);
}

void gltap_let_go_after_callbacks(gltap *tap) {
    gltap_thread_spawn("gltap-free", outlast_callbacks, tap);
}

gltap_status gltap_begin_call(gltap *tap) {
    TRY(gltap_enter(tap, ENTER_OUTSIDE_CALLBACKS));
    TRY(gltap_check_owned(tap));
    tap->references++;
    tap->calls++;
    gltap_status status = gltap_check_context(tap);
    return status == GLTAP_OK ? status : gltap_end_call(tap, status);
}

gltap_status gltap_end_call(gltap *tap, gltap_status status) {
    tap->calls--;
    gltap_let_go(tap);
    return status;
}
