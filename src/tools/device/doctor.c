/* gltap doctor: where a readback's time goes, and what is wrong with this machine. */
#include "tools/commands.h"
#include "tools/common/choice.h"
#include "tools/common/memory.h"
#include "tools/common/options.h"
#include "tools/device/judgement.h"
#include "tools/device/scene.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

static const char help[] =
    "Usage: gltap doctor [OPTION]...\n"
    "Finds out why frames come back slowly on this machine, and which sizes and formats fit.\n"
    "\n"
    "  --device best|N  the GPU, by its number in `gltap devices` (default: GL's first)\n"
    "  --size SIZE      the frame to time: 3840x2160, 1080p and so on (default 4K)\n"
    "  --link RATE      measure nothing, and calculate what fits a link of 2.5GiB/s, 6GB/s,\n"
    "                   22Gbit/s and so on\n" REPORT_HELP;

enum { OPTION_SIZE = OPTION_OWN, OPTION_LINK };

static const struct option options[] = {{"device", required_argument, NULL, OPTION_DEVICE},
                                        {"size", required_argument, NULL, OPTION_SIZE},
                                        {"link", required_argument, NULL, OPTION_LINK},
                                        REPORT_OPTIONS};

typedef struct visit {
    report report;
    region frame;
    gltap_device devices[CHOICE_MAX_DEVICES], device;
    int count;
    bool has_device, has_gl;
    scene view;
    gltap_link link;
    double pinned_rate;
    reading usual, ours;
    symptoms seen;
} visit;

/* ---- What fits ---- */

static const gltap_format formats[] = {GLTAP_FORMAT_RGBA8, GLTAP_FORMAT_RGB8, GLTAP_FORMAT_NV12,
                                       GLTAP_FORMAT_P010, GLTAP_FORMAT_RGBA16F};
enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static void tabulate_size(report *self, json_t *frames, int width, int height, double rate) {
    fprintf(self->out, "  %5dx%-5d", width, height);
    for (int i = 0; i < FORMAT_COUNT; i++) {
        size_t bytes = 0;
        gltap_frame_bytes(formats[i], width, height, &bytes);
        const double ms = 1e3 * (double)bytes / rate;
        const int fits = judge_frame_rate(ms);
        fprintf(self->out, " | %6.*f ms %4s", ms < 1 ? 2 : 1, ms,
                fits ? text_of_figure(fits, 0).bytes : "no");
        json_array_append_new(frames,
                              json_pack("{si si ss sI sf si}", "width", width, "height", height,
                                        "format", gltap_format_name(formats[i]), "bytes",
                                        (json_int_t)bytes, "ms", ms, "fits_fps", fits));
    }
    fputc('\n', self->out);
}

static void tabulate(report *self, region own, double rate, const char *basis, const char *words) {
    static const int sizes[][2] = {
        {1280, 720}, {1920, 1080}, {2560, 1440}, {3840, 2160}, {7680, 4320}};
    text_write_wrapped(
        self->out,
        "Calculated from %s of %.2f GB/s (%.2f GiB/s): a frame's time, and the greatest of "
        "30, 60 and 120 frames a second that fits",
        words, rate / 1e9, rate / (1 << 30));
    fprintf(self->out, "%13s", "");
    for (int i = 0; i < FORMAT_COUNT; i++)
        fprintf(self->out, " | %9s  fps", gltap_format_name(formats[i]));
    fputc('\n', self->out);
    json_t *frames = json_array();
    bool listed = false;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        tabulate_size(self, frames, sizes[i][0], sizes[i][1], rate);
        listed |= sizes[i][0] == own.width && sizes[i][1] == own.height;
    }
    if (!listed)
        tabulate_size(self, frames, own.width, own.height, rate);
    report_set(self, "fits",
               json_pack("{sb ss sf so}", "calculated", true, "basis", basis,
                         "gigabytes_per_second", rate / 1e9, "frames", frames));
}

/* ---- Measuring ---- */

/* A smaller frame's time is mostly overhead, and its reading speed the cache's. */
static bool shows_rates(region frame) {
    return region_bytes(frame) >= region_bytes((region){.width = 1280, .height = 720});
}

static void introduce(visit *run) {
    report *self = &run->report;
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    const char *version = (const char *)glGetString(GL_VERSION);
    text_write_wrapped(self->out, "Renderer: %s, OpenGL %s", renderer, version);
    report_set(self, "renderer", json_of_text(renderer));
    report_set(self, "gl_version", json_of_text(version));
    gltap_stats stats;
    if (!run->view.tap || gltap_get_stats(run->view.tap, &stats) != GLTAP_OK)
        return;
    text_write_wrapped(self->out, "Method: auto picks %s. %s", gltap_method_name(stats.method),
                       stats.reason);
    report_set(self, "method", json_of_text(gltap_method_name(stats.method)));
    report_set(self, "reason", json_of_text(stats.reason));
}

