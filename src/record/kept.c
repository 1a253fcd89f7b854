#include "record/kept.h"

#include "platform/error.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANES = sizeof((gltap_frame){0}.planes) / sizeof(gltap_plane) };

static gltap_status copy_planes(struct kept *kept, struct sink *sink, const struct picture *picture,
                                bool unpack) {
    /* Unpacked P010 has the planes of I420, with two bytes to a sample. */
    const gltap_format format = unpack ? GLTAP_FORMAT_I420 : sink->wants.format;
    const size_t widening = unpack ? 2 : 1;
    gltap_frame *copy = &kept->picture.frame;
    TRY(tight_layout(format, sink->stats.width, sink->stats.height, copy));
    if (!kept->spare)
        kept->spare = malloc(copy->size * widening);
    if (!kept->spare)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a frame");
    uint8_t *planes[MOST_PLANES], *next = kept->spare;
    int strides[MOST_PLANES];
    for (int index = 0; index < copy->plane_count; index++) {
        gltap_plane *plane = &copy->planes[index];
        plane->stride = plane->row_bytes *= widening;
        plane->data = planes[index] = next;
        strides[index] = (int)plane->stride;
        next += plane->stride * (size_t)plane->rows;
    }
    (unpack ? gltap_picture_unpack_p010 : gltap_picture_copy)(picture, planes, strides);
    sink->stats.copied++;
    return GLTAP_OK;
}

static gltap_status copy_jpeg(struct kept *kept, struct sink *sink, const gltap_frame *frame) {
    uint8_t *copy = realloc(kept->spare, frame->size);
    if (!copy)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a frame");
    kept->spare = memcpy(copy, frame->data, frame->size);
    gltap_picture_set_jpeg(&kept->picture, copy, frame->size);
    sink->stats.copied++;
    return GLTAP_OK;
}

gltap_status gltap_kept_take(struct kept *kept, struct sink *sink, struct picture *picture) {
    gltap_loan_end(&kept->picture.loan);
    if (!sink->wants.frames_held || !picture->loan.release)
        return format_is_jpeg(sink->wants.format) ? copy_jpeg(kept, sink, &picture->frame)
                                                  : copy_planes(kept, sink, picture, false);
    kept->picture = *picture;
    picture->loan = (struct loan){0};
    return GLTAP_OK;
}

gltap_status gltap_kept_unpack(struct kept *kept, struct sink *sink,
                               const struct picture *picture) {
    return copy_planes(kept, sink, picture, true);
}

void gltap_kept_free(struct kept *kept) {
    gltap_loan_end(&kept->picture.loan);
    free(kept->spare);
}
