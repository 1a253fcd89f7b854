/* A writer, fed with frames that the test's own arithmetic makes. Each frame's memory is spoilt and
 * freed on release, and every write checks that the writer holds no more than it said. */
#ifndef TEST_RECORD_CLIP_H
#define TEST_RECORD_CLIP_H

#include "judge.h"

#include <stdatomic.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Red, green, blue and alpha, from 0 to 255. */
typedef void painter(int number, int x, int y, double rgba[4]);

/* judge_colour; and random bytes, opaque or not. */
painter clip_flat, clip_noise, clip_noise_with_alpha;

struct clip {
    gltap_writer *writer;
    gltap_config wanted;
    int frames_held;
    atomic_int out;
    painter *paint;           /* clip_flat, until it is changed */
    bool keeps_pixels;        /* write with no `release` */
    int misalign;             /* bytes to add to each stride */
    gltap_record_stats stats; /* after close */
};

/* Overwrites. */
void clip_open(struct clip *clip, const char *path, gltap_record_config config, int width,
               int height);
/* `time_ns` goes into both submit_ns and pts. */
gltap_status clip_write(struct clip *clip, int number, int64_t time_ns);
gltap_status clip_close(struct clip *clip);

/* Writes frames 0 to count - 1 at 60 a second, and closes. */
void clip_fill(struct clip *clip, int count);

static inline int64_t sixtieths(int64_t count) {
    return count * 1000000000 / 60;
}

#endif
