/* Pictures whose blocks are the hardest to code. free() their texels. */
#ifndef TEST_WORST_H
#define TEST_WORST_H

#include "pixels/texels.h"

enum worst_aim {
    WORST_LENGTH,   /* the most bits in a block */
    WORST_STUFFING, /* the most bytes, counting the 0 that follows each 0xff */
    /* The most bits by which the codes run ahead of 16 to a coefficient. That takes the longest
     * codes one after another. */
    WORST_LEAD,
};

enum { WORST_SEARCHES = 2 };

struct worst_blocks {
    uint8_t samples[2][WORST_SEARCHES][64]; /* for Y's tables, and for those of Cb and Cr */
    int score;                              /* the best, in bits */
};

struct worst_blocks worst_search(enum worst_aim aim, int quality);

/* Repeats the blocks in Y, in Cb and in Cr. In all of these pictures, a chroma sample is `step`
 * pixels a side. */
struct image worst_picture(const struct worst_blocks *blocks, int step);

/* Blocks of one AC coefficient: each of the 63, with both signs, in Y, Cb and Cr. */
struct image worst_runs(int step);

/* Flat blocks that swing between the ends of Y, of Cb and of Cr. */
struct image worst_swings(int step);

#endif
