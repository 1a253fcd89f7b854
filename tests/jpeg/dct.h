/* JFIF's colours and T.81's transform, in double precision. */
#ifndef TEST_DCT_H
#define TEST_DCT_H

#include "jfif.h"

/* What sample `place` of eight adds to the coefficient of this frequency. */
double dct_weight(int frequency, int place);

/* 8 * row + column of the coefficient at this index in zigzag order. */
int dct_zigzag(int index);

/* One of Y, Cb and Cr. */
struct dct_component {
    const struct jfif_picture *picture;
    int index;
    int step; /* a sample is the mean of a square of this many pixels a side */
    /* T.81 leaves it to the encoder what lies below the picture. libjpeg repeats the last row of
     * samples, and the shader the last row of pixels. */
    bool repeats_samples;
};

/* Less the 128 that T.81 takes off before the transform. */
double dct_sample(const struct dct_component *component, int x, int y);

/* The coefficients of the block in this column and row of blocks, row by row. */
void dct_block(const struct dct_component *component, int column, int row, double coefficients[64]);

#endif
