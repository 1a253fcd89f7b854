#include "tools/record/recording.h"

#include "platform/error.h"
#include "platform/system.h"
#include "tools/frame_csv.h"
#include "tools/record/stream_notes.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_COMPLAINTS = 5 };

static bool is_live(const struct recording *recording) {
    return recording->request->video.clock == GLTAP_CLOCK_LIVE;
}

static bool has_live_file(const struct recording *recording) {
    return recording->has_file && is_live(recording);
}

static double step_ns(const struct recording *recording) {
    return 1e9 * recording->request->video.rate_denominator /
           recording->request->video.rate_numerator;
}

/* ---- Opening ---- */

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
    config.cap_rate = is_live(recording) && request->rate.numerator;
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
    recording->by_steps = is_live(recording) && (bare || config.constant_rate);
    if (recording->by_steps || config.cap_rate)
        recording->encoder.step_ns = llround(step_ns(recording));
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
                    .when_full = is_live(recording) ? GLTAP_FULL_DROP_NEWEST : GLTAP_FULL_BLOCK,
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
        .period_ns =
            is_live(recording) && request->rate.numerator ? llround(step_ns(recording)) : 0};
}

/* An empty file would make the next attempt fail. If it is not empty, the program wrote it. Only
 * the writer knows the first numbered file's name, and closing the writer removes that file. */
