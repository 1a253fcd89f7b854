#include "tools/common/timings.h"

#include <math.h>

enum { STEPS = 1 << TIMINGS_STEP_BITS };

static int bucket_of(int64_t duration_ns) {
    int shift = 0;
    while (duration_ns >> shift >= 2 * STEPS)
        shift++;
    return shift * STEPS + (int)(duration_ns >> shift);
}

static int64_t middle_of(int bucket) {
    int shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((int64_t)(bucket - shift * STEPS) << shift) + (INT64_C(1) << shift) / 2;
}

void timings_add(timings *all, int64_t duration_ns) {
    if (duration_ns < 0)
        duration_ns = 0;
    if (all->count == 0 || duration_ns < all->best_ns)
        all->best_ns = duration_ns;
    if (duration_ns > all->worst_ns)
        all->worst_ns = duration_ns;
    all->buckets[bucket_of(duration_ns)]++;
    all->count++;
}

int64_t timings_percentile(const timings *all, double percent) {
    double rank = ceil(percent * (double)all->count / 100);
    if (rank <= 1)
        return all->best_ns;
    if (rank >= (double)all->count)
        return all->worst_ns;
    int bucket = 0;
    for (uint64_t seen = all->buckets[0]; (double)seen < rank;)
        seen += all->buckets[++bucket];
    int64_t middle = middle_of(bucket);
    return middle < all->best_ns ? all->best_ns : middle > all->worst_ns ? all->worst_ns : middle;
}
