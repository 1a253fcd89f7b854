/* The syntax is that of section 7.3 of ITU-T H.264. */
#include "stand_in.h"

#include <string.h>

enum { SLICE = 1, IDR_SLICE = 5, SPS = 7, PPS = 8, MAIN_PROFILE = 77, I_SLICE = 7, I_PCM = 25 };

struct bits {
    uint8_t *next;
    unsigned byte, count, zeros;
};

static void put(struct bits *bits, int count, unsigned value) {
    while (count-- > 0) {
        bits->byte = bits->byte << 1 | (value >> count & 1);
        if (++bits->count < 8)
            continue;
        if (bits->zeros == 2 && bits->byte <= 3) { /* that would look like a start code */
            *bits->next++ = 3;
            bits->zeros = 0;
        }
        *bits->next++ = (uint8_t)bits->byte;
        bits->zeros = bits->byte ? 0 : bits->zeros + 1;
        bits->byte = bits->count = 0;
    }
}

static void put_golomb(struct bits *bits, unsigned value) {
    int length = 0;
    while ((value + 1) >> (length + 1))
        length++;
    put(bits, length, 0);
    put(bits, length + 1, value + 1);
}

static void align(struct bits *bits) {
    put(bits, (int)(8 - bits->count) % 8, 0);
}

static struct bits begin_unit(uint8_t *to, int type, bool reference) {
    memcpy(to, (uint8_t[]){0, 0, 0, 1, (uint8_t)(reference << 5 | type)}, 5);
    return (struct bits){.next = to + 5};
}

static uint8_t *end_unit(struct bits *bits) {
    put(bits, 1, 1);
    align(bits);
    return bits->next;
}

static uint8_t *write_sequence(uint8_t *to, int width, int height, bool reorders) {
    struct bits bits = begin_unit(to, SPS, true);
    put(&bits, 24, MAIN_PROFILE << 16 | 51);
    put_golomb(&bits, 0);  /* its number */
    put_golomb(&bits, 12); /* frame_num has 16 bits */
    put_golomb(&bits, 0);  /* each slice states its order, */
    put_golomb(&bits, 12); /* in 16 bits */
    put_golomb(&bits, 1);  /* reference frames */
    put(&bits, 1, 0);      /* no gaps in frame_num */
    put_golomb(&bits, (width - 1) / 16);
    put_golomb(&bits, (height - 1) / 16);
    put(&bits, 3, 7); /* frames only, direct 8x8, cropped */
    put_golomb(&bits, 0);
    put_golomb(&bits, (-width & 15) / 2);
    put_golomb(&bits, 0);
    put_golomb(&bits, (-height & 15) / 2);
    put(&bits, 11, 0x403); /* a VUI that has only the bitstream's restrictions */
    const unsigned restrictions[] = {0, 0, 9, 9, reorders, 2};
    for (size_t i = 0; i < sizeof restrictions / sizeof *restrictions; i++)
        put_golomb(&bits, restrictions[i]);
    return end_unit(&bits);
}

uint8_t *pcm_write_headers(uint8_t *to, int width, int height, bool reorders) {
    struct bits bits = begin_unit(write_sequence(to, width, height, reorders), PPS, true);
    put(&bits, 16, 0xce38); /* every field is 0 */
    return end_unit(&bits);
}

/* Samples past the edge are cropped away, so any will do. */
static void put_block(struct bits *bits, const struct pcm_picture *picture, int left, int top,
                      int plane) {
    const int step = plane ? 2 : 1;
    const uint8_t *start =
        picture->nv12 + (plane ? picture->pitch * picture->height + plane - 1 : 0);
    for (int y = top; y < top + 16; y += step)
        for (int x = left; x < left + 16; x += step) {
            const bool inside = x < picture->width && y < picture->height;
            put(bits, 8, inside ? start[y / step * picture->pitch + x] : 128);
        }
}

uint8_t *pcm_write_picture(uint8_t *to, const struct pcm_picture *picture) {
    const bool key = picture->order == 0;
    struct bits bits = begin_unit(to, key ? IDR_SLICE : SLICE, !picture->b_frame);
    put_golomb(&bits, 0); /* its first macroblock */
    put_golomb(&bits, I_SLICE);
    put_golomb(&bits, 0); /* its PPS */
    put(&bits, 16, picture->references);
    if (key)
        put_golomb(&bits, 0);
    put(&bits, 16, 2 * picture->order);
    if (!picture->b_frame)
        put(&bits, key ? 2 : 1, 0); /* references are marked in the usual way */
    put_golomb(&bits, 0);           /* no change of quantiser */
    for (int top = 0; top < picture->height; top += 16)
        for (int left = 0; left < picture->width; left += 16) {
            put_golomb(&bits, I_PCM);
            align(&bits);
            for (int plane = 0; plane < 3; plane++)
                put_block(&bits, picture, left, top, plane);
        }
    return end_unit(&bits);
}
