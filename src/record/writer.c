/* The writer's public calls: the size and the time, once for every kind of file. */
#include "record/writer.h"

#include "platform/error.h"
#include "platform/system.h"
#include "record/checks.h"
#include "record/pacer.h"
#include "record/rgb.h"
#include "record/sound.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slots beyond those that the sink holds: one frame being written, one being transferred, and a
 * twentieth of a second's worth for the encoder's slow moments. */
enum { SPARE_SLOTS = 6 };
/* A JPEG is transferred and written in a moment, but its slot has room for the worst case. */
enum { SPARE_JPEG_SLOTS = 4 };

/* The sink that writes each kind of container. container.c says how to add an output. */
static const struct sink_type *const sink_types[] = {
    [CONTAINER_FFMPEG] = &gltap_sink_ffmpeg,
    [CONTAINER_Y4M] = &gltap_sink_bare,
    [CONTAINER_RAW] = &gltap_sink_bare,
    [CONTAINER_STILLS] = &gltap_sink_stills,
};

struct gltap_writer {
    const struct sink_type *type;
    struct sink sink;
    struct sound_queue sound_queue;
    long process;
    bool started;
    int frame_width, frame_height; /* 0 until they are fixed */
    bool configured;               /* the caller knows which frames to make */
    struct rgb_converter converter;
    bool timed;
    int64_t last_stamp;
    atomic_bool skipping; /* paused, on a clock that only the frames tell */

    /* Where the time goes. Other threads read these, and count the drops. */
    struct output_meter meter;
    atomic_bool encoding; /* true during a frame's output too */
    _Atomic uint64_t dropped_by_encoder, dropped_by_output;

    struct mutex mutex; /* for the rest, which other threads read */
    gltap_record_stats published;
    gltap_status failure;
    char message[ERROR_SIZE];
};

gltap_status gltap_writer_enter(const gltap_writer *writer) {
    if (!writer)
        return FAIL(GLTAP_ERR_ARGUMENT, "the recording is NULL; see whether opening it failed");
    if (writer->process != gltap_process_id())
        return FAIL(GLTAP_ERR_STATE, "this recording belongs to the process before the fork; open "
                                     "another in the child");
    return GLTAP_OK;
}

gltap_status gltap_writer_check(gltap_writer *writer) {
    TRY(gltap_writer_enter(writer));
    gltap_status status = GLTAP_OK;
    gltap_lock(&writer->mutex);
    if (writer->failure != GLTAP_OK)
        status = FAIL(writer->failure, "%s", writer->message);
    gltap_unlock(&writer->mutex);
    return status;
}

static gltap_status keep_failure(gltap_writer *writer, gltap_status status) {
    gltap_lock(&writer->mutex);
    if (status < 0 && writer->failure == GLTAP_OK) {
        writer->failure = status;
        snprintf(writer->message, sizeof writer->message, "%s", gltap_last_error());
    }
    gltap_unlock(&writer->mutex);
    return status;
}

/* Shows the sink's counts and failure to other threads. Every call into the sink ends here. */
static gltap_status publish(gltap_writer *writer, gltap_status status) {
    gltap_lock(&writer->mutex);
    writer->published = writer->sink.stats;
    writer->published.left_out += writer->sink.timeline.left_out;
    writer->published.bytes = output_total(&writer->sink.output);
    gltap_unlock(&writer->mutex);
    return keep_failure(writer, status);
}

static gltap_record_stats read_stats(gltap_writer *writer) {
    gltap_lock(&writer->mutex);
    gltap_record_stats stats = writer->published;
    gltap_unlock(&writer->mutex);
    gltap_outputs_count(writer->sink.outputs, &stats);
    stats.output_ns = writer->meter.total_ns;
    stats.dropped_by_encoder = writer->dropped_by_encoder;
    stats.dropped_by_output = writer->dropped_by_output;
    stats.audio_dropped += writer->sound_queue.dropped;
    return stats;
}

static gltap_status free_writer(gltap_writer *writer, bool keep_empty, gltap_record_stats *stats) {
    gltap_outputs_close(writer->sink.outputs);
    gltap_sound_close(writer->sink.sound);
    gltap_sound_queue_close(&writer->sound_queue);
    writer->type->close(&writer->sink);
    publish(writer, gltap_output_close(&writer->sink.output, keep_empty));
    if (stats)
        *stats = read_stats(writer);
    gltap_status status = gltap_writer_check(writer);
    gltap_timeline_close(&writer->sink.timeline);
    gltap_mutex_destroy(&writer->mutex);
    gltap_rgb_close(&writer->converter);
    free(writer->sink.state);
    free(writer);
    return status;
}

