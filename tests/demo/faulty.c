/* Stands between the demo and the library, and spoils frame 3 on its way to the demo. With $FAULT
 * set to "twice" it comes twice, with "lost" never, and if unset with one bit wrong. With "slow" it
 * spoils nothing, and every submit takes 50 ms longer. */
#include <gltap/gltap.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

gltap_status __real_gltap_create(const gltap_config *config, gltap **tap);
gltap_status __real_gltap_submit(gltap *tap, const gltap_source *source);

static void (*deliver)(const gltap_frame *frame, void *user);

static void deliver_with_wrong_bit(const gltap_frame *frame, void *user) {
    uint8_t *bytes = malloc(frame->size);
    if (!bytes)
        abort();
    memcpy(bytes, frame->data, frame->size);
    bytes[7 * frame->planes[0].stride + 5 * 4 + 2] ^= 1; /* row 7, column 5, blue */
    gltap_frame spoilt = *frame;
    spoilt.data = spoilt.planes[0].data = bytes;
    deliver(&spoilt, user);
    free(bytes);
}

static bool is_slow(void) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, "slow") == 0;
}

static void spoil(const gltap_frame *frame, void *user) {
    const char *fault = getenv("FAULT");
    if (frame->pts != 3 || is_slow()) {
        deliver(frame, user);
    } else if (!fault) {
        deliver_with_wrong_bit(frame, user);
    } else if (strcmp(fault, "twice") == 0) {
        deliver(frame, user);
        deliver(frame, user);
    }
}

/* Visible, since the linker wraps the shared recording library's reference too. */
GLTAP_API gltap_status __wrap_gltap_create(const gltap_config *config, gltap **tap) {
    gltap_config changed = *config;
    deliver = config->on_frame;
    changed.on_frame = spoil;
    return __real_gltap_create(&changed, tap);
}

GLTAP_API gltap_status __wrap_gltap_submit(gltap *tap, const gltap_source *source) {
    if (is_slow())
        nanosleep(&(struct timespec){0, 50000000}, NULL);
    return __real_gltap_submit(tap, source);
}
