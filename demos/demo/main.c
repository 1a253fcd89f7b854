/* gltap-demo: draws into a texture, taps it or the window that shows it, and reports what that
 * cost. */
#include "arguments.h"
#include "consumer.h"
#include "display.h"
#include "picture.h"
#include "recording.h"
#include "tools/scene/canvas.h"

#include "tools/common/progress.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SECOND_NS INT64_C(1000000000)

enum { SOFTWARE_SECONDS = 10, LONGEST_NAP_NS = 50000000, UNPACED_CHECK_RATE = 600 };

typedef struct demo {
    arguments asked;
    display screen;
    canvas picture;
    consumer sink;
    progress line;
    gltap *tap;
    recording film; /* with --out, in place of the tap */
    FILE *report;
    bool software;
    int64_t stop_ns;          /* no frame but the first starts after this */
    int64_t start_ns, end_ns; /* of the counted frames, as are these: */
    int64_t drawn, dropped;
} demo;

static atomic_bool interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

static void on_log(gltap_log_level level, const char *message, void *user) {
    (void)user;
    if (level != GLTAP_LOG_INFO)
        warnx("%s: %s", gltap_log_level_name(level), message);
}

static bool succeeded(const demo *run, gltap_status status) {
    if (status < 0) {
        progress_clear(&run->line);
        warnx("%s", gltap_last_error());
    }
    return status >= 0;
}

static bool create_tap(demo *run) {
    const arguments *asked = &run->asked;
    if (asked->verify) {
        run->sink.expected = pattern_create(asked->format, asked->width, asked->height,
                                            asked->fps > 0 ? asked->fps : UNPACED_CHECK_RATE);
        if (!run->sink.expected) {
            warnx("no memory for the test pattern");
            return false;
        }
    }
    const gltap_config config = {
        .method = asked->method,
        .format = asked->format,
        .slot_count = asked->slot_count,
        .when_full = asked->fps > 0 ? GLTAP_FULL_DROP_NEWEST : GLTAP_FULL_BLOCK,
        .on_frame = consumer_take,
        .on_log = on_log,
        .user = &run->sink,
    };
    if (asked->out)
        return succeeded(run, recording_open(&run->film, asked, config));
    bool created = succeeded(run, gltap_create(&config, &run->tap));
    run->sink.tap = run->tap;
    return created;
}

static void draw(const demo *run, int64_t number) {
    double fps = run->asked.fps > 0 ? run->asked.fps : 60;
    canvas_draw(&run->picture, (uint32_t)number, (double)number / fps);
}

static gltap_status submit(const demo *run, int64_t number, frame_purpose purpose) {
    gltap_source source = {.pts = number, .tag = purpose};
    if (run->screen.is_source)
        display_paint(&run->screen, &run->picture);
    else
        source.texture = run->picture.texture;
    return run->asked.out ? recording_submit(&run->film, source) : gltap_submit(run->tap, &source);
}

/* Drivers compile shaders at the first draw, and gltap allocates at the first submit. Frames
 * numbered below 0 get that done before the clock starts. They are held, so that every slot's
 * memory has been used once. A software renderer would take too long over so many of the scene. */
static bool warm_up(demo *run) {
    if (run->asked.out)
        return true; /* a recorder does it all in its first submit */
    const int frames = run->software && !run->asked.verify ? 1 : run->asked.slot_count;
    bool going = true;
    for (int number = -frames; going && number < 0 && !interrupted; number++) {
        draw(run, number);
        going = succeeded(run, submit(run, number, FRAME_HELD));
        display_show(&run->screen, &run->picture);
    }
    glFinish();
    if (!succeeded(run, gltap_flush(run->tap)))
        return false;
    consumer_release(&run->sink);
    return going;
}

static void show_progress(demo *run) {
    if (!progress_due(&run->line))
        return;
    char total[32] = "", wrong[32] = "";
    if (run->asked.frames > 0)
        snprintf(total, sizeof total, " of %" PRId64, run->asked.frames);
    if (run->asked.verify)
        snprintf(wrong, sizeof wrong, ", %" PRId64 " wrong", (int64_t)run->sink.wrong);
    double seconds = (double)(gltap_now_ns() - run->start_ns) / 1e9;
    progress_show(&run->line, "frame %" PRId64 "%s, %.1f a second, %" PRId64 " dropped%s",
                  run->drawn, total, (double)run->sink.received / seconds, run->dropped, wrong);
}

/* Returns false if the run is to end instead. */
static bool wait_until(demo *run, int64_t due_ns) {
    while (!interrupted && !display_dismissed(&run->screen) && gltap_now_ns() < run->stop_ns) {
        show_progress(run);
        int64_t left_ns = due_ns - gltap_now_ns();
        if (left_ns <= 0)
            return true;
        nanosleep(&(struct timespec){0, left_ns < LONGEST_NAP_NS ? left_ns : LONGEST_NAP_NS}, NULL);
    }
    return false;
}

static bool play(demo *run) {
    const int64_t period_ns = run->asked.fps > 0 ? (int64_t)(1e9 / run->asked.fps) : 0;
    int64_t due_ns = run->start_ns = gltap_now_ns();
    do {
        /* After a stall, go on from now: catching up in a burst would overrun the ring. */
        if (gltap_now_ns() - due_ns > period_ns)
            due_ns = gltap_now_ns();
        due_ns += period_ns;

        draw(run, run->drawn);
        gltap_status status = submit(run, run->drawn, FRAME_COUNTED);
        if (!succeeded(run, status))
            return false;
        if (run->asked.out && run->drawn == 0) {
            run->start_ns = gltap_now_ns();
            due_ns = run->start_ns + period_ns;
        }
        run->drawn++;
        run->dropped += status != GLTAP_OK; /* no free slot, or a minimised window */
        display_show(&run->screen, &run->picture);
    } while (run->drawn != run->asked.frames && wait_until(run, due_ns));

    progress_clear(&run->line);
    bool flushed =
        succeeded(run, run->asked.out ? recording_close(&run->film) : gltap_flush(run->tap));
    run->end_ns = gltap_now_ns() > due_ns ? gltap_now_ns() : due_ns;
    return flushed;
}

