#include "tap/pace.h"

/* About what a timed wait overshoots by. Waking this early also lets the estimate come down. */
#define LEAD (100 * MICROSECOND)
/* How long past the due time to keep watching. */
#define GRACE (60 * MICROSECOND)
#define SHORTEST_NAP (40 * MICROSECOND)
/* Bounds the delay when a stage suddenly becomes much quicker. */
#define LONGEST_NAP (2 * MILLISECOND)

void gltap_pace_record(struct pace *pace, int64_t duration_ns) {
    pace->durations[pace->next] = duration_ns;
    pace->next = (pace->next + 1) % PACE_HISTORY;
}

int64_t gltap_pace_nap(const struct pace *pace, int64_t elapsed_ns) {
    /* The shortest, so that one slow frame delays no other. */
    int64_t due = pace->durations[0];
    for (int i = 1; i < PACE_HISTORY; i++)
        due = pace->durations[i] < due ? pace->durations[i] : due;

    int64_t nap = 0;
    if (elapsed_ns < due - LEAD)
        nap = due - LEAD - elapsed_ns;
    else if (elapsed_ns > due + GRACE)
        nap = SHORTEST_NAP + (elapsed_ns - due) / 4;
    return nap < LONGEST_NAP ? nap : LONGEST_NAP;
}
