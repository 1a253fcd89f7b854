/* One frame on its way into a file. */
#ifndef GLTAP_RECORD_PICTURE_H
#define GLTAP_RECORD_PICTURE_H

#include <gltap/gltap.h>

/* How to give a frame's memory back to its owner. A zeroed one has nothing to give back. */
struct loan {
    void (*release)(void *user);
    void *user;
};

struct picture {
    /* Cropped to the file's size, so only its planes point to the pixels. A JPEG is in `data` and
     * `size`, and is also the one row of one plane. */
    gltap_frame frame;
    int64_t time_ns;  /* in the file */
    struct loan loan; /* without one, the pixels are valid only during the call */
    bool converted;   /* the writer made it from RGB */
};

void gltap_loan_end(struct loan *loan);

/* Only a JPEG has no planes. */
static inline bool format_is_jpeg(gltap_format format) {
    gltap_frame frame;
    return gltap_frame_layout(&(gltap_config){.format = format}, 1, 1, NULL, &frame) == GLTAP_OK &&
           !frame.plane_count;
}

/* Makes these bytes the JPEG of the picture. */
void gltap_picture_set_jpeg(struct picture *picture, const uint8_t *bytes, size_t size);

/* The planes of a frame of this format and size, with tight rows and no memory. */
static inline gltap_status tight_layout(gltap_format format, int width, int height,
                                        gltap_frame *frame) {
    return gltap_frame_layout(&(gltap_config){.format = format}, width, height, NULL, frame);
}

/* The formats that a file takes keep RGB in one plane, and YUV in several. */
static inline bool layout_is_yuv(const gltap_frame *frame) {
    return frame->plane_count > 1;
}

/* `to` and `strides` have an entry for each plane. */
void gltap_picture_copy(const struct picture *from, uint8_t *const *to, const int *strides);
/* From P010 to three planes with the ten bits at the bottom, as software encoders and Y4M want. */
void gltap_picture_unpack_p010(const struct picture *from, uint8_t *const *to, const int *strides);

#endif
