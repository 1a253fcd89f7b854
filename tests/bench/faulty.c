/* Stands between the bench and the library, and spoils pbo-copy's frames as $FAULT says:
 *   top, bottom  one bit of that row is wrong in the third frame, during the warm-up
 *   timed        likewise in the bottom row of every frame after the warm-up
 *   lost         the third frame never comes
 *   stalled      no frame comes unless the bench waits long for it
 *   slow         each submit takes 50 ms longer */
#include "tools/commands.h"

#include <gltap/gltap.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

gltap_status __real_gltap_submit(gltap *tap, const gltap_source *source);
gltap_status __real_gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame);

static bool is_fault(gltap *tap, const char *name) {
    gltap_stats stats;
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0 && gltap_get_stats(tap, &stats) == GLTAP_OK &&
           stats.method == GLTAP_METHOD_PBO_COPY;
}

gltap_status __wrap_gltap_submit(gltap *tap, const gltap_source *source) {
    if (is_fault(tap, "slow"))
        nanosleep(&(struct timespec){0, 50000000}, NULL);
    return __real_gltap_submit(tap, source);
}

gltap_status __wrap_gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame) {
    if (timeout_ns < 1000000000 && is_fault(tap, "stalled"))
        return GLTAP_AGAIN;
    const gltap_status status = __real_gltap_acquire(tap, timeout_ns, frame);
    if (status != GLTAP_OK)
        return status;
    const uint64_t index = (*frame)->index;
    const gltap_plane *plane = &(*frame)->planes[0];
    uint8_t *bytes = (uint8_t *)plane->data; /* pbo-copy's frames are plain memory */
    if (index == 2 && is_fault(tap, "top"))
        bytes[5 * 4 + 2] ^= 1;
    if ((index == 2 && is_fault(tap, "bottom")) || (index > 8 && is_fault(tap, "timed")))
        bytes[(size_t)(plane->rows - 1) * plane->stride] ^= 1;
    if (index == 2 && is_fault(tap, "lost")) {
        gltap_release(tap, *frame);
        return __real_gltap_acquire(tap, timeout_ns, frame);
    }
    return status;
}

/* The first argument is "bench", as for gltap. */
int main(int argc, char **argv) {
    return bench_main(argc - 1, argv + 1);
}
