/* Percentiles of any number of durations, in constant memory. */
#ifndef GLTAP_COMMON_TIMINGS_H
#define GLTAP_COMMON_TIMINGS_H

#include <stdint.h>

enum { TIMINGS_STEP_BITS = 8, TIMINGS_BUCKETS = (64 - TIMINGS_STEP_BITS) << TIMINGS_STEP_BITS };

/* Zeroed, it is empty. It takes 112 KiB, and serves one thread at a time. */
typedef struct timings {
    uint64_t count;
    int64_t best_ns, worst_ns;
    uint64_t buckets[TIMINGS_BUCKETS]; /* 256 to each power of two */
} timings;

/* A negative duration counts as 0. */
void timings_add(timings *all, int64_t duration_ns);

/* The smallest duration that `percent` of them do not exceed, within 0.2%; 0 and 100 give the best
 * and the worst exactly. 0 if there are none. */
int64_t timings_percentile(const timings *all, double percent);

#endif
