/* gltap-demo with no display, as a user runs it. */
#include "child.h"

#include <stb_image.h>

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEMO "gltap-demo --headless "
#define BRIEFLY " --size 65x37 --fps 0 --frames 12"

static long delivered(const child *run) {
    return strtol(child_said(run, "rgba8: "), NULL, 10);
}

static void summary_has_every_figure(void **state) {
    (void)state;
    const child *run = child_run(0, DEMO BRIEFLY);
    child_said(run, "renderer  ");
    child_said(run, "65x37 rgba8: 12 delivered, 0 dropped, 0 failed\n");
    child_said(run, "(unpaced)");
    static const char *const lines[] = {"call      median ", "latency   median "};
    for (int i = 0; i < 2; i++) {
        const char *line = child_said(run, lines[i]);
        double median = strtod(line, NULL), p99 = strtod(strstr(line, "p99") + 3, NULL);
        assert_true(0 < median && median <= p99 && p99 <= strtod(strstr(line, "worst") + 5, NULL));
    }
}

static void a_paced_run_is_never_faster_than_asked(void **state) {
    (void)state;
    const child *run = child_run(0, DEMO "--size 32X18 --fps 59.94 --frames 30");
    assert_true(strtod(child_said(run, "a second over "), NULL) >= 0.5);
    child_said(run, "(asked for 59.94)");
    assert_int_equal(delivered(run) + strtol(child_said(run, "delivered, "), NULL, 10), 30);
}

static void methods_verify(void **state) {
    (void)state;
    static const char *const methods[][2] = {{"ReadPixels", "method    readpixels"},
                                             {"PBO_COPY", "method    pbo-copy"},
                                             {"persistent", "method    persistent"}};
    for (int i = 0; i < 3; i++) {
        const child *run =
            child_run(0, DEMO "--verify --slot-count 1 --method %s" BRIEFLY, methods[i][0]);
        child_said(run, methods[i][1]);
        child_said(run, "no wrong pixel in 12 frames");
    }
}

static void verify_fails_on_a_spoilt_frame(void **state) {
    (void)state;
    const child *run = child_run(1, "faulty-demo --headless --verify" BRIEFLY);
    child_said(run, "FAILED: 1 wrong, first frame 3: plane 0, row 7, column 5: B is ");
    child_said(child_run(1, "FAULT=twice faulty-demo --headless --verify" BRIEFLY), "came twice");
    child_said(child_run(1, "FAULT=lost faulty-demo --headless --verify" BRIEFLY), "1 failed");
    child_run(0, "faulty-demo --headless" BRIEFLY); /* so it is the check that fails it */
}

enum { WIDTH = 161, HEIGHT = 91, BYTES = WIDTH * HEIGHT * 3 };

static uint8_t *picture_from(const char *environment, const char *format) {
    child_run(0, "%s " DEMO "--size %d×%d --frames 1 --slot-count 1 --format %s --png 'é 1.PNG'",
              environment, WIDTH, HEIGHT, format);
    int width, height, channels;
    uint8_t *pixels = stbi_load("é 1.PNG", &width, &height, &channels, 3);
    assert_non_null(pixels);
    assert_true(width == WIDTH && height == HEIGHT);
    assert_int_equal(remove("é 1.PNG"), 0);
    return pixels;
}

/* Frees `other`. */
static double mean_difference(const uint8_t *picture, uint8_t *other) {
    double sum = 0;
    for (int i = 0; i < BYTES; i++)
        sum += abs(picture[i] - other[i]);
    stbi_image_free(other);
    return sum / BYTES;
}

static void every_format_and_both_shaders_give_the_same_picture(void **state) {
    (void)state;
    uint8_t *picture = picture_from("", "rgba8");
    /* The sunlit planet is warm and bright, and the sky in the corner is dark. */
    const uint8_t *planet = picture + 3 * (38 * WIDTH + 92);
    assert_true(planet[0] > 150 && planet[0] > planet[2]);
    assert_true(picture[0] + picture[3] + picture[6] < 300);

    static const struct {
        const char *format;
        double allowed;
    } formats[] = {{"BGRA8", 0},  {"rgb8", 0}, {"bgr8", 0}, {"rgba16f", 0}, {"rgba32f", 0},
                   {"i444", 0.6}, {"nv12", 3}, {"i420", 3}, {"p010", 3}};
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        double difference = mean_difference(picture, picture_from("", formats[i].format));
        assert_true(difference <= formats[i].allowed);
    }
    const char *no_compute = "MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLSL_VERSION_OVERRIDE=330";
    assert_true(mean_difference(picture, picture_from(no_compute, "rgba8")) < 0.5);
    stbi_image_free(picture);
}

static void an_unwritable_picture_fails_before_the_run(void **state) {
    (void)state;
    const child *run = child_run(1, DEMO "--png missing/a.png");
    child_said(run, "'missing/a.png': No such file or directory");
    assert_null(strstr(run->output, "renderer"));
    child_said(child_run(1, DEMO "--png ."), "Is a directory");
    child_said(child_run(1, DEMO "--png a.png --size 32768x16384"), "too large");
}

static void a_full_disk_is_reported(void **state) {
    (void)state;
    child_said(child_run(1, DEMO "--png /dev/full" BRIEFLY), "No space left on device");
}

