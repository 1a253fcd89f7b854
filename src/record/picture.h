/* One frame on its way into a file. */
#ifndef GLTAP_RECORD_PICTURE_H
#define GLTAP_RECORD_PICTURE_H

#include <gltap/gltap.h>

enum { MAX_PLANES = 3 };

/* The promise to give a frame's memory back. Zeroed, there is nothing to give. */
struct loan {
    void (*release)(void *user);
    void *user;
};

/* Cut to the file's size. */
struct picture {
    int plane_count;
    struct picture_plane {
        const uint8_t *data;
        size_t stride, row_bytes;
        int rows;
    } planes[MAX_PLANES];
    int64_t time_ns;  /* from the first frame; not set on a fixed step */
    struct loan loan; /* with none, the pixels are good only during the call */
};

void gltap_loan_end(struct loan *loan);

/* The planes of such a picture, with tight rows and no memory. */
struct picture gltap_picture_shape(gltap_format format, int width, int height);

/* `to` and `strides` have an entry for each plane. */
void gltap_picture_copy(const struct picture *from, uint8_t *const *to, const int *strides);
/* From P010 to three planes with the ten bits at the bottom, as software encoders and Y4M want. */
void gltap_picture_unpack_p010(const struct picture *from, uint8_t *const *to, const int *strides);

#endif