void gltap_writer_abandon(gltap_writer *writer) {
    keep_failure(writer, GLTAP_ERR_STATE);
    free_writer(writer, false, NULL);
}

/* The frames that the file takes from a caller who has this format to offer. The encoder mjpeg
 * takes JPEG only from one who offers it, because its other callers may have nothing but pixels. */
static struct wants wants_from(const gltap_writer *writer, gltap_format offered) {
    const struct settings *settings = &writer->sink.settings;
    struct wants wants = writer->sink.wants;
    if (writer->started || !settings->mjpeg.possible ||
        !(format_is_jpeg(offered) || format_is_jpeg(wants.format)))
        return wants;
    /* The last frame may have to be shown again, and the muxer may hold it while the next waits. */
    if (settings->container->kind == CONTAINER_FFMPEG)
        wants.frames_held =
            has_fixed_step(&settings->config) ? 0 : 1 + thins_frames(&settings->config);
    const bool free_choice = format_is_jpeg(offered) && !settings->mjpeg.has_format;
    return (struct wants){.format = free_choice ? offered : settings->mjpeg.format,
                          .matrix = GLTAP_MATRIX_BT601,
                          .full_range = true,
                          .frames_held = wants.frames_held};
}

static void describe_jpeg(struct sink *sink, gltap_format format) {
    gltap_sink_describe(sink, "mjpeg", gltap_mjpeg_pixel_format(format));
}

/* The sound comes first, so that refusing it leaves an existing file alone. */
static gltap_status open_sink(gltap_writer *writer, const char *path) {
    if (writer->sink.settings.config.audio_rate) {
        TRY(gltap_sound_queue_open(&writer->sound_queue, &writer->sink.settings.config));
        TRY(gltap_sound_open(&writer->sink, &writer->sound_queue));
    }
    return writer->type->open(&writer->sink, path);
}

gltap_status gltap_writer_open(const char *path, const gltap_record_config *config,
                               gltap_writer **writer) {
    if (!writer)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_writer_open needs a pointer to put the writer in");
    *writer = NULL;
    struct settings settings;
    TRY(gltap_settings_read(path, config, &settings));
    const struct sink_type *type = sink_types[settings.container->kind];
    gltap_writer *made = calloc(1, sizeof *made);
    void *state = calloc(1, type->state_size);
    if (!made || !state) {
        free(made);
        free(state);
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    }
    made->type = type;
    made->process = gltap_process_id();
    made->sink = (struct sink){settings, .output.meter = &made->meter, .state = state};
    made->sink.wants.matrix = settings.config.matrix;
    made->sink.wants.full_range = settings.config.full_range;
    gltap_mutex_init(&made->mutex);
    gltap_timeline_open(&made->sink.timeline, (struct timeline_rules){0});
    gltap_status status = open_sink(made, path);
    const int error = errno;
    made->sink.timeline.rules = gltap_pacer_rules(&made->sink);
    if (format_is_jpeg(settings.container->format))
        describe_jpeg(&made->sink, settings.mjpeg.format);
    if (publish(made, status) != GLTAP_OK) {
        gltap_writer_abandon(made);
        errno = error;
        return status;
    }
    *writer = made;
    return gltap_writer_pause(made, settings.config.paused);
}

/* Scales `side` by to / from, rounded as the tap rounds it, into the file's side. If that rounds
 * down, a tap that is given both sides would shrink the picture and add a bar. So the frame is then
 * one pixel longer than the file, and the bar falls in the part that is cut off. */
static void follow_aspect(int64_t side, int64_t to, int64_t from, bool stretch, int64_t *file,
                          int64_t *frame) {
    *file = (2 * side * to + from) / (2 * from);
    *frame = *file + (!stretch && *file * from < side * to);
    if (*file == 0)
        *file = *frame = 1;
}

/* Commits the file to JPEG frames, for which FFmpeg's encoder is not needed. */
static gltap_status take_jpeg(gltap_writer *writer) {
    struct sink *sink = &writer->sink;
    describe_jpeg(sink, sink->wants.format);
    /* A JPEG cannot be cropped. */
    writer->frame_width = sink->stats.width;
    writer->frame_height = sink->stats.height;
    if (writer->type != &gltap_sink_ffmpeg)
        return GLTAP_OK;
    void *state = calloc(1, gltap_sink_passthrough.state_size);
    if (!state)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    writer->type->close(sink);
    free(sink->state);
    writer->type = &gltap_sink_passthrough;
    sink->state = state;
    return GLTAP_OK;
}

