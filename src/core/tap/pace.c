#include "core/tap/pace.h"

/* About what a timed wait overshoots by. */
#define LEAD (100 * MICROSECOND)
/* How long past the due time to keep watching. */
#define GRACE (60 * MICROSECOND)
#define SHORTEST_NAP (40 * MICROSECOND)
/* A longer sleep is taken in parts, in case the stage has suddenly become much quicker. */
#define LONGEST_UNBROKEN (600 * MICROSECOND)
#define LONGEST_NAP (2 * MILLISECOND)

void gltap_pace_miss(struct pace *pace, int64_t elapsed_ns) {
    pace->missed_ns = elapsed_ns;
}

/* It ended at some time since the last look. */
void gltap_pace_record(struct pace *pace, int64_t elapsed_ns) {
    pace->durations[pace->next] = (pace->missed_ns + elapsed_ns) / 2;
    pace->next = (pace->next + 1) % PACE_HISTORY;
    pace->missed_ns = 0;
}

/* The second shortest: slow frames then delay no other, and one overslept look changes nothing. */
static int64_t expected_duration(const struct pace *pace) {
    int64_t shortest = NEVER;
    int64_t second = NEVER;
    for (int i = 0; i < PACE_HISTORY; i++) {
        int64_t duration = pace->durations[i];
        if (duration < second)
            second = duration < shortest ? shortest : duration;
        if (duration < shortest)
            shortest = duration;
    }
    return second;
}

int64_t gltap_pace_nap(const struct pace *pace, int64_t elapsed_ns, bool may_spin) {
    int64_t left = expected_duration(pace) - elapsed_ns;
    int64_t nap = 0;
    if (left > LEAD + LONGEST_UNBROKEN)
        nap = left / 2 < LEAD + 2 * elapsed_ns ? left / 2 : LEAD + 2 * elapsed_ns;
    else if (!may_spin)
        nap = left > SHORTEST_NAP ? left : SHORTEST_NAP + (left < 0 ? -left / 4 : 0);
    else if (left > LEAD)
        nap = left - LEAD;
    else if (left < -GRACE)
        nap = SHORTEST_NAP - left / 4;
    return nap < LONGEST_NAP ? nap : LONGEST_NAP;
}