static void a_failed_run_leaves_files_as_they_were(void **state) {
    (void)state;
    child_run(1, "echo kept >old.png; GLTAP_METHOD=none " DEMO "--png old.png" BRIEFLY);
    child_said(child_run(0, "cat old.png"), "kept");
    child_run(1, "GLTAP_METHOD=none " DEMO "--png new.png" BRIEFLY);
    assert_int_equal(access("new.png", F_OK), -1);
}

static void bad_command_lines_name_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--size 2K", "ambiguous"},
        {"--size 0x10", "from 1 to 32768"},
        {"--size big", "3840x2160"},
        {"--fps -1", "not a rate"},
        {"--frames 1.5", "whole number"},
        {"--slot-count 65", "from 1 to 64"},
        {"--method cuda", "cuda-shared"},
        {"--format yuv", "nv12"},
        {"--format depth32f", "colour"},
        {"--format RAW", "colour"},
        {"--nonsense", "--help"},
        {"--size", "requires an argument"},
        {"out.png", "not an option"},
        {"--source screen", "texture, window"},
        {"--source window", "leave out --headless"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        child_said(child_run(2, "LC_ALL=C " DEMO "%s", cases[i][0]), cases[i][1]);
    child_said(child_run(0, "gltap-demo --help"), "--slot-count");
}

static void ctrl_c_ends_with_a_summary_and_the_picture(void **state) {
    (void)state;
    static child run;
    child_start(&run, "exec " DEMO "--size 32x18 --frames 0 --verify --png stopped.png");
    child_await(&run, " dropped, 0 wrong"); /* the progress line */
    kill(run.process, SIGINT);
    child_finish(&run, 0);
    assert_true(delivered(&run) > 0);
    child_said(&run, "no wrong pixel");
    assert_true(stbi_info("stopped.png", &(int){0}, &(int){0}, &(int){0}));
}

static void a_dead_display_falls_back_to_headless(void **state) {
    (void)state;
    const child *run = child_run(0, "DISPLAY=malformed WAYLAND_DISPLAY= gltap-demo" BRIEFLY);
    child_said(run, "going on headless");
    assert_int_equal(delivered(run), 12);
    run = child_run(0, "DISPLAY= WAYLAND_DISPLAY= gltap-demo" BRIEFLY);
    child_said(run, ", headless\n");
    assert_null(strstr(run->output, "no window"));
    child_said(child_run(1, "DISPLAY= WAYLAND_DISPLAY= gltap-demo --source window"),
               "needs a display");
}

static void need_software_renderer(void) {
    if (!strstr(child_run(0, DEMO BRIEFLY)->output, "llvmpipe")) {
        print_message("skipped: GL does not run on llvmpipe here\n");
        skip_because("the renderer is not llvmpipe");
    }
}

typedef struct share {
    double ms, percent;
} share;

static share share_of(const child *run, const char *label) {
    char *end;
    const double ms = strtod(child_said(run, label), &end);
    return (share){ms, strtod(end + strlen(" ms ("), NULL)};
}

static void a_software_renderer_splits_drawing_from_capture(void **state) {
    (void)state;
    need_software_renderer();
    const child *run = child_run(0, "FAULT=slow faulty-demo --headless" BRIEFLY);
    const share drawing = share_of(run, "split     drawing "),
                capture = share_of(run, "%), capture ");
    assert_true(drawing.ms > 0 && capture.ms >= 49.9);
    assert_true(fabs(capture.percent - 100 * capture.ms / (drawing.ms + capture.ms)) < 0.6);
    assert_true(fabs(drawing.percent + capture.percent - 100) <= 1);

    /* llvmpipe puts off a fragment shader until the read. The planet costs hundreds of operations a
     * pixel and the read one copy, so drawing must come out larger on any machine. */
    run = child_run(0, "MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLSL_VERSION_OVERRIDE=330 " DEMO
                       "--size 720p --method readpixels --fps 0 --frames 5");
    assert_true(share_of(run, "split     drawing ").ms > share_of(run, "%), capture ").ms);
}

static void a_software_renderer_is_named_and_cuts_the_default_run_short(void **state) {
    (void)state;
    need_software_renderer();
    const child *run = child_run(0, DEMO "--size 32x18 --fps 2");
    child_said(run, "is a software renderer");
    assert_in_range(delivered(run), 1, 21);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summary_has_every_figure),
        cmocka_unit_test(a_paced_run_is_never_faster_than_asked),
        cmocka_unit_test(methods_verify),
        cmocka_unit_test(verify_fails_on_a_spoilt_frame),
        cmocka_unit_test(every_format_and_both_shaders_give_the_same_picture),
        cmocka_unit_test(an_unwritable_picture_fails_before_the_run),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(a_failed_run_leaves_files_as_they_were),
        cmocka_unit_test(bad_command_lines_name_the_cause),
        cmocka_unit_test(ctrl_c_ends_with_a_summary_and_the_picture),
        cmocka_unit_test(a_dead_display_falls_back_to_headless),
        cmocka_unit_test(a_software_renderer_splits_drawing_from_capture),
        cmocka_unit_test(a_software_renderer_is_named_and_cuts_the_default_run_short),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