static gltap_status start(gltap_writer *writer, gltap_format offered, int source_width,
                          int source_height) {
    const gltap_record_config *config = &writer->sink.settings.config;
    int64_t width = config->width ? config->width : source_width, frame_width = width;
    int64_t height = config->height ? config->height : source_height, frame_height = height;
    if (config->width && !config->height && source_width)
        follow_aspect(source_height, width, source_width, config->stretch, &height, &frame_height);
    if (config->height && !config->width && source_height)
        follow_aspect(source_width, height, source_height, config->stretch, &width, &frame_width);
    if (frame_width > MAX_SIDE || frame_height > MAX_SIDE)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the file would be %" PRId64 "x%" PRId64 ", past the limit of %d a side; give "
                    "a smaller size",
                    width, height, MAX_SIDE);
    writer->sink.wants = wants_from(writer, offered);
    writer->started = true;
    writer->frame_width = (int)frame_width;
    writer->frame_height = (int)frame_height;
    writer->sink.stats.width = height ? (int)width : 0;
    writer->sink.stats.height = width ? (int)height : 0;
    if (format_is_jpeg(writer->sink.wants.format))
        TRY(keep_failure(writer, take_jpeg(writer)));
    writer->encoding = true;
    const gltap_status status = writer->type->start(&writer->sink);
    writer->encoding = false;
    return publish(writer, status);
}

static void describe_frames(const gltap_writer *writer, struct wants wants, gltap_config *tap) {
    const gltap_record_config *config = &writer->sink.settings.config;
    tap->format = wants.format;
    tap->memory = GLTAP_MEMORY_HOST;
    tap->when_full = config->clock == GLTAP_CLOCK_LIVE ? GLTAP_FULL_DROP_NEWEST : GLTAP_FULL_BLOCK;
    tap->matrix = wants.matrix;
    tap->width = writer->started ? writer->frame_width : config->width;
    tap->height = writer->started ? writer->frame_height : config->height;
    tap->row_align = wants.row_align;
    tap->stretch = config->stretch;
    tap->full_range = wants.full_range;
    tap->bottom_up = false;
    tap->keep_alpha = config->alpha;
    tap->unpremultiply = config->unpremultiply;
    if (format_is_jpeg(wants.format)) {
        tap->quality = gltap_mjpeg_quality(config->quality);
        tap->delta_transfer = false;
    }
}

gltap_status gltap_writer_configure(gltap_writer *writer, int source_width, int source_height,
                                    gltap_config *tap, int *frames_held) {
    TRY(gltap_writer_check(writer));
    if (!tap)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_writer_configure needs a gltap_config to fill in");
    struct wants wants = wants_from(writer, tap->format);
    if ((source_width || source_height) && (source_width < 1 || source_height < 1 ||
                                            source_width > MAX_SIDE || source_height > MAX_SIDE))
        return FAIL(GLTAP_ERR_ARGUMENT, "the source is %dx%d; use 1 to %d a side, or 0 for both",
                    source_width, source_height, MAX_SIDE);
    if (tap->slot_count > 0 && tap->slot_count <= wants.frames_held)
        return FAIL(
            GLTAP_ERR_ARGUMENT,
            "the slot count is %d, but this recording may hold %d of them itself; use more, "
            "or the default",
            tap->slot_count, wants.frames_held);
    if (source_width && !writer->started)
        TRY(start(writer, tap->format, source_width, source_height));

    wants = wants_from(writer, tap->format); /* starting the encoder may have changed them */
    describe_frames(writer, wants, tap);
    writer->configured = true;
    if (!tap->slot_count)
        tap->slot_count =
            wants.frames_held + (format_is_jpeg(wants.format) ? SPARE_JPEG_SLOTS : SPARE_SLOTS);
    if (frames_held)
        *frames_held = wants.frames_held;
    return GLTAP_OK;
}

