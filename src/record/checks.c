#include "record/checks.h"

#include "platform/error.h"
#include "record/picture.h"
#include "record/settings.h"
#include "record/timeline.h"

#include <inttypes.h>
#include <limits.h>

static gltap_status check_kind(const gltap_frame *frame, gltap_format wanted) {
    if (frame->format != wanted)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the frame is %s, but this file takes %s; see gltap_writer_configure",
                    gltap_format_name(frame->format), gltap_format_name(wanted));
    if (frame->bottom_up || frame->memory != GLTAP_MEMORY_HOST)
        return FAIL(GLTAP_ERR_ARGUMENT, "a file takes frames in host memory, top row first; see "
                                        "gltap_writer_configure");
    return GLTAP_OK;
}

gltap_status gltap_check_frame(const gltap_frame *frame, const gltap_config *wanted) {
    TRY(check_kind(frame, wanted->format));
    if (frame->width < 1 || frame->height < 1 || frame->width > MAX_SIDE ||
        frame->height > MAX_SIDE)
        return FAIL(GLTAP_ERR_ARGUMENT, "the frame is %dx%d; use 1 to %d a side", frame->width,
                    frame->height, MAX_SIDE);
    const int width = wanted->width ? wanted->width : frame->width;
    const int height = wanted->height ? wanted->height : frame->height;
    if (frame->width != width || frame->height != height)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the frame is %dx%d, but this file takes %dx%d; give the tap that size",
                    frame->width, frame->height, width, height);
    if (format_is_jpeg(frame->format))
        return gltap_mjpeg_check(frame);
    gltap_frame tight;
    if (tight_layout(frame->format, width, height, &tight) != GLTAP_OK)
        return GLTAP_ERR_ARGUMENT;
    if (layout_is_yuv(&tight) &&
        (frame->matrix != wanted->matrix || frame->full_range != wanted->full_range))
        return FAIL(GLTAP_ERR_ARGUMENT, "the frame's matrix or range is not the file's; see "
                                        "gltap_writer_configure");
    for (int index = 0; index < tight.plane_count; index++) {
        const gltap_plane *plane = &frame->planes[index];
        const size_t row_bytes = tight.planes[index].row_bytes;
        if (!plane->data || plane->stride < row_bytes || plane->stride > INT_MAX)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "the frame's plane %d needs data, and a stride of %zu bytes or more", index,
                        row_bytes);
    }
    return GLTAP_OK;
}

gltap_status gltap_check_next_pts(int64_t last_pts, int64_t pts) {
    if (pts >= last_pts && (uint64_t)pts - (uint64_t)last_pts <= (uint64_t)LONGEST_GAP)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT,
                "a frame at %" PRId64 " ns cannot follow one at %" PRId64 " ns; time must go "
                "forwards, by an hour at most",
                pts, last_pts);
}
