/* Compares the times that blocks of sound carry with the times that counting samples gives them.
 * The difference has three causes. Jitter is ignored. A gap or an overlap is followed by a jump.
 * The drift of a sound device's clock is followed by a slight change of speed. */
#ifndef GLTAP_RECORD_SOUND_DRIFT_H
#define GLTAP_RECORD_SOUND_DRIFT_H

#include "record/sound_queue.h"

/* Finds how far the sound must jump, if `block` would otherwise begin at `counted_ns`. Returns
 * false if only later blocks can tell, and they may still come. `now_ns` is NEVER at the end. */
bool gltap_sound_find_jump(const struct sound_block *block, int rate, int64_t counted_ns,
                           int64_t now_ns, int64_t *jump_ns);

/* Zero it to begin. */
struct drift {
    int64_t sum_ns, count; /* of the differences since `since_ns` */
    int64_t since_ns;
};

/* Notes a block's two times. Now and then it returns true, and sets the fraction by which to
 * lengthen the sound from then on. */
bool gltap_drift_note(struct drift *drift, int64_t carried_ns, int64_t counted_ns, double *stretch);

#endif
