/* The layout of a baseline JPEG file: its tables, its header, and the most room that it can take.
 * Clauses and tables are those of ITU-T T.81. */
#ifndef GLTAP_FRAME_JPEG_H
#define GLTAP_FRAME_JPEG_H

#include "core/frame/recipe.h"

enum {
    JPEG_DEFAULT_QUALITY = 90,
    JPEG_INTERVAL_BLOCKS = 96, /* in a restart interval of the shader's files: one to a thread */
    JPEG_HEADER_ROOM = 640,    /* for our header, or libjpeg's */
};

/* Y has one set of tables, and Cb and Cr share the other. */
enum jpeg_table { JPEG_LUMA, JPEG_CHROMA, JPEG_TABLE_COUNT };

struct huffman_code {
    uint16_t bits;
    uint8_t length; /* 0 for a symbol that has no code */
};

/* For each place in zigzag order, 8 * row + column of that coefficient. */
void gltap_jpeg_zigzag(uint8_t places[64]);
/* The divisors at this quality, in zigzag order. */
void gltap_jpeg_quantisers(enum jpeg_table table, int quality, uint8_t divisors[64]);
/* By symbol: the size of a DC value, or 16 * run + size of an AC one. */
void gltap_jpeg_codes(enum jpeg_table table, bool ac, struct huffman_code codes[256]);

/* Writes all that comes before the coded data, and returns its length. */
size_t gltap_jpeg_header(const struct recipe *recipe, uint8_t header[JPEG_HEADER_ROOM]);

size_t gltap_jpeg_interval_count(const struct recipe *recipe);
/* The most bytes that any picture makes of one interval, before stuffing. A multiple of 4. */
size_t gltap_jpeg_interval_limit(const struct recipe *recipe);
/* The most bytes that any picture makes of the whole file. */
uint64_t gltap_jpeg_size_limit(const struct recipe *recipe);

#endif