static gltap_status check_time(gltap_writer *writer, const gltap_frame *frame) {
    const gltap_record_config *config = &writer->sink.settings.config;
    if (has_fixed_step(config))
        return GLTAP_OK;
    const int64_t stamp = config->use_pts ? frame->pts : frame->submit_ns;
    const int64_t last = writer->timed ? writer->last_stamp : stamp;
    /* A window may be minimised overnight, so a long gap in real time is shortened, not refused. */
    if ((config->use_pts || stamp < last) && gltap_check_next_pts(last, stamp) != GLTAP_OK)
        return GLTAP_ERR_ARGUMENT;
    writer->last_stamp = stamp;
    writer->timed = true;
    return GLTAP_OK;
}

static gltap_status lay_picture(const struct sink *sink, const gltap_frame *frame,
                                struct picture *picture) {
    if (format_is_jpeg(frame->format)) {
        gltap_picture_set_jpeg(picture, frame->data, frame->size);
        return GLTAP_OK;
    }
    TRY(tight_layout(frame->format, sink->stats.width, sink->stats.height, &picture->frame));
    for (int index = 0; index < picture->frame.plane_count; index++) {
        picture->frame.planes[index].data = frame->planes[index].data;
        picture->frame.planes[index].stride = frame->planes[index].stride;
    }
    return GLTAP_OK;
}

/* Whatever time the sink does not spend on its output counts as the encoder's, if it has one. */
static gltap_status run_timeline(gltap_writer *writer,
                                 gltap_status (*call)(struct timeline *, int64_t,
                                                      const struct screen *),
                                 int64_t moment, struct picture *picture) {
    struct sink *sink = &writer->sink;
    struct pacer pacer = {writer->type, sink, picture};
    const struct screen screen = gltap_pacer_screen(&pacer);
    const bool encodes = !format_is_jpeg(sink->wants.format);
    const int64_t start_ns = gltap_now_ns(), output_ns = writer->meter.total_ns;
    const uint64_t copied = sink->stats.copied;
    writer->encoding = encodes;
    gltap_status status = call(&sink->timeline, moment, &screen);
    if (status == GLTAP_OK)
        status = gltap_sound_advance(sink->sound, moment);
    writer->encoding = false;
    if (picture && picture->converted) /* it counts once, even if the sink copied it again */
        sink->stats.copied = copied + 1;
    const int64_t spent_ns = gltap_now_ns() - start_ns - (writer->meter.total_ns - output_ns);
    sink->stats.encode_ns += encodes && spent_ns > 0 ? spent_ns : 0;
    return publish(writer, status);
}

static gltap_config wanted_from(const gltap_writer *writer, gltap_format offered) {
    gltap_config wanted = {0};
    describe_frames(writer, wants_from(writer, offered), &wanted);
    return wanted;
}

static bool needs_converting(const gltap_writer *writer, const gltap_frame *frame) {
    if (!gltap_format_is_rgb(frame->format))
        return false;
    const gltap_config wanted = wanted_from(writer, frame->format);
    return frame->format != wanted.format || frame->bottom_up ||
           (wanted.width && frame->width != wanted.width) ||
           (wanted.height && frame->height != wanted.height) ||
           (wanted.unpremultiply && !writer->configured);
}

/* Gives the source back at once. The picture then has the loan of the converted frame. */
static gltap_status convert(gltap_writer *writer, const gltap_frame *source, gltap_frame *frame,
                            struct picture *picture) {
    TRY(gltap_rgb_check(source));
    if (!writer->started)
        TRY(start(writer, source->format, source->width, source->height));
    const gltap_config wanted = wanted_from(writer, source->format);
    struct loan loan;
    TRY(gltap_rgb_convert(&writer->converter, &wanted, source, frame, &loan));
    gltap_loan_end(&picture->loan);
    picture->loan = loan;
    picture->converted = true;
    return GLTAP_OK;
}

static gltap_status write_frame(gltap_writer *writer, const gltap_frame *frame,
                                struct picture *picture) {
    TRY(gltap_writer_check(writer));
    if (!frame)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_writer_write needs a frame");
    gltap_frame converted;
    if (needs_converting(writer, frame)) {
        TRY(convert(writer, frame, &converted, picture));
        frame = &converted;
    }
    const gltap_config wanted = wanted_from(writer, frame->format);
    TRY(gltap_check_frame(frame, &wanted));
    if (!writer->started)
        TRY(start(writer, frame->format, frame->width, frame->height));
    TRY(check_time(writer, frame));
    TRY(lay_picture(&writer->sink, frame, picture));
    if (!writer->skipping)
        return run_timeline(writer, gltap_timeline_add, writer->last_stamp, picture);
    writer->sink.stats.left_out++;
    return publish(writer, GLTAP_OK);
}