static void find_device(visit *run) {
    report *self = &run->report;
    report_check(self, "the devices",
                 gltap_device_list(run->devices, CHOICE_MAX_DEVICES, &run->count));
    for (int i = 0; i < run->count; i++) {
        if (run->devices[i].cuda_index == 0)
            run->seen.cuda_device = &run->devices[i];
    }
    if (!run->has_device && run->has_gl) {
        run->has_device = scene_device(&run->view, run->devices, run->count, &run->device);
    } else if (!run->has_device && run->count > 0) {
        run->device = run->devices[0];
        run->has_device = true;
    }
    if (!run->has_device) {
        report_missing(self, "the device and its link", GLTAP_ERR_UNSUPPORTED,
                       run->count ? "EGL does not tell which GPU it runs on; name one with --device"
                                  : "CUDA, EGL and sysfs show no device");
        return;
    }
    run->seen.gl_device = run->has_gl ? &run->device : NULL;
    text_write_wrapped(self->out, "Device: %s", text_of_device(&run->device).bytes);
    report_set(self, "device", json_of_device(&run->device));
}

static void measure_link(visit *run) {
    report *self = &run->report;
    gltap_meter *meter;
    gltap_timing timing = {0};
    if (report_check(self, "the link's speed", gltap_meter_open(&run->device, &meter))) {
        if (report_check(self, "the link's speed",
                         gltap_meter_transfer(meter, GLTAP_DIRECTION_TO_HOST, GLTAP_HOST_PINNED,
                                              32 << 20, &timing)))
            text_write_wrapped(self->out,
                               "Speed: %.2f GB/s (%.2f GiB/s), from the device to pinned memory",
                               timing.rate / 1e9, timing.rate / (1 << 30));
    }
    run->pinned_rate = timing.rate;
    report_set(self, "pinned_to_host", json_of_timing(&timing));
    const bool gl_loads = run->has_gl && !run->view.software;
    const gltap_status status =
        meter
            ? gltap_meter_link(meter, &run->link)
            : gltap_device_link(&run->device, gl_loads ? scene_load : NULL, &run->view, &run->link);
    report_link(self, status, &run->link, run->pinned_rate);
    gltap_meter_close(meter);
}

static void print_time(report *self, const char *name, double ms, const char *meaning) {
    fprintf(self->out, "  %-12s %8s ms  %s\n", name, text_of_figure(ms, 2).bytes, meaning);
}

static void measure_readback(visit *run) {
    report *self = &run->report;
    const size_t bytes = region_bytes(run->frame);
    const reading *usual = &run->usual;
    fputc('\n', self->out);
    scene_measure(&run->view, self, READ_PBO, run->frame, &run->usual);
    scene_measure(&run->view, self, READ_TAP, run->frame, &run->ours);

    const bool measured = run->pinned_rate > 0;
    const double lanes_rate =
        run->link.under_load ? gltap_link_rate(run->link.generation, run->link.width) : 0;
    const double rate = measured ? run->pinned_rate : lanes_rate;
    const double floor_ms = rate > 0 ? 1e3 * (double)bytes / rate : 0;
    text_write_wrapped(self->out,
                       "One %dx%d rgba8 frame (%.1f MB) by glReadPixels to a PBO, map and memcpy",
                       run->frame.width, run->frame.height, (double)bytes / 1e6);
    print_time(self, "wait", usual->wait_ms, "for the drawing, which here is only a blit");
    print_time(self, "transfer", usual->transfer_ms, "from glReadPixels until it is mapped");
    print_time(self, "CPU copy", usual->copy_ms, "out of the mapping");
    print_time(self, "total", usual->total_ms, "with the render thread held throughout");
    print_time(self, "link's floor", floor_ms,
               measured   ? "these bytes at the link's measured speed"
               : rate > 0 ? "calculated from the link's lanes; no transfer reaches it"
                          : "not known");
    print_time(self, "gltap", run->ours.transfer_ms,
               "from submit until the frame is there to read");
    report_set(self, "readback",
               json_pack("{si si sI so so so so so so so}", "width", run->frame.width, "height",
                         run->frame.height, "bytes", (json_int_t)bytes, "wait_ms",
                         json_of_figure(usual->wait_ms), "transfer_ms",
                         json_of_figure(usual->transfer_ms), "copy_ms",
                         json_of_figure(usual->copy_ms), "total_ms",
                         json_of_figure(usual->total_ms), "floor_ms", json_of_figure(floor_ms),
                         "floor_basis",
                         json_of_text(measured   ? "measured"
                                      : rate > 0 ? "calculated"
                                                 : NULL),
                         "gltap_ms", json_of_figure(run->ours.transfer_ms)));
}

