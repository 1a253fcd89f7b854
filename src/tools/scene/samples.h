/* The samples that a colour should have in each format. The arithmetic shares nothing with the
 * library, so that it can check the library. YUV is BT.709 in limited range. A colour is red, green
 * and blue, each from 0 to 1. */
#ifndef GLTAP_SCENE_SAMPLES_H
#define GLTAP_SCENE_SAMPLES_H

#include <gltap/gltap.h>

enum { SAMPLES_MAX_BYTES = 16, SAMPLES_MAX_FORMATS = 16 };

typedef struct sample_plane {
    const char *channels; /* in order: R, G, B, A, Y, U (Cb) or V (Cr) */
    int step;             /* how many pixels, across and down, share one of its columns and rows */
    size_t column_bytes;
} sample_plane;

typedef struct sample_layout {
    int plane_count;
    sample_plane planes[3];
    size_t sample_bytes;
    bool floating;
} sample_layout;

/* Whether the format holds colours, so that the other calls here can handle it. */
bool samples_are_colour(gltap_format format);

sample_layout samples_layout(gltap_format colour_format);

/* Writes one column of a plane. */
void samples_encode(const sample_layout *layout, int plane, const double colour[3], uint8_t *out);

/* The code or float that one sample holds. */
double samples_value(const sample_layout *layout, const uint8_t *sample);

/* Whether `size` bytes of samples are the same or, in YUV, within one code. */
bool samples_agree(const sample_layout *layout, const uint8_t *got, const uint8_t *wanted,
                   size_t size);

/* Writes one row of a frame as 8-bit red, green and blue. */
void samples_decode_row(const sample_layout *layout, const gltap_frame *frame, int row,
                        uint8_t *rgb);

#endif
