#include "tools/record/recording.h"

#include "tools/frame_csv.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SECOND = 1000000000, MOST_COMPLAINTS = 5 };

static bool is_live(const recording *run) {
    return run->asked->video.clock == GLTAP_CLOCK_LIVE;
}

static double step_ns(const recording *run) {
    return 1e9 * run->asked->video.rate_denominator / run->asked->video.rate_numerator;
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

static int open_csv(recording *run) {
    const request *asked = run->asked;
    if (!output_open(&run->csv, "--csv", asked->csv_path))
        return EXIT_FAILURE;
    const int descriptor = fileno(run->csv.file);
    if (asked->video_path && (leads_to(asked->video_path, descriptor) ||
                              (run->csv.file == stdout && strcmp(asked->video_path, "-") == 0))) {
        warnx("-o and --csv would both write to '%s'; give each a file of its own",
              asked->csv_path);
        return EXIT_USAGE;
    }
    struct stat status;
    if (!run->csv.opened.created && !asked->video.overwrite &&
        !is_standard_output(asked->csv_path) && fstat(descriptor, &status) == 0 &&
        S_ISREG(status.st_mode)) {
        warnx("'%s' exists; add --overwrite to replace it", asked->csv_path);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static bool has_timestamps(const char *container) {
    static const char *const names[] = {"mp4", "mov", "mkv", "webm", "png"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(container, names[i]) == 0)
            return true;
    }
    return false;
}

static int open_writer(recording *run, struct channel_order *order) {
    const char *path = run->asked->video_path;
    gltap_writer **writer = &run->file.writer;
    struct stat status;
    const bool exists = strcmp(path, "-") == 0 || lstat(path, &status) == 0;
    int held = 0;
    gltap_record_stats stats;
    gltap_status result = gltap_writer_open(path, &run->asked->video, writer);
    if (result == GLTAP_OK) {
        run->file_is_new = !exists;
        result = gltap_writer_configure(*writer, 0, 0, &order->tap, &held);
    }
    if (result == GLTAP_OK)
        result = gltap_writer_get_stats(*writer, &stats);
    if (result != GLTAP_OK) {
        const char *why = gltap_last_error();
        const bool kept = result == GLTAP_ERR_IO && strstr(why, "overwrite");
        warnx("%s%s", why, kept ? " (--overwrite)" : "");
        return result == GLTAP_ERR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    }
    run->numbered = strcmp(stats.container, "png") == 0;
    run->file.may_repeat = is_live(run) && run->asked->duration_ns && !run->numbered;
    run->by_steps = is_live(run) && !has_timestamps(stats.container);
    order->slots_bytes = UINT64_C(4) << 30;
    order->least_slots = held + 4;
    return EXIT_SUCCESS;
}

static struct channel_order plain_order(const recording *run) {
    const request *asked = run->asked;
    return (struct channel_order){
        .tap = {.method = asked->method,
                .format = asked->format,
                .when_full = is_live(run) ? GLTAP_FULL_DROP_NEWEST : GLTAP_FULL_BLOCK,
                .matrix = asked->video.matrix,
                .width = asked->video.width,
                .height = asked->video.height,
                .stretch = asked->video.stretch,
                .full_range = asked->video.full_range,
                .keep_alpha = asked->video.alpha},
        .period_ns = is_live(run) && asked->rate.numerator ? llround(step_ns(run)) : 0};
}

/* Where frames are steps, a duration is a number of them. */
static void set_frame_limit(recording *run) {
    run->frame_limit = run->asked->frames;
    if (!run->asked->duration_ns || (is_live(run) && !run->by_steps))
        return;
    const int64_t steps = llround(fmax((double)run->asked->duration_ns / step_ns(run), 1));
    if (!run->frame_limit || steps < run->frame_limit)
        run->frame_limit = steps;
}

/* An empty file would only stand in the way of the next try. One that is not empty is the
 * program's. Only the writer knows the first PNG's name, and closing it replaces nothing. */
static void remove_new_file(const recording *run) {
    const char *path = run->asked->video_path;
    struct stat status;
    if (run->numbered)
        gltap_writer_close(run->file.writer, NULL);
    else if (run->file_is_new && lstat(path, &status) == 0 && status.st_size == 0)
        unlink(path);
}

int recording_open(recording *run, const request *asked) {
    run->asked = asked;
    run->end.descriptor = -1;
    run->has_standard_output =
        is_standard_output(asked->video_path) || is_standard_output(asked->csv_path);
    struct channel_order order = plain_order(run);
    int status = asked->csv_path ? open_csv(run) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS && asked->video_path)
        status = open_writer(run, &order);
    run->has_file = run->file.writer != NULL;
    set_frame_limit(run);
    if (status == EXIT_SUCCESS &&
        (!receiver_open(&run->end, &order) ||
         (run->has_file && !encoder_start(&run->file, run->frame_limit, &run->end))))
        status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS) {
        remove_new_file(run);
        output_abandon(&run->csv);
        receiver_close(&run->end);
        return status;
    }
    const char *slash = strrchr(asked->command[0], '/');
    run->book.program = slash ? slash + 1 : asked->command[0];
    run->book.format = order.tap.format;
    run->book.start_ns = run->end.opened_ns;
    run->line = progress_start();
    return EXIT_SUCCESS;
}

