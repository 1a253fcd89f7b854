/* The Qt example draws 120 frames, and moves to a smaller window once it has drawn 60. Frame i is
 * (i / 255, 0.4, 0.8) at the top and (0.2, i / 255, 0) at the bottom. */
#include "demo/child.h"

#include <stdlib.h>
#include <string.h>

enum { FRAMES = 120 };

static const char *skip_line(const char *text, const char *line) {
    if (strncmp(text, line, strlen(line)) != 0)
        fail_msg("wanted: %sfound: %.*s", line, (int)strcspn(text, "\n"), text);
    return text + strlen(line);
}

/* Checks all that one tap printed, from frame `first` up to `end`. Returns the text after it. */
static const char *skip_tap(const char *text, int first, int end, int width, int height) {
    char line[128];
    for (int frame = first; frame < end; frame++) {
        snprintf(line, sizeof line, "frame %d: %dx%d, first pixel %d 102 204, last pixel 51 %d 0\n",
                 frame, width, height, frame, frame);
        text = skip_line(text, line);
    }
    snprintf(line, sizeof line, "tap finished: %d of %d frames delivered\n", end - first,
             end - first);
    return skip_line(text, line);
}

static void check_example(const char *environment, int scale) {
    /* Through a file, so that Qt's warnings come before the frames and never among them. */
    const child *run = child_run(0, "%s gltap-example-qt >frames && cat frames", environment);
    /* The window system may ask for an extra paint just before the move. */
    const int moved_at = (int)strtol(child_said(run, "tap finished: "), NULL, 10);
    assert_in_range(moved_at, FRAMES / 2, FRAMES - 1);

    const char *text = child_said(run, "frame 0:") - strlen("frame 0:");
    text = skip_tap(text, 0, moved_at, 640 * scale, 360 * scale);
    text = skip_tap(text, moved_at, FRAMES, 480 * scale, 270 * scale);
    assert_string_equal(text, "");
}

static void every_frame_arrives_from_both_contexts_on_glx(void **state) {
    (void)state;
    check_example("QT_XCB_GL_INTEGRATION=xcb_glx", 1);
}

static void every_frame_arrives_from_both_contexts_on_egl(void **state) {
    (void)state;
    check_example("QT_XCB_GL_INTEGRATION=xcb_egl", 1);
}

static void a_scaled_screen_gives_frames_in_device_pixels(void **state) {
    (void)state;
    check_example("QT_SCALE_FACTOR=2", 2);
}

static void expect_pixel(FILE *file, long pixel, int red, int green, int blue) {
    unsigned char rgb[3];
    assert_int_equal(fseek(file, 3 * pixel, SEEK_SET), 0);
    assert_int_equal(fread(rgb, 1, 3, file), 3);
    assert_memory_equal(rgb, ((unsigned char[]){red, green, blue}), 3);
}

/* The second window is smaller, so its frames are enlarged. */
static void one_recording_has_every_frame_of_both_contexts(void **state) {
    (void)state;
    enum { PIXELS = 640 * 360 };
    child_said(child_run(0, "gltap-example-qt out.rgb"), "recorded 120 of 120 frames");
    FILE *file = fopen("out.rgb", "rb");
    assert_non_null(file);
    for (int frame = 0; frame < FRAMES; frame++) {
        expect_pixel(file, (long)frame * PIXELS, frame, 102, 204);
        expect_pixel(file, (frame + 1L) * PIXELS - 1, 51, frame, 0);
    }
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
}

static void a_tap_that_cannot_be_made_ends_it_with_the_reason(void **state) {
    (void)state;
    child_said(child_run(1, "GLTAP_METHOD=pigeon gltap-example-qt"), "gltap: GLTAP_METHOD is");
}

static void a_display_without_gl_ends_it_with_the_reason(void **state) {
    (void)state;
    child_said(child_run(1, "QT_XCB_GL_INTEGRATION=none gltap-example-qt"),
               "could not make an OpenGL context");
}

int main(void) {
    if (!getenv("DISPLAY")) {
        puts("skipped: no display");
        return TEST_EXIT_SKIP;
    }
    /* A desktop's own settings would send the example to another display, or scale it. */
    setenv("QT_QPA_PLATFORM", "xcb", 1);
    setenv("QT_ENABLE_HIGHDPI_SCALING", "0", 1);
    unsetenv("QT_SCALE_FACTOR");
    unsetenv("QT_SCREEN_SCALE_FACTORS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_arrives_from_both_contexts_on_glx),
        cmocka_unit_test(every_frame_arrives_from_both_contexts_on_egl),
        cmocka_unit_test(a_scaled_screen_gives_frames_in_device_pixels),
        cmocka_unit_test(one_recording_has_every_frame_of_both_contexts),
        cmocka_unit_test(a_tap_that_cannot_be_made_ends_it_with_the_reason),
        cmocka_unit_test(a_display_without_gl_ends_it_with_the_reason),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
