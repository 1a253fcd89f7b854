#include "tools/record/setup.h"

#include "platform/error.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool leads_to(const char *path, int descriptor) {
    struct stat named, held;
    const int found = strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &named) : stat(path, &named);
    return found == 0 && fstat(descriptor, &held) == 0 && named.st_dev == held.st_dev &&
           named.st_ino == held.st_ino && !S_ISCHR(named.st_mode);
}

static bool is_standard_output(const char *path) {
    return path && (strcmp(path, "-") == 0 || leads_to(path, STDOUT_FILENO));
}

static int open_csv(struct recording *recording) {
    const struct request *request = recording->request;
    if (!output_open(&recording->csv, "--csv", request->csv_path))
        return EXIT_FAILURE;
    const int descriptor = fileno(recording->csv.file);
    if (request->video_path &&
        (leads_to(request->video_path, descriptor) ||
         (recording->csv.file == stdout && strcmp(request->video_path, "-") == 0))) {
        warnx("-o and --csv would both write to '%s'; give each a file of its own",
              request->csv_path);
        return EXIT_USAGE;
    }
    if (!recording->csv.opened.created && !request->video.overwrite &&
        !is_standard_output(request->csv_path) && recording->csv.opened.seekable) {
        warnx("'%s' exists; add --overwrite to replace it", request->csv_path);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static const char *const timestamped[] = {"mp4", "mov", "mkv", "webm", NULL};
static const char *const numbered[] = {"png", "jpg", "jpeg", NULL};

static bool is_among(const char *container, const char *const *names) {
    while (*names && strcmp(container, *names) != 0)
        names++;
    return *names != NULL;
}

/* Prints why a call to the writer has just failed, and returns the exit status for that. */
static int writer_failure(gltap_status status) {
    const bool exists = status == GLTAP_ERR_IO && errno == EEXIST;
    warnx("%s%s", gltap_last_error(), exists ? " (--overwrite)" : "");
    return status == GLTAP_ERR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

/* JPEG is best, if the writer takes it. But only the program can find out whether it can be made
 * there, so the order also says what the writer takes otherwise. */
static gltap_status order_taps(gltap_writer *writer, struct channel_order *order, int *held) {
    order->taps[1] = order->taps[0];
    order->taps[0].format = GLTAP_FORMAT_JPEG;
    order->taps[1].format = GLTAP_FORMAT_RGBA8;
    TRY(gltap_writer_configure(writer, 0, 0, &order->taps[0], NULL));
    TRY(gltap_writer_configure(writer, 0, 0, &order->taps[1], held));
    order->tap_count = order->taps[0].format == order->taps[1].format ? 1 : 2;
    return GLTAP_OK;
}

static gltap_record_config writer_config(const struct recording *recording) {
    const struct request *request = recording->request;
    gltap_record_config config = request->video;
    config.cap_rate = recording_is_live(recording) && request->rate.numerator;
    config.duration_ns = request->duration_ns;
    config.frame_limit = (uint64_t)request->frames;
    return config;
}

static int open_writer(struct recording *recording, struct channel_order *order) {
    const char *path = recording->request->video_path;
    gltap_writer **writer = &recording->encoder.writer;
    struct stat found;
    const bool exists = !path || strcmp(path, "-") == 0 || lstat(path, &found) == 0;
    const gltap_record_config config = writer_config(recording);
    gltap_status status = gltap_writer_open(path, &config, writer);
    if (status != GLTAP_OK)
        return writer_failure(status);
    recording->has_file = true;
    recording->file_is_new = !exists;
    int held = 0;
    status = order_taps(*writer, order, &held);
    if (status != GLTAP_OK)
        return writer_failure(status);
    gltap_record_stats stats = {0};
    gltap_writer_get_stats(*writer, &stats);
    recording->numbered = is_among(stats.container, numbered);
    const bool bare = !recording->numbered && !is_among(stats.container, timestamped);
    recording->by_steps = recording_is_live(recording) && (bare || config.constant_rate);
    if (recording->by_steps || config.cap_rate)
        recording->encoder.step_ns = llround(recording_step_ns(recording));
    order->slots_bytes = UINT64_C(4) << 30;
    order->least_slots = held + 4;
    /* Any swap may be the last for a long time, so the writer must get them all to choose from. */
    order->period_ns = 0;
    return EXIT_SUCCESS;
}

static struct channel_order plain_order(const struct recording *recording) {
    const struct request *request = recording->request;
    return (struct channel_order){
        .taps[0] = {.method = request->method,
                    .format = request->format,
                    .when_full =
                        recording_is_live(recording) ? GLTAP_FULL_DROP_NEWEST : GLTAP_FULL_BLOCK,
                    .matrix = request->video.matrix,
                    .width = request->video.width,
                    .height = request->video.height,
                    .stretch = request->video.stretch,
                    .full_range = request->video.full_range,
                    .keep_alpha = request->video.alpha,
                    .unpremultiply = request->video.unpremultiply,
                    .quality = request_has_output(request) ? 0 : request->video.quality},
        .tap_count = 1,
        .any_window = request->any_window,
        .period_ns = recording_is_live(recording) && request->rate.numerator
                         ? llround(recording_step_ns(recording))
                         : 0};
}

/* An empty file would make the next attempt fail. If it is not empty, the program wrote it. Only
 * the writer knows the first numbered file's name, and closing the writer removes that file. */
void setup_remove_new_file(const struct recording *recording) {
    const char *path = recording->request->video_path;
    struct stat status;
    if (recording->numbered)
        gltap_writer_close(recording->encoder.writer, NULL);
    else if (path && recording->file_is_new && lstat(path, &status) == 0 && status.st_size == 0)
        unlink(path);
}

static int open_parts(struct recording *recording, struct channel_order *order) {
    int status = recording->request->csv_path ? open_csv(recording) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        return status;
    status = request_has_output(recording->request) ? open_writer(recording, order) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        return status;
    recording->limits = limits_of(recording->request, recording->by_steps);
    if (recording->encoder.step_ns) /* only the writer knows which swaps become frames */
        recording->limits.most_frames = 0;
    if (!receiver_open(&recording->receiver, order))
        return EXIT_FAILURE;
    if (recording->has_file && !encoder_start(&recording->encoder, &recording->receiver))
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

int setup_open(struct recording *recording, const struct request *request) {
    recording->request = request;
    recording->receiver.descriptor = -1;
    recording->has_standard_output =
        is_standard_output(request->video_path) || is_standard_output(request->csv_path);
    struct channel_order order = plain_order(recording);
    snprintf(order.title, sizeof order.title, "%s", request->title ? request->title : "");
    const int status = open_parts(recording, &order);
    if (status != EXIT_SUCCESS) {
        setup_remove_new_file(recording);
        output_abandon(&recording->csv);
        receiver_close(&recording->receiver);
        return status;
    }
    const char *slash = strrchr(request->command[0], '/');
    text_add(&recording->frame_log.program, "%s", slash ? slash + 1 : request->command[0]);
    recording->frame_log.start_ns = recording->receiver.opened_ns;
    recording->progress = progress_start();
    replays_begin(&recording->replays, request, recording->encoder.writer);
    return EXIT_SUCCESS;
}

bool setup_connect(struct recording *recording, const _Atomic int *cancel) {
    const char *audio = recording->request->audio;
    recording->pulse = audio ? pulse_open(audio, cancel) : NULL;
    return !audio || recording->pulse;
}
