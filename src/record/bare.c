/* Y4M, bare frames and MJPEG streams. They have no timestamps, so their rate is constant. The bytes
 * are written straight from the ring where they can be. */
#include "platform/error.h"
#include "record/kept.h"

#include <limits.h>
#include <stdio.h>

struct bare {
    bool y4m;
    bool unpacks; /* 10-bit Y4M, which is not laid out as P010 is */
    struct kept last;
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

/* Rows that touch become one part, so a tight frame is one system call. */
static gltap_status put(struct sink *sink, const gltap_frame *frame) {
    static char marker[] = "FRAME\n";
    const struct bare *bare = sink->state;
    struct iovec parts[IOV_MAX];
    int count = 0;
    if (bare->y4m)
        parts[count++] = (struct iovec){marker, sizeof marker - 1};
    for (int index = 0; index < frame->plane_count; index++) {
        const gltap_plane *plane = &frame->planes[index];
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

static gltap_status keep_bare(struct sink *sink, struct picture *picture) {
    struct bare *bare = sink->state;
    return bare->unpacks ? gltap_kept_unpack(&bare->last, sink, picture)
                         : gltap_kept_take(&bare->last, sink, picture);
}

static gltap_status show_bare(struct sink *sink, int64_t time_ns) {
    (void)time_ns;
    const struct bare *bare = sink->state;
    return put(sink, &bare->last.picture.frame);
}

static gltap_status write_bare(struct sink *sink, struct picture *picture) {
    const struct bare *bare = sink->state;
    if (has_fixed_step(&sink->settings.config) && !bare->unpacks)
        return put(sink, &picture->frame);
    TRY(keep_bare(sink, picture));
    return show_bare(sink, picture->time_ns);
}

static void close_bare(struct sink *sink) {
    struct bare *bare = sink->state;
    gltap_kept_free(&bare->last);
}

const struct sink_type gltap_sink_bare = {
    .state_size = sizeof(struct bare),
    .open = open_bare,
    .start = start_bare,
    .write = write_bare,
    .keep = keep_bare,
    .show = show_bare,
    .close = close_bare,
};
