/* Where the frames end up, and where an encoder would be. */
#ifndef GLTAP_DEMO_CONSUMER_H
#define GLTAP_DEMO_CONSUMER_H

#include "tools/common/timings.h"
#include "tools/scene/pattern.h"

#include <stdatomic.h>

/* A frame's `tag`. Its `pts` is its number in the animation. */
typedef enum frame_purpose { FRAME_COUNTED, FRAME_HELD } frame_purpose;

/* Zeroed, it is ready. The render thread may read the atomics at any time, and the rest after a
 * gltap_flush. */
struct consumer {
    gltap *tap;
    pattern *expected; /* NULL: check nothing */

    _Atomic int64_t received; /* this and the timings cover FRAME_COUNTED only */
    timings call, latency, check;
    int64_t next_number;

    _Atomic int64_t wrong;
    int64_t first_wrong;
    pattern_fault first_fault;

    const gltap_frame *held; /* the FRAME_HELD one, which the render thread releases */
};

/* For gltap_config.on_frame, with a consumer as `user`. */
void consumer_take(const gltap_frame *frame, void *user);

#endif
