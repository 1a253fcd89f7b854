/* A tap from create to destroy. */
#include "core/tap/tap.h"

#include <stdio.h>
#include <stdlib.h>

/* `current`: the tap's own context is. Otherwise the worker frees what contexts share, and the rest
 * goes with the application's context. */
static void free_tap(gltap *tap, bool current) {
    gltap_stop_threads(tap, !current);
    if (current) {
        gltap_driver_delete_unshared(&tap->driver);
        gltap_free_shared(tap);
    }
    const struct method *method = tap->link.method;
    for (int slot = 0; method && slot < tap->config.slot_count; slot++)
        gltap_job_free_memory(&tap->link, &tap->jobs[slot]);
    if (method && method->close)
        method->close(&tap->link);
    gltap_driver_close(&tap->driver);
    gltap_condition_destroy(&tap->worker.started);
    gltap_mutex_destroy(&tap->worker.mutex);
    gltap_ring_destroy(&tap->ring);
    free(tap);
}

static gltap_status open_tap(gltap *tap, const struct settings *settings) {
    tap->config = settings->config;
    tap->process = gltap_process_id();
    /* So that memory left by an earlier tap cannot hold one of this tap's stamps. */
    tap->serial = (uint32_t)gltap_now_ns();
    gltap_ring_init(&tap->ring, &tap->config);
    gltap_mutex_init(&tap->worker.mutex);
    gltap_condition_init(&tap->worker.started);

    gltap_status status = gltap_driver_open(&tap->driver, tap->config.get_proc);
    if (status == GLTAP_OK)
        status = gltap_choose_method(tap, settings);
    if (status == GLTAP_OK && !tap->config.no_thread)
        status = gltap_start_threads(tap);
    return status;
}

gltap_status gltap_create(const gltap_config *config, gltap **tap) {
    if (!tap)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_create needs a pointer to put the tap in");
    *tap = NULL;
    struct settings settings;
    gltap_status status = gltap_read_settings(config, &settings);
    if (status != GLTAP_OK)
        return status;
    gltap *made = calloc(1, sizeof *made + (size_t)settings.config.slot_count * sizeof(struct job));
    if (!made)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");

    /* A method that AUTO passes over is no failure of the caller's. */
    char last_error[ERROR_SIZE];
    snprintf(last_error, sizeof last_error, "%s", gltap_last_error());
    status = open_tap(made, &settings);
    if (status != GLTAP_OK) {
        free_tap(made, made->driver.marker != 0);
        return status;
    }
    gltap_set_error("%s", last_error);
    char choice[ERROR_SIZE + 32];
    snprintf(choice, sizeof choice, "the method is %s. %s",
             gltap_method_name(made->link.method->id), made->reason);
    gltap_log(made, GLTAP_LOG_INFO, choice);
    *tap = made;
    return GLTAP_OK;
}

gltap_status gltap_poll(gltap *tap) {
    gltap_status status = gltap_enter_context(tap);
    if (status != GLTAP_OK)
        return status;
    if (!tap->threaded)
        gltap_pump_inline(tap);
    return gltap_ring_check_fatal(&tap->ring);
}

static gltap_status flush(gltap *tap) {
    struct ring_pump pump;
    return gltap_ring_flush(&tap->ring, pump_unless_threaded(tap, &pump));
}

gltap_status gltap_flush(gltap *tap) {
    gltap_status status = gltap_enter_context(tap);
    return status == GLTAP_OK ? flush(tap) : status;
}

gltap_status gltap_finish(gltap *tap) {
    gltap_status status = gltap_enter_context(tap);
    if (status != GLTAP_OK)
        return status;
    status = flush(tap);
    gltap_ring_finish(&tap->ring);
    return status;
}

gltap_status gltap_destroy(gltap *tap) {
    if (!tap)
        return GLTAP_OK;
    gltap_status status = gltap_enter(tap, ENTER_OUTSIDE_CALLBACKS);
    if (status == GLTAP_OK)
        status = gltap_ring_check_idle(&tap->ring, false);
    if (status != GLTAP_OK)
        return status;

    bool current = gltap_driver_owns_current(&tap->driver);
    if (current || tap->threaded)
        flush(tap);
    gltap_ring_finish(&tap->ring);
    gltap_ring_cancel(&tap->ring);
    status = gltap_ring_check_idle(&tap->ring, true);
    if (status == GLTAP_OK)
        free_tap(tap, current);
    return status;
}
