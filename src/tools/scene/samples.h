/* How each colour format stores a colour, worked out apart from the library so that it can check
 * the library. YUV is BT.709 in limited range. Colours are red, green and blue from 0 to 1. */
#ifndef GLTAP_SCENE_SAMPLES_H
#define GLTAP_SCENE_SAMPLES_H

#include <gltap/gltap.h>

enum { SAMPLES_MAX_BYTES = 16 };

typedef struct sample_layout {
    const char *planes[3]; /* each plane's channels in order: R, G, B, A, Y, U (Cb) or V (Cr) */
    size_t sample_bytes;
    bool floating, halved_chroma;
} sample_layout;

const sample_layout *samples_layout(gltap_format colour_format);

int samples_planes(const sample_layout *layout);

/* How many pixels, across and down, share one column and row of a plane. */
int samples_step(const sample_layout *layout, int plane);

/* The bytes in one column of a plane's row. */
size_t samples_bytes(const sample_layout *layout, int plane);

/* Writes one column of a plane. */
void samples_encode(const sample_layout *layout, int plane, const double colour[3], uint8_t *out);

/* The code or float that one sample holds. */
double samples_value(const sample_layout *layout, const uint8_t *sample);

/* Whether `size` bytes of samples are the same or, in YUV, within one code. */
bool samples_agree(const sample_layout *layout, const uint8_t *got, const uint8_t *wanted,
                   size_t size);

/* Writes one row of a frame as 8-bit red, green and blue. */
void samples_decode_row(const gltap_frame *frame, int row, uint8_t *rgb);

#endif