static void report_read_rates(visit *run) {
    report *self = &run->report;
    const size_t bytes = region_bytes(run->frame);
    const reading *usual = &run->usual;
    for (int i = 0; i < 3; i++)
        run->seen.ordinary_read_rate =
            fmax(run->seen.ordinary_read_rate,
                 1e9 * memory_read_gigabytes_per_second(run->view.expected, bytes));
    run->seen.pbo_read_rate = usual->read_rate;
    run->seen.tap_read_rate = run->ours.read_rate;
    text_write_wrapped(
        self->out,
        "The CPU reads ordinary memory at %s GB/s, the PBO at %s, and gltap's frame at "
        "%s.",
        text_of_figure(run->seen.ordinary_read_rate / 1e9, 1).bytes,
        text_of_figure(usual->read_rate / 1e9, 1).bytes,
        text_of_figure(run->ours.read_rate / 1e9, 1).bytes);
    report_set(self, "cpu_read_gigabytes_per_second",
               json_pack("{so so so}", "ordinary",
                         json_of_figure(run->seen.ordinary_read_rate / 1e9), "pbo",
                         json_of_figure(usual->read_rate / 1e9), "gltap",
                         json_of_figure(run->ours.read_rate / 1e9)));
}

static void conclude(visit *run) {
    report *self = &run->report;
    fputc('\n', self->out);
    if (run->pinned_rate > 0)
        tabulate(self, run->frame, run->pinned_rate, "cuda", "the link's measured speed");
    else if (run->ours.transfer_ms > 0 && shows_rates(run->frame))
        tabulate(self, run->frame, 1e3 * (double)region_bytes(run->frame) / run->ours.transfer_ms,
                 "gltap", "gltap's measured readback");
    else
        report_missing(self, "what fits", GLTAP_ERR_UNSUPPORTED,
                       run->ours.transfer_ms > 0
                           ? "so small a frame shows no speed; use a --size of 720p or more"
                           : "no speed was measured; state one with --link");

    finding findings[MAX_FINDINGS];
    const int count = judge_symptoms(&run->seen, findings);
    json_t *list = report_set(self, "findings", json_array());
    for (int i = 0; i < count; i++) {
        fputc('\n', self->out);
        text_write_wrapped(self->out, "Finding: %s", findings[i].words.bytes);
        json_array_append_new(
            list, json_pack("{ss ss}", "kind", findings[i].kind, "text", findings[i].words.bytes));
    }
}

static void examine(visit *run) {
    static const char *const fields[] = {"renderer", "gl_version",
                                         "method",   "reason",
                                         "device",   "pinned_to_host",
                                         "link",     "link_verdict",
                                         "readback", "cpu_read_gigabytes_per_second",
                                         "fits"};
    report *self = &run->report;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        report_set(self, fields[i], json_null());
    run->has_gl = scene_open(&run->view, self, run->has_device ? &run->device : NULL,
                             run->frame.width, run->frame.height);
    run->seen.software = run->view.software;
    if (run->has_gl)
        introduce(run);
    find_device(run);
    if (run->has_device) {
        fputc('\n', self->out);
        measure_link(run);
    }
    if (run->has_gl)
        measure_readback(run);
    if (run->has_gl && shows_rates(run->frame))
        report_read_rates(run);
    else if (run->has_gl)
        report_missing(self, "how fast the CPU reads a frame", GLTAP_ERR_UNSUPPORTED,
                       "this one is too small to tell; use a --size of 720p or more");
    conclude(run);
    scene_close(&run->view);
}

int doctor_main(int argc, char **argv) {
    visit run = {.report = {.command = "doctor"}, .frame = {.width = 3840, .height = 2160}};
    double stated_rate = 0;
    for (int option; (option = report_next_option(&run.report, argc, argv, options, help)) != -1;) {
        const char *fault = option == OPTION_LINK ? read_link_rate(optarg, &stated_rate) : NULL;
        if (fault)
            errx(EXIT_USAGE, "--link: '%s' %s", optarg, fault);
        if (option == OPTION_SIZE &&
            !option_size("--size", optarg, &run.frame.width, &run.frame.height))
            return EXIT_USAGE;
        if (option == OPTION_DEVICE && !choice_of_device(optarg, &run.device))
            return EXIT_USAGE;
        run.has_device |= option == OPTION_DEVICE;
    }
    if (stated_rate > 0 && run.has_device)
        errx(EXIT_USAGE, "--link calculates and measures no device; leave out one of them");
    report_begin(&run.report);
    if (stated_rate > 0)
        tabulate(&run.report, run.frame, stated_rate, "stated", "a stated link");
    else
        examine(&run);
    return report_end(&run.report);
}
