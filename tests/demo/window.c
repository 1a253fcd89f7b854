/* The programs that open a window. Both examples clear frame i to (i / 255, 0.4, 0.8). */
#include "child.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void the_demo_verifies_in_a_window(void **state) {
    (void)state;
    const child *run = child_run(0, "gltap-demo --verify --size 2000x50 --fps 0 --frames 20");
    child_said(run, ", in a window\n");
    child_said(run, "no wrong pixel in 20 frames");
    run = child_run(0, "MESA_GL_VERSION_OVERRIDE=3.3 gltap-demo --verify --size 99x77 --frames 5");
    child_said(run, ", in a window\n");
    child_said(child_run(0, "gltap-demo --headless --size 8x8 --frames 1"), ", headless\n");
}

static void the_demo_verifies_the_back_buffer(void **state) {
    (void)state;
    static const char *const options[] = {"--method readpixels", "--method pbo-copy --format nv12",
                                          "--format bgr8 --png window.png"};
    for (size_t i = 0; i < TEST_COUNT(options); i++) {
        const child *run = child_run(
            0, "gltap-demo --source Window --verify --size 321x181 --fps 0 --frames 20 %s",
            options[i]);
        child_said(run, "source    the window's back buffer\nframes    321x181");
        child_said(run, "no wrong pixel in 20 frames");
    }
    child_said(child_run(0, "gltap-demo --source window --verify --frames 1"), "1280x720");
}

/* False if the example did not print that frame. */
static bool first_pixel(const child *run, int frame, long pixel[3]) {
    char start[64];
    snprintf(start, sizeof start, "frame %d: 640x360, first pixel ", frame);
    char *text = strstr(run->output, start);
    if (!text)
        return false;
    text += strlen(start);
    for (int i = 0; i < 3; i++)
        pixel[i] = strtol(text, &text, 10);
    return true;
}

static void the_minimal_example_captures_its_back_buffer(void **state) {
    (void)state;
    const child *run = child_run(0, "gltap-example-minimal");
    int seen = 0;
    for (int frame = 0; frame < 120; frame++) {
        long rgb[3];
        if (first_pixel(run, frame, rgb)) {
            assert_memory_equal(rgb, ((long[]){frame, 102, 204}), sizeof rgb);
            seen++;
        }
    }
    assert_true(seen >= 4); /* it may drop frames, but not before its four slots are full */
}

static void the_sdl2_example_delivers_every_frame(void **state) {
    (void)state;
#ifndef HAVE_SDL2
    skip_because("the SDL2 example was not built");
#endif
    const child *run = child_run(0, "gltap-example-sdl2");
    for (int frame = 0; frame < 120; frame++) {
        long yuv[3] = {0};
        assert_true(first_pixel(run, frame, yuv));
        const double red = frame / 255.0, luma = 0.2126 * red + 0.7152 * 0.4 + 0.0722 * 0.8;
        const double wanted[] = {16 + 219 * luma, 128 + 224 * (0.8 - luma) / 1.8556,
                                 128 + 224 * (red - luma) / 1.5748};
        for (int i = 0; i < 3; i++)
            assert_true(labs(yuv[i] - lround(wanted[i])) <= 1);
    }
}

int main(void) {
    if (!getenv("DISPLAY")) {
        puts("skipped: no display");
        return TEST_EXIT_SKIP;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_verifies_in_a_window),
        cmocka_unit_test(the_demo_verifies_the_back_buffer),
        cmocka_unit_test(the_minimal_example_captures_its_back_buffer),
        cmocka_unit_test(the_sdl2_example_delivers_every_frame),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