gltap_status gltap_writer_write(gltap_writer *writer, const gltap_frame *frame,
                                void (*release)(void *user), void *user) {
    struct picture picture = {.loan = {release, user}};
    const gltap_status status = write_frame(writer, frame, &picture);
    gltap_loan_end(&picture.loan);
    return status;
}

gltap_status gltap_writer_advance(gltap_writer *writer, int64_t moment_ns) {
    TRY(gltap_writer_check(writer));
    return run_timeline(writer, gltap_timeline_advance, moment_ns, NULL);
}

gltap_status gltap_writer_pause(gltap_writer *writer, bool paused) {
    TRY(gltap_writer_enter(writer));
    const bool real = has_real_time(&writer->sink.settings.config);
    struct timeline *timeline = &writer->sink.timeline;
    const int64_t since = gltap_timeline_paused_since(timeline);
    gltap_timeline_pause(timeline, paused, real ? gltap_now_ns() : BETWEEN_PICTURES);
    if (real)
        return GLTAP_OK;
    gltap_writer_skip_sound(writer, paused, since);
    writer->skipping = paused;
    return GLTAP_OK;
}

gltap_status gltap_writer_audio(gltap_writer *writer, const gltap_audio *audio) {
    TRY(gltap_writer_enter(writer));
    return gltap_sound_queue_give(&writer->sound_queue, audio);
}

void gltap_writer_skip_sound(gltap_writer *writer, bool skipping, int64_t since) {
    if (!skipping && since != NEVER)
        writer->sound_queue.pause_moment = since;
    writer->sound_queue.skipping = skipping;
}

struct timeline *gltap_writer_timeline(gltap_writer *writer) {
    return &writer->sink.timeline;
}

static gltap_status finish_timeline(struct timeline *timeline, int64_t moment,
                                    const struct screen *screen) {
    (void)moment;
    return gltap_timeline_finish(timeline, screen);
}

gltap_status gltap_writer_close(gltap_writer *writer, gltap_record_stats *stats) {
    if (stats)
        *stats = (gltap_record_stats){0};
    if (!writer)
        return GLTAP_OK;
    if (gltap_writer_enter(writer) != GLTAP_OK)
        return GLTAP_ERR_STATE;
    if (writer->failure == GLTAP_OK && !writer->started)
        start(writer, writer->sink.wants.format, 0, 0);
    if (writer->failure == GLTAP_OK)
        run_timeline(writer, finish_timeline, writer->last_stamp, NULL);
    if (writer->failure == GLTAP_OK)
        publish(writer, gltap_sound_finish(writer->sink.sound));
    if (writer->failure == GLTAP_OK && writer->type->finish)
        publish(writer, writer->type->finish(&writer->sink));
    return free_writer(writer, writer->failure == GLTAP_OK, stats);
}

gltap_status gltap_writer_get_stats(gltap_writer *writer, gltap_record_stats *stats) {
    TRY(gltap_writer_enter(writer));
    if (!stats)
        return FAIL(GLTAP_ERR_ARGUMENT, "there is no gltap_record_stats to fill in");
    *stats = read_stats(writer);
    return GLTAP_OK;
}

gltap_status gltap_writer_save_replay(gltap_writer *writer, const char *path) {
    TRY(gltap_writer_enter(writer));
    if (!writer->sink.settings.config.replay_ns)
        return FAIL(GLTAP_ERR_STATE, "this recording keeps no replay; open it with replay_ns");
    if (!path || !*path || strcmp(path, "-") == 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "a replay needs the path of a new file");
    return gltap_outputs_save_replay(writer->sink.outputs, path);
}

gltap_status gltap_writer_check_stream(gltap_writer *writer) {
    TRY(gltap_writer_enter(writer));
    if (!writer->sink.settings.config.stream_url)
        return FAIL(GLTAP_ERR_STATE, "this recording has no stream; open it with stream_url");
    return gltap_outputs_check_stream(writer->sink.outputs);
}

/* Drops come at the caller's pace, not ours, so they sample fairly where our time goes. */
gltap_status gltap_writer_count_drop(gltap_writer *writer) {
    TRY(gltap_writer_enter(writer));
    if (writer->meter.waiting)
        writer->dropped_by_output++;
    else if (writer->encoding)
        writer->dropped_by_encoder++;
    return GLTAP_OK;
}
