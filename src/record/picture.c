#include "record/picture.h"

#include <string.h>

void gltap_loan_end(struct loan *loan) {
    const struct loan ending = *loan;
    *loan = (struct loan){0};
    if (ending.release)
        ending.release(ending.user);
}

struct picture gltap_picture_shape(gltap_format format, int width, int height) {
    static const struct {
        int plane_count, first_bytes, chroma_bytes, chroma_shift;
    } shapes[] = {
        [GLTAP_FORMAT_RGBA8] = {1, 4, 0, 0},   [GLTAP_FORMAT_BGRA8] = {1, 4, 0, 0},
        [GLTAP_FORMAT_RGB8] = {1, 3, 0, 0},    [GLTAP_FORMAT_BGR8] = {1, 3, 0, 0},
        [GLTAP_FORMAT_NV12] = {2, 1, 2, 1},    [GLTAP_FORMAT_I420] = {3, 1, 1, 1},
        [GLTAP_FORMAT_I444] = {3, 1, 1, 0},    [GLTAP_FORMAT_P010] = {2, 2, 4, 1},
        [GLTAP_FORMAT_RGBA16F] = {1, 8, 0, 0},
    };
    struct picture picture = {.plane_count = shapes[format].plane_count};
    for (int index = 0; index < picture.plane_count; index++) {
        const int shift = index ? shapes[format].chroma_shift : 0;
        const int bytes = index ? shapes[format].chroma_bytes : shapes[format].first_bytes;
        const size_t row_bytes = (size_t)((width + shift) >> shift) * (size_t)bytes;
        picture.planes[index] =
            (struct picture_plane){NULL, row_bytes, row_bytes, (height + shift) >> shift};
    }
    return picture;
}

void gltap_picture_copy(const struct picture *from, uint8_t *const *to, const int *strides) {
    for (int index = 0; index < from->plane_count; index++) {
        const struct picture_plane *plane = &from->planes[index];
        for (size_t row = 0; row < (size_t)plane->rows; row++)
            memcpy(to[index] + row * (size_t)strides[index], plane->data + row * plane->stride,
                   plane->row_bytes);
    }
}

static inline void shift_down(const struct picture_plane *plane, size_t first, size_t step,
                              uint8_t *to, int stride) {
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
    shift_down(&from->planes[0], 0, 2, to[0], strides[0]);
    shift_down(&from->planes[1], 0, 4, to[1], strides[1]);
    shift_down(&from->planes[1], 2, 4, to[2], strides[2]);
}
