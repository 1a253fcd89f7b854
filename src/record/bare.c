/* Y4M, bare frames and MJPEG streams. They have no timestamps, so each frame is put on the nearest
 * step of the rate. The bytes are written straight from the ring where they can be. */
#include "platform/error.h"
#include "record/sink.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How many steps late or early a frame may be and still take the next step. A slightly late frame
 * is followed by one that seems early, and such jitter should not leave that one out. */
#define LATEST 0.75
#define EARLIEST (-1.5)

enum { MOST_PLANES = sizeof((gltap_frame){0}.planes) / sizeof(gltap_plane) };

struct bare {
    bool y4m;
    bool unpacks;        /* 10-bit Y4M, which is not laid out as P010 is */
    struct picture last; /* to fill the next gap with */
    uint8_t *spare;      /* for pixels that cannot be written, or kept, where they lie */
};

static gltap_status open_bare(struct sink *sink, const char *path) {
    struct bare *bare = sink->state;
    const gltap_record_config *config = &sink->settings.config;
    const struct container *container = sink->settings.container;
    const char *pixel_format = container->pixel_format;
    sink->wants.format = container->format;
    bare->y4m = container->kind == CONTAINER_Y4M;
    bare->unpacks = bare->y4m && config->ten_bit;
    if (bare->y4m) {
        sink->wants.format = config->ten_bit ? GLTAP_FORMAT_P010 : GLTAP_FORMAT_I420;
        pixel_format = config->ten_bit ? "yuv420p10le" : "yuv420p";
    }
    sink->wants.frames_held = !has_fixed_step(config) && !bare->unpacks;
    if (!format_is_jpeg(container->format)) /* the writer describes JPEG */
        gltap_sink_describe(sink, "rawvideo", pixel_format);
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
    return output_keep(&sink->output, gltap_output_write(&sink->output, 0, header, (size_t)length));
}

/* Writes the last picture. Rows that touch become one part, so a tight frame is one system call. */
static gltap_status put_last(struct sink *sink) {
    static char marker[] = "FRAME\n";
    const struct bare *bare = sink->state;
    struct iovec parts[IOV_MAX];
    int count = 0;
    if (bare->y4m)
        parts[count++] = (struct iovec){marker, sizeof marker - 1};
    for (int index = 0; index < bare->last.frame.plane_count; index++) {
        const gltap_plane *plane = &bare->last.frame.planes[index];
        const size_t rows = (size_t)plane->rows;
        const size_t run = plane->stride == plane->row_bytes ? rows : 1;
        for (size_t row = 0; row < rows; row += run) {
            if (count == IOV_MAX) {
                TRY(gltap_output_gather(&sink->output, parts, count));
                count = 0;
            }
            parts[count++] =
                (struct iovec){(void *)(plane->data + row * plane->stride), run * plane->row_bytes};
        }
    }
    return output_keep(&sink->output, gltap_output_gather(&sink->output, parts, count));
}

static gltap_status copy_to_last(struct sink *sink, const struct picture *picture) {
    struct bare *bare = sink->state;
    /* Unpacked P010 has the planes of I420, with two bytes to a sample. */
    const gltap_format format = bare->unpacks ? GLTAP_FORMAT_I420 : sink->wants.format;
    const size_t widening = bare->unpacks ? 2 : 1;
    gltap_frame *copy = &bare->last.frame;
    TRY(tight_layout(format, sink->stats.width, sink->stats.height, copy));
    if (!bare->spare)
        bare->spare = malloc(copy->size * widening);
    if (!bare->spare)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a frame");
    uint8_t *planes[MOST_PLANES], *next = bare->spare;
    int strides[MOST_PLANES];
    for (int index = 0; index < copy->plane_count; index++) {
        gltap_plane *plane = &copy->planes[index];
        plane->stride = plane->row_bytes *= widening;
        plane->data = planes[index] = next;
        strides[index] = (int)plane->stride;
        next += plane->stride * (size_t)plane->rows;
    }
    (bare->unpacks ? gltap_picture_unpack_p010 : gltap_picture_copy)(picture, planes, strides);
    sink->stats.copied++;
    return GLTAP_OK;
}

static gltap_status copy_jpeg_to_last(struct sink *sink, const gltap_frame *frame) {
    struct bare *bare = sink->state;
    uint8_t *copy = realloc(bare->spare, frame->size);
    if (!copy)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a frame");
    bare->spare = memcpy(copy, frame->data, frame->size);
    gltap_picture_set_jpeg(&bare->last, copy, frame->size);
    sink->stats.copied++;
    return GLTAP_OK;
}

static gltap_status replace_last(struct sink *sink, struct picture *picture) {
    struct bare *bare = sink->state;
    gltap_loan_end(&bare->last.loan);
    if (bare->unpacks || (sink->wants.frames_held && !picture->loan.release))
        return format_is_jpeg(sink->wants.format) ? copy_jpeg_to_last(sink, &picture->frame)
                                                  : copy_to_last(sink, picture);
    bare->last = *picture;
    /* Only one of the two may end the loan. We keep it if the frame may be needed for a gap. */
    if (sink->wants.frames_held)
        picture->loan = (struct loan){0};
    else
        bare->last.loan = (struct loan){0};
    return GLTAP_OK;
}

/* Gives the last picture one more step, and adds that to `*count`. */
static gltap_status add_step(struct sink *sink, uint64_t *count) {
    TRY(put_last(sink));
    ++*count;
    gltap_sink_reach(sink, 0, sink->stats.written + sink->stats.repeated);
    return GLTAP_OK;
}

static gltap_status write_bare(struct sink *sink, struct picture *picture) {
    const gltap_record_config *config = &sink->settings.config;
    gltap_record_stats *stats = &sink->stats;
    const double place = (double)picture->time_ns * 1e-9 * frames_a_second(config);
    const double late =
        has_fixed_step(config) ? 0 : place - (double)(stats->written + stats->repeated);

    for (int64_t gap = late >= LATEST ? llround(late) : 0; gap; gap--) {
        TRY(add_step(sink, &stats->repeated));
    }
    /* Even a frame that is left out is what the screen showed during the next gap. */
    TRY(replace_last(sink, picture));
    if (late >= EARLIEST)
        return add_step(sink, &stats->written);
    stats->left_out++;
    return GLTAP_OK;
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
