/* When to look at a transfer again. A driver's own wait spins for its whole length, and even naps
 * of 0.1 ms add that much latency. But a stage takes much the same time in every frame: so sleep
 * until just before it is due, watch closely for a moment, and then back off. */
#ifndef GLTAP_TAP_PACE_H
#define GLTAP_TAP_PACE_H

#include "platform/system.h"

enum { PACE_HISTORY = 8 };

/* Zeroed, it expects the stage to end at once. */
struct pace {
    int64_t durations[PACE_HISTORY];
    int next;
    int64_t missed_ns;
};

/* A look, this long into the stage, found that it had not ended; or that it had. */
void gltap_pace_miss(struct pace *pace, int64_t elapsed_ns);
void gltap_pace_record(struct pace *pace, int64_t elapsed_ns);
/* How long to sleep when the stage has gone on for `elapsed_ns`; with `may_spin`, 0 to look again
 * at once. */
int64_t gltap_pace_nap(const struct pace *pace, int64_t elapsed_ns, bool may_spin);

#endif