/* ---- Running ---- */

/* A window that stands still is on show all the same, so its last frame, which was at `shown_ns`,
 * comes again as the file's last step. A shortfall that nobody would notice is left. */
static void end_at_duration(recording *run, int64_t shown_ns) {
    const int64_t last_step_ns = run->by_steps
                                     ? llround((double)(run->frame_limit - 1) * step_ns(run))
                                     : run->asked->duration_ns - llround(step_ns(run));
    run->full = true;
    if (run->by_steps || last_step_ns - shown_ns > SECOND / 10)
        run->file.repeat_ns = last_step_ns;
}

/* A frame's time in the file, or -1 if it is past the end. */
static int64_t place_in_time(recording *run, int64_t submit_ns) {
    if (!run->first_ns)
        run->first_ns = submit_ns;
    const int64_t time_ns = submit_ns - run->first_ns, before_ns = run->last_ns - run->first_ns;
    run->last_ns = submit_ns;
    if (run->by_steps && run->frame_limit) {
        /* The writer fills the steps before this frame, so the count comes out exact. */
        const double last_step_ns = (double)(run->frame_limit - 1) * step_ns(run);
        run->full = (double)time_ns >= last_step_ns;
        return run->full ? (int64_t)last_step_ns : time_ns;
    }
    if (is_live(run) && run->asked->duration_ns && time_ns >= run->asked->duration_ns) {
        end_at_duration(run, before_ns);
        return -1;
    }
    run->full = run->book.frames + 1 == (uint64_t)run->frame_limit;
    return time_ns;
}

/* An old CSV stays until there is a line to put in its place. */
static void begin_csv(recording *run) {
    if (!run->csv.file || run->book.csv)
        return;
    if (output_begin(&run->csv)) {
        run->book.csv = run->csv.file;
        frame_csv_write_header(run->csv.file);
    } else {
        output_abandon(&run->csv);
    }
}

static void take(recording *run, struct channel_report *report, parcel *pixels) {
    begin_csv(run);
    /* A window's last frame may arrive after its successor's first. */
    report->dropped |= report->submit_ns < run->last_ns;
    const int64_t time_ns = report->dropped ? 0 : place_in_time(run, report->submit_ns);
    if (time_ns >= 0)
        ledger_add(&run->book, report);
    if (!pixels)
        return;
    pixels->frame.submit_ns = time_ns;
    if (report->dropped || time_ns < 0 || run->file.failed)
        receiver_release(pixels);
    else
        encoder_add(&run->file, pixels);
}

static void take_reports(recording *run, bool last_call) {
    struct channel_report report;
    parcel *pixels;
    for (int i = 0; i < CHANNEL_REPORTS && !run->full; i++) {
        if (!receiver_take(&run->end, last_call, &report, &pixels))
            break;
        receiver_renderer(&run->end, &run->book.renderer);
        take(run, &report, pixels);
    }
}

static void tell_of_trouble(recording *run) {
    text message;
    if (receiver_complaint(&run->end, &message) && run->complaints < MOST_COMPLAINTS) {
        if (run->complaints++ == 0)
            run->trouble_ns = gltap_now_ns();
        progress_clear(&run->line);
        warnx("in the program: %s", message.bytes);
    }
    if (run->file.failed && !run->told_of_failure) {
        run->told_of_failure = true;
        progress_clear(&run->line);
        warnx("%s", run->file.error.bytes);
    }
}

