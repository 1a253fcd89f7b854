/* The public clock. Only libgltap has this file. */
#include "platform/system.h"

#include <time.h>

int64_t gltap_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}
