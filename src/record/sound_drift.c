#include "record/sound_drift.h"

#include <math.h>

/* A smaller difference is not worth a break in the sound. */
#define TOLERANCE (20 * MILLISECOND)
/* A thread that was held up catches up within this time, and so makes no gap. */
#define LOOKAHEAD (300 * MILLISECOND)

/* Differences are averaged over one period, and worked off over several. A clock that is 100 ppm
 * off then settles 0.4 ms away. */
#define PERIOD SECOND
#define SETTLING (4 * SECOND)

/* The jump is the least that every block in the lookahead asks for. */
bool gltap_sound_find_jump(const struct sound_block *block, int rate, int64_t counted_ns,
                           int64_t now_ns, int64_t *jump_ns) {
    const int64_t sign = block->time_ns < counted_ns ? -1 : 1;
    const int64_t horizon_ns = block->time_ns + LOOKAHEAD;
    int64_t least_ns = NEVER, samples = 0;
    for (; block && least_ns > TOLERANCE; samples += block->count, block = block->next) {
        if (block->follows)
            continue;
        const int64_t off_ns = sign * (block->time_ns - counted_ns - samples_to_ns(samples, rate));
        least_ns = off_ns < least_ns ? off_ns : least_ns;
        if (block->time_ns >= horizon_ns)
            break;
    }
    *jump_ns = least_ns > TOLERANCE ? sign * least_ns : 0;
    return !*jump_ns || block || now_ns >= horizon_ns;
}

bool gltap_drift_note(struct drift *drift, int64_t carried_ns, int64_t counted_ns,
                      double *stretch) {
    if (!drift->count)
        drift->since_ns = counted_ns;
    /* This also keeps the change of pitch within half a percent. */
    const int64_t off_ns = carried_ns - counted_ns;
    drift->sum_ns += off_ns > TOLERANCE ? TOLERANCE : off_ns < -TOLERANCE ? -TOLERANCE : off_ns;
    drift->count++;
    if (counted_ns - drift->since_ns < PERIOD)
        return false;
    /* Large blocks make the period long, and a correction must not overshoot within the next. */
    const double settling_ns = fmax(SETTLING, 2 * (double)(counted_ns - drift->since_ns));
    *stretch = (double)drift->sum_ns / (double)drift->count / settling_ns;
    *drift = (struct drift){0};
    return true;
}
