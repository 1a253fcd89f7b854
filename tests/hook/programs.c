/* Real programs and toolkits. With GLTAP_TEST_PICTURES set to a folder, a decoded frame of each is
 * left there. */
#include "video.h"

#include <stdlib.h>

static void keep_picture(const char *path, int frame, const char *name) {
    if (getenv("GLTAP_TEST_PICTURES"))
        child_run(0,
                  "ffmpeg -nostdin -v error -y -i %s -vf 'select=eq(n\\,%d)' -frames:v 1 "
                  "\"$GLTAP_TEST_PICTURES/%s.png\"",
                  path, frame, name);
}

static int count_pixels(const struct video *video, int frame, int least, int most) {
    int count = 0;
    for (int y = 0; y < video->height; y++) {
        for (int x = 0; x < video->width; x++) {
            const int green = video_pixel(video, frame, x, y)[1];
            count += green >= least && green <= most;
        }
    }
    return count;
}

/* Its first scene is a pale horse that turns on a black ground. */
static void record_glmark(const char *program) {
    child_run(0,
              "$FOREIGN gltap record --overwrite -o out.mp4 --frames 30 --fps 20 -- %s -s 400x300",
              program);
    const struct video *video = video_decode("out.mp4");
    assert_true(video->frames == 30 && video->width == 400 && video->height == 300);
    assert_true(count_pixels(video, 29, 0, 20) > 400 * 300 / 2);
    assert_true(count_pixels(video, 29, 80, 255) > 400 * 300 / 50);
    int moved = 0;
    for (int x = 0; x < video->width; x++)
        moved += abs(*video_pixel(video, 0, x, 150) - *video_pixel(video, 29, x, 150)) > 40;
    assert_true(moved > 5);
    keep_picture("out.mp4", 29, program);
}

static void glmark2(void **state) {
    (void)state;
    record_glmark("glmark2");
}

static void glmark2_es2(void **state) {
    (void)state;
    record_glmark("glmark2-es2");
}

static void glfw(void **state) {
    (void)state;
#ifndef HAVE_GLFW
    skip_because("the GLFW program was not built");
#endif
    for (int egl = 0; egl < 2; egl++) {
        child_run(0, RECORD "hook-glfw 320 240 10 %s", egl ? "egl" : "");
        /* GLFW swaps a blank frame of its own first. */
        const struct video *video = video_decode("out.mkv");
        assert_in_range(video->frames, 10, 11);
        for (int number = 0; number < 10; number++)
            assert_int_equal(video_number(video, video->frames - 10 + number), number);
    }
    keep_picture("out.mkv", 9, "glfw");
}

static void sdl2(void **state) {
    (void)state;
#ifndef HAVE_SDL2
    skip_because("the SDL2 program was not built");
#endif
    for (int egl = 0; egl < 2; egl++) {
        child_run(0, "SDL_VIDEO_X11_FORCE_EGL=%d " RECORD "hook-sdl2", egl);
        video_expect_count(10);
    }
    keep_picture("out.mkv", 9, "sdl2");
}

static void a_program_with_its_own_gltap_and_glad(void **state) {
    (void)state;
    child_run(0, "gltap record -o demo.mkv --lossless --clock offline -- gltap-demo --source "
                 "window --verify --size 160x90 --frames 10");
    assert_true(video_decode("demo.mkv")->frames >= 10); /* it warms up first */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glmark2),
        cmocka_unit_test(glmark2_es2),
        cmocka_unit_test(glfw),
        cmocka_unit_test(sdl2),
        cmocka_unit_test(a_program_with_its_own_gltap_and_glad),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
