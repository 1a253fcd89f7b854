/* Y4M and raw frames: the ring's own bytes, on a grid of the rate. */
#include "platform/error.h"
#include "record/sink.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* How far from its place on the grid a frame may be, in steps. A frame that is a little late is
 * followed by one that seems early, and ordinary jitter should not cost that one its place. */
#define LATEST 0.75
#define EARLIEST (-1.5)

struct bare {
    bool y4m, unpacks;
    struct picture last; /* to fill the next gap with */
    uint8_t *spare;      /* for pixels that cannot be written, or kept, where they lie */
};

static gltap_status open_bare(struct sink *sink, const char *path) {
    static const char *const names[] = {
        [GLTAP_FORMAT_RGBA8] = "rgba",   [GLTAP_FORMAT_BGRA8] = "bgra",
        [GLTAP_FORMAT_RGB8] = "rgb24",   [GLTAP_FORMAT_BGR8] = "bgr24",
        [GLTAP_FORMAT_NV12] = "nv12",    [GLTAP_FORMAT_I420] = "yuv420p",
        [GLTAP_FORMAT_I444] = "yuv444p", [GLTAP_FORMAT_P010] = "p010le",
    };
    struct bare *bare = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    bare->y4m = sink->settings.container->family == FAMILY_Y4M;
    bare->unpacks = bare->y4m && config->ten_bit;
    sink->wants.format = sink->settings.container->format;
    if (bare->y4m)
        sink->wants.format = bare->unpacks ? GLTAP_FORMAT_P010 : GLTAP_FORMAT_I420;
    sink->wants.frames_held = !has_fixed_step(config) && !bare->unpacks;
    gltap_sink_describe(sink, "rawvideo",
                        bare->unpacks ? "yuv420p10le" : names[sink->wants.format]);
    return gltap_output_open(&sink->output, path, config->overwrite);
}

static gltap_status start_bare(struct sink *sink) {
    const struct bare *bare = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    if (!bare->y4m)
        return gltap_output_begin(&sink->output);
    char header[160];
    const int length =
        snprintf(header, sizeof header, "YUV4MPEG2 W%d H%d F%d:%d Ip A1:1 %s XCOLORRANGE=%s\n",
                 sink->stats.width ? sink->stats.width : NOMINAL_WIDTH,
                 sink->stats.height ? sink->stats.height : NOMINAL_HEIGHT, config->rate_numerator,
                 config->rate_denominator,
                 bare->unpacks ? "C420p10 XYSCSS=420P10" : "C420mpeg2 XYSCSS=420MPEG2",
                 config->full_range ? "FULL" : "LIMITED");
    gltap_status status = gltap_output_write(&sink->output, 0, header, (size_t)length);
    if (status == GLTAP_OK)
        output_keep(&sink->output);
    return status;
}

/* Rows that touch become one part, so a tight frame is one system call. */
static gltap_status put(struct sink *sink, const struct picture *picture) {
    static char marker[] = "FRAME\n";
    struct iovec parts[IOV_MAX];
    int count = 0;
    if (((const struct bare *)sink->state)->y4m)
        parts[count++] = (struct iovec){marker, sizeof marker - 1};
    gltap_status status = GLTAP_OK;
    for (int index = 0; index < picture->plane_count; index++) {
        const struct picture_plane *plane = &picture->planes[index];
        const size_t rows = (size_t)plane->rows;
        const size_t run = plane->stride == plane->row_bytes ? rows : 1;
        for (size_t row = 0; row < rows && status == GLTAP_OK; row += run) {
            if (count == IOV_MAX) {
                status = gltap_output_gather(&sink->output, parts, count);
                count = 0;
            }
            parts[count++] =
                (struct iovec){(void *)(plane->data + row * plane->stride), run * plane->row_bytes};
        }
    }
    if (status == GLTAP_OK)
        status = gltap_output_gather(&sink->output, parts, count);
    if (status == GLTAP_OK)
        output_keep(&sink->output);
    return status;
}

static gltap_status copy_to_last(struct sink *sink, const struct picture *picture) {
    struct bare *bare = sink->state;
    struct picture copy =
        gltap_picture_shape(bare->unpacks ? GLTAP_FORMAT_I420 : sink->wants.format,
                            sink->stats.width, sink->stats.height);
    size_t offsets[MAX_PLANES + 1] = {0};
    for (int index = 0; index < MAX_PLANES; index++) {
        struct picture_plane *plane = &copy.planes[index];
        plane->stride = plane->row_bytes *= bare->unpacks ? 2 : 1;
        offsets[index + 1] = offsets[index] + plane->stride * (size_t)plane->rows;
    }
    if (!bare->spare)
        bare->spare = malloc(offsets[MAX_PLANES]);
    if (!bare->spare)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a frame");
    uint8_t *planes[MAX_PLANES];
    int strides[MAX_PLANES];
    for (int index = 0; index < MAX_PLANES; index++) {
        copy.planes[index].data = planes[index] = bare->spare + offsets[index];
        strides[index] = (int)copy.planes[index].stride;
    }
    (bare->unpacks ? gltap_picture_unpack_p010 : gltap_picture_copy)(picture, planes, strides);
    bare->last = copy;
    sink->stats.copied++;
    return GLTAP_OK;
}

static gltap_status replace_last(struct sink *sink, struct picture *picture) {
    struct bare *bare = sink->state;
    gltap_loan_end(&bare->last.loan);
    if (bare->unpacks || (sink->wants.frames_held && !picture->loan.release))
        return copy_to_last(sink, picture);
    bare->last = *picture;
    *(sink->wants.frames_held ? &picture->loan : &bare->last.loan) = (struct loan){0};
    return GLTAP_OK;
}

static gltap_status write_bare(struct sink *sink, struct picture *picture) {
    const struct bare *bare = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    gltap_record_stats *stats = &sink->stats;
    const double place = (double)picture->time_ns * 1e-9 * frames_a_second(config);
    const double late =
        has_fixed_step(config) ? 0 : place - (double)(stats->written + stats->repeated);

    gltap_status status = GLTAP_OK;
    for (int64_t gap = late >= LATEST ? llround(late) : 0; gap && status == GLTAP_OK; gap--) {
        status = put(sink, &bare->last);
        stats->repeated += status == GLTAP_OK;
    }
    /* Even a frame that is left out is what the screen showed during the next gap. */
    if (status == GLTAP_OK)
        status = replace_last(sink, picture);
    if (status == GLTAP_OK && late < EARLIEST) {
        stats->left_out++;
    } else if (status == GLTAP_OK) {
        status = put(sink, &bare->last);
        stats->written += status == GLTAP_OK;
    }
    gltap_sink_reach(sink, 0, stats->written + stats->repeated);
    return status;
}

static void close_bare(struct sink *sink) {
    struct bare *bare = sink->state;
    gltap_loan_end(&bare->last.loan);
    free(bare->spare);
}

const struct sink_type gltap_sink_bare = {
    .state_size = sizeof(struct bare),
    .open = open_bare,
    .start = start_bare,
    .write = write_bare,
    .close = close_bare,
};
