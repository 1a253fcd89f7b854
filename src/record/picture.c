#include "record/picture.h"

#include <string.h>

void gltap_loan_end(struct loan *loan) {
    const struct loan ending = *loan;
    *loan = (struct loan){0};
    if (ending.release)
        ending.release(ending.user);
}

void gltap_picture_set_jpeg(struct picture *picture, const uint8_t *bytes, size_t size) {
    picture->frame = (gltap_frame){
        .data = bytes,
        .size = size,
        .plane_count = 1,
        .planes = {{.data = bytes, .stride = size, .row_bytes = size, .rows = 1}},
    };
}

void gltap_picture_copy(const struct picture *from, uint8_t *const *to, const int *strides) {
    for (int index = 0; index < from->frame.plane_count; index++) {
        const gltap_plane *plane = &from->frame.planes[index];
        for (size_t row = 0; row < (size_t)plane->rows; row++)
            memcpy(to[index] + row * (size_t)strides[index], plane->data + row * plane->stride,
                   plane->row_bytes);
    }
}

static inline void shift_down(const gltap_plane *plane, size_t first, size_t step, uint8_t *to,
                              int stride) {
    const size_t count = plane->row_bytes / step;
    for (size_t row = 0; row < (size_t)plane->rows; row++) {
        const uint8_t *restrict in = plane->data + row * plane->stride + first;
        uint8_t *restrict out = to + row * (size_t)stride;
        for (size_t i = 0; i < count; i++) {
            uint16_t sample;
            memcpy(&sample, in + i * step, sizeof sample);
            sample >>= 6;
            memcpy(out + i * sizeof sample, &sample, sizeof sample);
        }
    }
}

void gltap_picture_unpack_p010(const struct picture *from, uint8_t *const *to, const int *strides) {
    shift_down(&from->frame.planes[0], 0, 2, to[0], strides[0]);
    shift_down(&from->frame.planes[1], 0, 4, to[1], strides[1]);
    shift_down(&from->frame.planes[1], 2, 4, to[2], strides[2]);
}