static void print_timings(FILE *report, const char *name, const timings *all) {
    fprintf(report, "%-9s median %.3f ms, p99 %.3f ms, worst %.3f ms\n", name,
            (double)timings_percentile(all, 50) / 1e6, (double)timings_percentile(all, 99) / 1e6,
            (double)all->worst_ns / 1e6);
}

static void print_verdict(FILE *report, const consumer *sink) {
    print_timings(report, "check", &sink->check);
    if (sink->wrong == 0)
        fprintf(report, "verify    passed: no wrong pixel in %" PRId64 " frames\n",
                (int64_t)sink->received);
    else
        fprintf(report, "verify    FAILED: %" PRId64 " wrong, first frame %" PRId64 ": %s\n",
                (int64_t)sink->wrong, sink->first_wrong, sink->first_fault.text);
}

/* Returns whether every frame that was not dropped came through, and came through right. */
static bool summarise(const demo *run) {
    const arguments *asked = &run->asked;
    FILE *report = run->report;
    gltap_stats stats = run->film.stats.tap;
    if (!asked->out && !succeeded(run, gltap_get_stats(run->tap, &stats)))
        return false;
    const int64_t received = run->sink.received, lost = run->drawn - run->dropped - received;
    const double seconds = (double)(run->end_ns - run->start_ns) / 1e9;

    fprintf(report, "renderer  %s%s, OpenGL %s, %s\n", (const char *)glGetString(GL_RENDERER),
            run->software ? " (software)" : "", (const char *)glGetString(GL_VERSION),
            run->screen.window ? "in a window" : "headless");
    fprintf(report, "method    %s\nreason    %s\n", gltap_method_name(stats.method), stats.reason);
    fprintf(report, "source    %s\n",
            run->screen.is_source ? "the window's back buffer" : "a texture");
    fprintf(report,
            "frames    %dx%d %s: %" PRId64 " delivered, %" PRId64 " dropped, %" PRId64 " failed\n",
            asked->width, asked->height,
            gltap_format_name(asked->out ? run->film.format : asked->format), received,
            run->dropped, lost);
    fprintf(report, "rate      %.2f frames a second over %.2f s ", (double)received / seconds,
            seconds);
    if (asked->fps > 0)
        fprintf(report, "(asked for %.5g)\n", asked->fps);
    else
        fputs("(unpaced)\n", report);
    print_timings(report, "call", &run->sink.call);
    print_timings(report, "latency", &run->sink.latency);
    if (asked->verify)
        print_verdict(report, &run->sink);
    if (asked->out)
        recording_summarise(&run->film, report);
    fflush(report);
    return lost == 0 && run->sink.wrong == 0;
}

/* The canvas still holds the last frame. Capturing it again now costs the run no slot or time. */
static bool save_picture(demo *run) {
    if (!succeeded(run, submit(run, run->drawn - 1, FRAME_HELD)) ||
        !succeeded(run, gltap_flush(run->tap)))
        return false;
    if (run->sink.held_count == 0) {
        warnx("--png: the frame was not delivered, so '%s' is not written", run->asked.png);
        return false;
    }
    bool saved = picture_save(run->asked.png, run->sink.held[0]);
    consumer_release(&run->sink);
    if (saved)
        printf("picture   %s\n", run->asked.png);
    return saved;
}

static void allow_for_software(demo *run) {
    run->software = graphics_is_software();
    run->stop_ns = INT64_MAX;
    if (!run->software)
        return;
    warnx("%s is a software renderer: these figures say nothing about a GPU",
          (const char *)glGetString(GL_RENDERER));
    if (!run->asked.frames_given) {
        warnx("stopping after %d seconds; --frames overrides that", SOFTWARE_SECONDS);
        run->stop_ns = gltap_now_ns() + SOFTWARE_SECONDS * SECOND_NS;
    }
}

static bool perform(demo *run) {
    const canvas_subject subject = run->asked.verify ? CANVAS_PATTERN : CANVAS_PLANET;
    if (!canvas_create(&run->picture, subject, run->asked.width, run->asked.height)) {
        warnx("%s", run->picture.error);
        return false;
    }
    if (!create_tap(run))
        return false;
    allow_for_software(run);
    if (!warm_up(run))
        return false;
    run->line = progress_start();
    if (!play(run))
        return false;
    bool right = summarise(run);
    bool saved = !run->asked.png || save_picture(run);
    if (right && run->sink.wrong > 0)
        warnx("the saved frame is wrong: %s", run->sink.first_fault.text);
    return right && saved && run->sink.wrong == 0;
}

int main(int argc, char **argv) {
    static demo run;
    run.asked = arguments_parse(argc, argv);
    run.report = run.asked.out && strcmp(run.asked.out, "-") == 0 ? stderr : stdout;
    if (run.asked.png && !picture_can_save(run.asked.png, run.asked.width, run.asked.height))
        return EXIT_FAILURE;

    const struct sigaction stop = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);

    if (!display_open(&run.screen, &run.asked))
        return EXIT_FAILURE;
    bool right = perform(&run);
    recording_close(&run.film); /* still open only after a failure that has been told */
    if (!succeeded(&run, gltap_destroy(run.tap)))
        return EXIT_FAILURE; /* the tap may still be using the pattern and the context */
    pattern_destroy(run.sink.expected);
    display_close(&run.screen);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
