#include "worst.h"

#include "dct.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

/* A picture has a band for each component, which is so many blocks wide and high. The band's blocks
 * fill whole restart intervals. */
enum { COLUMNS = 32, ROWS = 4, SEARCH_STEPS = 20000 };

/* Y runs from black to white, Cb from yellow to blue, and Cr from cyan to red. */
static void paint_block(const struct image *image, int component, int step, int block,
                        const uint8_t samples[64]) {
    static const bool falls[3][3] = {{0, 0, 0}, {1, 1, 0}, {0, 1, 1}};
    int side = 8 * step;
    int left = block % COLUMNS * side;
    int top = (component * ROWS + block / COLUMNS) * side;
    int scale = component ? step : 1;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int channel = 0; channel < 3; channel++)
                image_texel(image, left + x, top + y, 0)[channel] =
                    samples[y / scale % 8 * 8 + x / scale % 8] ^ (falls[component][channel] * 255);
}

static struct image blank_picture(int step) {
    return image_create(GL_RGBA8, COLUMNS * 8 * step, 3 * ROWS * 8 * step, 1);
}

/* What a sample adds to the coefficient at this index in zigzag order. */
static double basis(int index, int sample) {
    return dct_weight(dct_zigzag(index) / 8, sample / 8) *
           dct_weight(dct_zigzag(index) % 8, sample % 8);
}

/* ---- Scoring a block ---- */

struct coder {
    enum worst_aim aim;
    double gains[64][64]; /* by sample and zigzag index, in quantising steps */
    unsigned codes[256];
    int lengths[256];
};

static void coder_fill(struct coder *coder, int table, int quality) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    for (int sample = 0; sample < 64; sample++)
        for (int index = 0; index < 64; index++)
            coder->gains[sample][index] =
                basis(index, sample) / jpeg.quant_tbl_ptrs[table]->quantval[dct_zigzag(index)];
    const JHUFF_TBL *huffman = jpeg.ac_huff_tbl_ptrs[table];
    const UINT8 *symbol = huffman->huffval;
    for (unsigned length = 1, code = 0; length <= 16; length++, code <<= 1)
        for (int left = huffman->bits[length]; left; left--, symbol++) {
            coder->codes[*symbol] = code++;
            coder->lengths[*symbol] = (int)length;
        }
    jpeg_destroy_compress(&jpeg);
}

struct stream {
    uint64_t recent;
    int bits;
    int full_bytes; /* the places where eight 1 bits begin; one in eight is a byte's start */
};

static void put(struct stream *stream, unsigned bits, int count) {
    uint64_t ones = stream->recent = stream->recent << count | bits;
    for (int span = 1; span < 8; span *= 2)
        ones &= ones >> span;
    stream->bits += count;
    stream->full_bytes += __builtin_popcountll(ones & ((1U << count) - 1));
}

static int score_block(const struct coder *coder, const double coefficients[64]) {
    struct stream stream = {0};
    int lead = 0;
    for (int index = 1, run = 0; index < 64; index++, run++) {
        int magnitude = (int)(fabs(coefficients[index]) + 0.5);
        if (!magnitude)
            continue;
        int size = 32 - __builtin_clz(magnitude);
        for (; run > 15; run -= 16)
            put(&stream, coder->codes[0xf0], coder->lengths[0xf0]);
        put(&stream, coder->codes[16 * run + size], coder->lengths[16 * run + size]);
        put(&stream, coefficients[index] > 0 ? magnitude : (1 << size) - 1 - magnitude, size);
        lead = stream.bits - 16 * index > lead ? stream.bits - 16 * index : lead;
        run = -1;
    }
    if (coder->aim == WORST_LEAD)
        return lead;
    return stream.bits + (coder->aim == WORST_STUFFING ? stream.full_bytes : 0);
}

/* ---- Searching ---- */

struct block {
    uint8_t samples[64];
    double coefficients[64]; /* in zigzag order */
    int score;
};

static void set_sample(const struct coder *coder, struct block *block, int sample, int value) {
    for (int index = 0; index < 64; index++)
        block->coefficients[index] +=
            (value - block->samples[sample]) * coder->gains[sample][index];
    block->samples[sample] = (uint8_t)value;
}

/* The longest lead comes from large coefficients first, so its search starts from the best of many
 * mixtures of the first few, pushed to black and white. */
static struct block first_block(const struct coder *coder, struct test_random *random) {
    struct block best = {.score = -1};
    for (int attempt = 0; attempt < SEARCH_STEPS / 40; attempt++) {
        struct block block = {0};
        uint64_t signs = test_random_next(random);
        int count = coder->aim == WORST_LEAD ? test_random_between(random, 8, 14) : 63;
        for (int sample = 0; sample < 64; sample++) {
            double sum = 0;
            for (int index = 1; index <= count; index++)
                sum += coder->gains[sample][index] * (signs >> index & 1 ? 1 : -1);
            set_sample(coder, &block, sample, sum > 0 ? 255 : 0);
        }
        block.score = score_block(coder, block.coefficients);
        best = block.score > best.score ? block : best;
    }
    return best;
}

/* Changes one sample at a time. Early on it takes a small loss too, to get off a local peak. */
static struct block search(const struct coder *coder, struct test_random *random) {
    struct block block = first_block(coder, random);
    struct block best = block;
    for (int left = SEARCH_STEPS; left; left--) {
        struct block next = block;
        int value = test_random_between(random, -255, 510);
        set_sample(coder, &next, test_random_between(random, 0, 63),
                   (int)fmin(fmax(value, 0), 255));
        next.score = score_block(coder, next.coefficients);
        if (next.score >= block.score - 3 * left / SEARCH_STEPS)
            block = next;
        best = block.score > best.score ? block : best;
    }
    return best;
}

struct worst_blocks worst_search(enum worst_aim aim, int quality) {
    struct coder coder = {.aim = aim};
    struct test_random random = {1};
    struct worst_blocks found = {0};
    for (int table = 0; table < 2; table++) {
        coder_fill(&coder, table, quality);
        for (int turn = 0; turn < WORST_SEARCHES; turn++) {
            struct block block = search(&coder, &random);
            memcpy(found.samples[table][turn], block.samples, sizeof block.samples);
            found.score = block.score > found.score ? block.score : found.score;
        }
    }
    return found;
}

struct image worst_picture(const struct worst_blocks *blocks, int step) {
    struct image image = blank_picture(step);
    for (int component = 0; component < 3; component++)
        for (int block = 0; block < COLUMNS * ROWS; block++)
            paint_block(&image, component, step, block,
                        blocks->samples[component > 0][block % WORST_SEARCHES]);
    return image;
}

/* ---- Blocks that need no search ---- */

struct image worst_runs(int step) {
    struct image image = blank_picture(step);
    uint8_t samples[64];
    for (int block = 0; block < COLUMNS * ROWS; block++) {
        for (int sample = 0; sample < 64; sample++)
            samples[sample] = (uint8_t)(128 + (block % 2 ? 500 : -500) * basis(block / 2, sample));
        for (int component = 0; component < 3; component++)
            paint_block(&image, component, step, block, samples);
    }
    return image;
}

struct image worst_swings(int step) {
    struct image image = blank_picture(step);
    uint8_t samples[64];
    for (int block = 0; block < 3 * COLUMNS * ROWS; block++) {
        memset(samples, block % 2 * 255, sizeof samples);
        paint_block(&image, block % 3, step, block / 3, samples);
    }
    return image;
}