static void show_progress(recording *run) {
    if (!progress_due(&run->line) || recording_is_complete(run))
        return;
    if (run->stopped)
        progress_show(&run->line, "gltap: finishing the file");
    else if (!run->first_ns && run->line.terminal)
        progress_show(&run->line, "gltap: waiting for the first frame");
    else if (run->first_ns)
        progress_show(&run->line,
                      "gltap: %.1f s, %" PRIu64 " frames, %" PRIu64 " dropped, call %.2f ms%s",
                      (double)(gltap_now_ns() - run->first_ns) / 1e9, run->book.frames,
                      run->book.dropped, (double)timings_percentile(&run->book.calls, 50) / 1e6,
                      run->file.failed ? "; the file has failed" : "");
}

/* For a program that has stopped swapping, or never could be captured. */
static bool is_overdue(const recording *run) {
    const int64_t since_ns = run->first_ns ? run->first_ns : run->trouble_ns;
    return run->asked->duration_ns && since_ns && (is_live(run) || !run->first_ns) &&
           gltap_now_ns() - since_ns > run->asked->duration_ns + SECOND / 2;
}

void recording_update(recording *run) {
    if (!run->stopped) {
        take_reports(run, false);
        if (!run->full && is_overdue(run))
            end_at_duration(run, run->last_ns - run->first_ns);
    }
    tell_of_trouble(run);
    /* After a failure the frames are still counted if that is how the program ends. */
    if (run->file.failed && !run->csv.file && !run->asked->frames && !run->asked->duration_ns)
        recording_stop(run);
    show_progress(run);
}

void recording_stop(recording *run) {
    if (run->stopped)
        return;
    run->stopped = true;
    const bool abandoned = !receiver_has_sender(&run->end);
    run->end.channel->stopped = true;
    take_reports(run, true);
    const uint64_t submitted = run->end.channel->submitted;
    const uint64_t known = run->book.frames + run->book.dropped;
    if (abandoned && !run->full && submitted > known)
        run->lost = submitted - known;
    if (run->has_file)
        encoder_end(&run->file);
}

bool recording_is_complete(const recording *run) {
    return run->stopped && (!run->has_file || run->file.done);
}

/* ---- Closing ---- */

static void describe_file(const recording *run) {
    const gltap_record_stats *stats = &run->file.stats;
    text path = {0};
    text_add(&path, "%s", run->asked->video_path);
    fprintf(stderr, "file     %s: %" PRIu64 " frames, %.2f s, %dx%d %s %s, %.1f MB", path.bytes,
            stats->written + stats->repeated, (double)stats->duration_ns / 1e9, stats->width,
            stats->height, stats->encoder, stats->pixel_format, (double)stats->bytes / 1e6);
    if (stats->repeated || stats->left_out)
        fprintf(stderr, " (%" PRIu64 " repeated and %" PRIu64 " left out, to keep to the rate)",
                stats->repeated, stats->left_out);
    fputc('\n', stderr);
}

static void summarise(const recording *run) {
    if (run->end.refused)
        warnx("%" PRIu64 " reports made no sense: the program has written over the shared memory",
              run->end.refused);
    if (run->book.frames) {
        ledger_summarise(&run->book, run->lost);
        if (run->has_file && !run->file.failed)
            describe_file(run);
    } else if (run->complaints || run->end.refused) {
        warnx("nothing was captured");
    } else {
        warnx("nothing was captured: no GLX or EGL swap was seen. Vulkan, static, set-uid, 32-bit "
              "and sandboxed programs cannot be recorded, nor one that hands its work to a copy "
              "that was already running");
    }
}

bool recording_close(recording *run, bool ran) {
    recording_stop(run);
    if (run->has_file)
        encoder_join(&run->file);
    tell_of_trouble(run);
    progress_clear(&run->line);
    ledger_flush(&run->book);
    bool sound = !run->file.failed && (run->book.frames || !(run->complaints || run->end.refused));
    if (!run->book.frames)
        remove_new_file(run);
    if (!run->book.frames && !run->book.dropped)
        output_abandon(&run->csv);
    else if (run->asked->csv_path)
        sound = run->book.csv && output_end(&run->csv) && sound;
    if (ran)
        summarise(run);
    receiver_close(&run->end);
    return sound;
}
