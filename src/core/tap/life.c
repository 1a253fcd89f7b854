/* A tap from create to destroy. */
#include "core/tap/tap.h"

#include <stdio.h>
#include <stdlib.h>

/* If the tap's context is not `current`, the worker frees what contexts share. The rest then goes
 * when the application destroys its context. */
static void free_tap(gltap *tap, bool current) {
    gltap_stop_threads(tap, !current);
    if (current) {
        gltap_reader_delete_unshared(&tap->driver.gl, &tap->snapshot.reader);
        gltap_objects_delete_unshared(&tap->driver);
        gltap_free_shared(tap);
    }
    for (int index = 0; tap->transport.method && index <= tap->config.slot_count; index++)
        gltap_slot_free_memory(&tap->transport, &tap->slots[index]);
    gltap_transport_close(&tap->transport);
    gltap_compressor_close(tap->compressor);
    free(tap->probe.memory);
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

    TRY(gltap_driver_open(&tap->driver, tap->config.get_proc));
    TRY(gltap_objects_create(&tap->driver));
    TRY(gltap_choose_method(tap, settings));
    return tap->config.no_thread ? GLTAP_OK : gltap_start_threads(tap);
}

gltap_status gltap_create(const gltap_config *config, gltap **tap) {
    if (!tap)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_create needs a pointer to put the tap in");
    *tap = NULL;
    struct settings settings;
    TRY(gltap_read_settings(config, &settings));
    gltap *made =
        calloc(1, sizeof *made + ((size_t)settings.config.slot_count + 1) * sizeof(struct slot));
    if (!made)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");

    /* A method that AUTO passes over sets the last error, so success puts the old one back. */
    char last_error[ERROR_SIZE];
    snprintf(last_error, sizeof last_error, "%s", gltap_last_error());
    gltap_status status = open_tap(made, &settings);
    if (status != GLTAP_OK) {
        free_tap(made, made->driver.marker != 0);
        return status;
    }
    gltap_set_error("%s", last_error);
    char choice[ERROR_SIZE + 32];
    snprintf(choice, sizeof choice, "the method is %s. %s", gltap_method_name(made->method),
             made->reason);
    gltap_log(made, GLTAP_LOG_INFO, choice);
    *tap = made;
    return GLTAP_OK;
}

gltap_status gltap_poll(gltap *tap) {
    TRY(gltap_enter_context(tap));
    if (!tap->threaded)
        gltap_pump_inline(tap);
    return gltap_ring_check_fatal(&tap->ring);
}

static gltap_status flush(gltap *tap) {
    struct ring_pump pump;
    return gltap_ring_flush(&tap->ring, pump_unless_threaded(tap, &pump));
}

gltap_status gltap_flush(gltap *tap) {
    TRY(gltap_enter_context(tap));
    return flush(tap);
}

gltap_status gltap_finish(gltap *tap) {
    TRY(gltap_enter_context(tap));
    gltap_status status = flush(tap);
    gltap_ring_finish(&tap->ring);
    return status;
}

gltap_status gltap_destroy(gltap *tap) {
    if (!tap)
        return GLTAP_OK;
    TRY(gltap_enter(tap, ENTER_OUTSIDE_CALLBACKS));
    TRY(gltap_ring_check_idle(&tap->ring, false));

    bool current = gltap_context_is_ours(&tap->driver);
    if (current || tap->threaded)
        flush(tap);
    gltap_ring_finish(&tap->ring);
    gltap_ring_cancel(&tap->ring);
    TRY(gltap_ring_check_idle(&tap->ring, true));
    free_tap(tap, current);
    return GLTAP_OK;
}