static void remove_new_file(const struct recording *recording) {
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

int recording_open(struct recording *recording, const struct request *request) {
    recording->request = request;
    recording->receiver.descriptor = -1;
    recording->has_standard_output =
        is_standard_output(request->video_path) || is_standard_output(request->csv_path);
    struct channel_order order = plain_order(recording);
    snprintf(order.title, sizeof order.title, "%s", request->title ? request->title : "");
    const int status = open_parts(recording, &order);
    if (status != EXIT_SUCCESS) {
        remove_new_file(recording);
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

bool recording_connect(struct recording *recording, const _Atomic int *cancel) {
    const char *audio = recording->request->audio;
    recording->pulse = audio ? pulse_open(audio, cancel) : NULL;
    return !audio || recording->pulse;
}

/* ---- Running ---- */

/* A live file must resume with what the window shows by then, so it gets frames in a pause too.
 * Otherwise the hook sends none. An open size lets --paused sit out a splash screen. */
void recording_pause(struct recording *recording, bool paused) {
    if (recording->stopped || paused == (recording->limits.paused_ns != 0))
        return;
    const bool live_file = has_live_file(recording);
    if (live_file && paused && !recording->first_ns)
        receiver_open_size(&recording->receiver);
    if (live_file)
        gltap_writer_pause(recording->encoder.writer, paused);
    limits_pause(&recording->limits, paused, gltap_now_ns());
    recording->receiver.channel->paused = paused && !live_file;
    recording->was_paused = true;
    progress_clear(&recording->progress);
    if (paused)
        warnx("paused; `kill -USR2 %ld` goes on", (long)getpid());
    else
        warnx("resumed");
}

/* Returns whether a frame of this moment is within the limits. */
static bool admit(struct recording *recording, int64_t submit_ns) {
    if (!recording->first_ns)
        recording->first_ns = submit_ns;
    recording->last_ns = submit_ns;
    window_notes_add_frame(&recording->window_notes, &recording->receiver, submit_ns,
                           is_live(recording)
                               ? limits_length_ns(&recording->limits, submit_ns)
                               : llround((double)recording->limits.frames * step_ns(recording)));
    const bool too_late = limits_time_is_up(&recording->limits, submit_ns);
    recording->full = too_late || limits_add_frame(&recording->limits, submit_ns);
    return !too_late;
}

/* An old CSV stays until there is a line to put in its place. */
static void begin_csv(struct recording *recording) {
    if (!recording->csv.file || recording->frame_log.csv)
        return;
    if (output_begin(&recording->csv)) {
        recording->frame_log.csv = recording->csv.file;
        frame_csv_write_header(recording->csv.file);
    } else {
        output_abandon(&recording->csv);
    }
}

/* Returns whether the frame is within the limits. One from a pause is for the writer alone. */
static bool count(struct recording *recording, const struct channel_report *report) {
    if (recording->first_ns && is_live(recording) &&
        limits_is_in_pause(&recording->limits, report->submit_ns)) {
        recording->uncounted++;
        recording->last_ns = report->dropped ? recording->last_ns : report->submit_ns;
        return true;
    }
    if (!report->dropped && !admit(recording, report->submit_ns))
        return false;
    recording->refused += report->dropped && report->refused;
    frame_log_add(&recording->frame_log, report);
    return true;
}

static void set_opening(struct recording *recording, struct parcel *parcel) {
    if (recording->opening)
        receiver_release(recording->opening);
    recording->opening = parcel;
}

/* Begins the file, at the end of the pause, with the picture that was on show then. */
static void use_opening(struct recording *recording) {
    struct parcel *parcel = recording->opening;
    if (!parcel || recording->limits.paused_ns)
        return;
    if (!receiver_fix_size(&recording->receiver, parcel)) {
        set_opening(recording, NULL);
        return;
    }
    recording->opening = NULL;
    recording->uncounted--;
    parcel->frame.submit_ns = recording->limits.last_pause_ns[1];
    admit(recording, parcel->frame.submit_ns);
    begin_csv(recording);
    frame_log_add(&recording->frame_log, &recording->opening_report);
    encoder_add(&recording->encoder, parcel);
}

/* Returns whether a swap is dealt with, because it comes before a live file's first frame. */
static bool precedes_file(struct recording *recording, const struct channel_report *report,
                          struct parcel *parcel) {
    if (recording->first_ns || !has_live_file(recording))
        return false;
    if (!limits_is_in_pause(&recording->limits, report->submit_ns)) {
        use_opening(recording);
        if (!parcel || receiver_fix_size(&recording->receiver, parcel))
            return false;
    }
    recording->uncounted++;
    if (parcel) {
        set_opening(recording, parcel);
        recording->opening_report = *report;
    }
    return true;
}

static void take(struct recording *recording, struct channel_report *report,
                 struct parcel *parcel) {
    if (precedes_file(recording, report, parcel))
        return;
    if (recording->full) { /* the opening picture was the only frame wanted */
        if (parcel)
            receiver_release(parcel);
        return;
    }
    begin_csv(recording);
    /* A window's last frame may arrive after its successor's first. */
    report->dropped |= report->submit_ns < recording->last_ns;
    const bool in_time = count(recording, report);
    if (!parcel)
        return;
    parcel->frame.submit_ns = report->submit_ns;
    if (report->dropped || !in_time || recording->encoder.failed)
        receiver_release(parcel);
    else
        encoder_add(&recording->encoder, parcel);
}

static void take_reports(struct recording *recording, bool last_call) {
    struct channel_report report;
    struct parcel *parcel;
    for (int i = 0; i < CHANNEL_REPORTS && !recording->full; i++) {
        if (!receiver_take(&recording->receiver, last_call, &report, &parcel))
            break;
        receiver_renderer(&recording->receiver, &recording->frame_log.renderer);
        recording->frame_log.format = recording->receiver.order.taps[report.tap].format;
        if (recording->has_file && report.dropped && report.crowded)
            gltap_writer_count_drop(recording->encoder.writer);
        take(recording, &report, parcel);
    }
}

static void print_errors(struct recording *recording) {
    text message;
    if (receiver_complaint(&recording->receiver, &message) &&
        recording->complaints < MOST_COMPLAINTS) {
        if (recording->complaints++ == 0)
            recording->trouble_ns = gltap_now_ns();
        progress_clear(&recording->progress);
        warnx("in the program: %s", message.bytes);
    }
    if (pulse_has_just_lost_server(recording->pulse)) {
        progress_clear(&recording->progress);
        warnx("the sound server has gone; the picture is still being recorded");
    }
    if (recording->encoder.failed && !recording->told_of_failure) {
        recording->told_of_failure = true;
        progress_clear(&recording->progress);
        warnx("%s", recording->encoder.error.bytes);
    }
}

/* Nobody should play for an hour, and learn only then that nothing was recorded. */
static void explain_silence(struct recording *recording) {
    if (recording->told_of_silence || recording->stopped || recording->complaints ||
        recording->receiver.channel->takeover_count ||
        gltap_now_ns() - recording->receiver.opened_ns < 3 * SECOND)
        return;
    recording->told_of_silence = true;
    progress_clear(&recording->progress);
    window_notes_explain_silence(&recording->receiver,
                                 "nothing has been captured yet, and gltap keeps waiting");
}

static void show_progress(struct recording *recording) {
    if (!progress_due(&recording->progress) || recording_is_complete(recording))
        return;
    if (recording->stopped)
        progress_show(&recording->progress, "gltap: finishing the file");
    else if (recording->limits.paused_ns && recording->progress.terminal)
        progress_show(&recording->progress, "gltap: paused");
    else if (!recording->first_ns && recording->progress.terminal)
        progress_show(&recording->progress, "gltap: waiting for the first frame");
    else if (recording->first_ns && !recording->limits.paused_ns)
        progress_show(&recording->progress,
                      "gltap: %.1f s, %" PRIu64 " frames, %" PRIu64 " dropped, call %.2f ms%s",
                      (double)limits_length_ns(&recording->limits, gltap_now_ns()) / 1e9,
                      recording->frame_log.frames, recording->frame_log.dropped,
                      (double)timings_percentile(&recording->frame_log.calls, 50) / 1e6,
                      recording->encoder.failed ? "; the file has failed" : "");
}

static uint64_t frames_under_way(const struct recording *recording) {
    const uint64_t submitted = recording->receiver.channel->submitted;
    const uint64_t known =
        recording->frame_log.frames + recording->frame_log.dropped + recording->uncounted;
    return submitted > known ? submitted - known : 0;
}

/* After a pause, a still window sends no frame that would begin the file. The pause's last frames
 * get a moment to arrive. */
static void begin_still(struct recording *recording) {
    if (recording->first_ns || recording->limits.paused_ns)
        return;
    if (!receiver_has_sender(&recording->receiver))
        set_opening(recording, NULL);
    else if (recording->stopped || !frames_under_way(recording) ||
             gltap_now_ns() - recording->limits.last_pause_ns[1] > SECOND / 2)
        use_opening(recording);
}

/* Keeps the file up with the clock while the program does not swap. */
static void follow_clock(struct recording *recording) {
    const int64_t now_ns = gltap_now_ns();
    const bool on_show = receiver_has_sender(&recording->receiver);
    if (on_show)
        recording->shown_ns = now_ns;
    /* A swap is counted only once its submit has returned, and a frame may never arrive. With no
     * window, the recording may turn out to have ended already. */
    const uint64_t under_way = frames_under_way(recording);
    const bool calm = on_show && under_way <= recording->lost;
    const int64_t still_ns = now_ns - (calm ? SECOND / 20 : 2 * SECOND);
    if (calm || still_ns > recording->last_ns)
        recording->lost = under_way;
    if (recording->has_file && still_ns > recording->last_ns)
        encoder_advance(&recording->encoder, still_ns);
    recording->full = limits_time_is_up(&recording->limits, still_ns);
}

static bool writer_has_its_frames(const struct recording *recording) {
    gltap_record_stats stats;
    return recording->encoder.step_ns && recording->request->frames &&
           gltap_writer_get_stats(recording->encoder.writer, &stats) == GLTAP_OK &&
           (recording->encoder.failed ? recording->frame_log.frames : stats.written) >=
               (uint64_t)recording->request->frames;
}

/* Whether --duration has passed, and the program could never be captured. */
static bool is_overdue(const struct recording *recording) {
    return recording->request->duration_ns && !recording->first_ns && recording->trouble_ns &&
           gltap_now_ns() - recording->trouble_ns > recording->request->duration_ns + SECOND / 2;
}

static void mark_stretch(struct recording *recording) {
    const struct limits *limits = &recording->limits;
    const int64_t resumed_ns = limits->last_pause_ns[1];
    if (recording->first_ns)
        pulse_set_stretch(recording->pulse,
                          resumed_ns > recording->first_ns ? resumed_ns : recording->first_ns,
                          limits->paused_ns ? limits->paused_ns : NEVER);
}

void recording_update(struct recording *recording) {
    if (!recording->stopped) {
        take_reports(recording, false);
        begin_still(recording);
        mark_stretch(recording);
        if (!recording->full && recording->first_ns && is_live(recording))
            follow_clock(recording);
        recording->full |= is_overdue(recording) || writer_has_its_frames(recording);
    }
    print_errors(recording);
    replays_update(&recording->replays, &recording->progress);
    if (recording->request->video.stream_url && !recording->stopped)
        stream_notes_update(recording->encoder.writer, &recording->stream_is_lost,
                            &recording->progress);
    /* After the file has failed, go on counting frames if a CSV or a limit still needs them. */
    if (recording->encoder.failed && !recording->csv.file && !recording->request->frames &&
        !recording->request->duration_ns)
        recording_stop(recording);
    explain_silence(recording);
    show_progress(recording);
}

void recording_stop(struct recording *recording) {
    if (recording->stopped)
        return;
    recording->stopped = true;
    if (recording->full || receiver_has_sender(&recording->receiver))
        recording->shown_ns = gltap_now_ns();
    recording->receiver.channel->stopped = true;
    take_reports(recording, true);
    begin_still(recording);
    set_opening(recording, NULL);
    if (!recording->full)
        recording->lost = frames_under_way(recording);
    if (!recording->has_file)
        return;
    replays_end(&recording->replays, &recording->progress);
    encoder_advance(&recording->encoder, recording->shown_ns);
    pulse_stop(recording->pulse);
    encoder_end(&recording->encoder);
}

bool recording_is_complete(const struct recording *recording) {
    return recording->stopped && (!recording->has_file || recording->encoder.done);
}

/* ---- Closing ---- */

bool recording_finish(struct recording *recording) {
    recording_stop(recording);
    if (recording->has_file)
        encoder_join(&recording->encoder);
    print_errors(recording);
    progress_clear(&recording->progress);
    frame_log_flush(&recording->frame_log);
    bool succeeded =
        !recording->encoder.failed &&
        (recording->frame_log.frames || !(recording->complaints || recording->receiver.refused));
    /* A stream beside a file never fails the recording. */
    const bool only_streams = recording->request->video.stream_url &&
                              !recording->request->video_path &&
                              !recording->request->video.replay_ns;
    if (recording->replays.failed ||
        (only_streams && recording->frame_log.frames && !recording->encoder.stats.stream_sent))
        succeeded = false;
    if (!recording->frame_log.frames)
        remove_new_file(recording);
    if (!recording->frame_log.frames && !recording->frame_log.dropped)
        output_abandon(&recording->csv);
    else if (recording->request->csv_path)
        succeeded = recording->frame_log.csv && output_end(&recording->csv) && succeeded;
    return succeeded;
}

void recording_close(struct recording *recording) {
    pulse_close(recording->pulse);
    receiver_close(&recording->receiver);
}
