/* The hook finds every swap, once, and leaves the program as it was. */
#include "video.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char *const systems[] = {GLX_SUBJECT, EGL_SUBJECT};

static void expect_frames(int count, const char *program, const char *steps) {
    child_run(0, RECORD "%s %s", program, steps);
    video_expect_count(count);
}

static void ten_swaps_give_ten_frames_by_every_way(void **state) {
    (void)state;
    static const char *const programs[] = {
        "hook-linked glXSwapBuffers usual",
        "hook-linked glXSwapBuffers default",
        "hook-linked glXSwapBuffers glXGetProcAddress",
        "hook-linked glXSwapBuffers glXGetProcAddressARB",
        "hook-loaded glXSwapBuffers usual",
        "hook-loaded glXSwapBuffers glXGetProcAddress",
        "hook-loaded glXSwapBuffers glXGetProcAddressARB",
        "hook-linked eglSwapBuffers usual",
        "hook-linked eglSwapBuffers default",
        "hook-linked eglSwapBuffers eglGetProcAddress",
        "hook-loaded eglSwapBuffers usual",
        "hook-loaded eglSwapBuffers eglGetProcAddress",
        "hook-linked eglSwapBuffersWithDamageKHR usual",
        "hook-linked eglSwapBuffersWithDamageEXT usual",
        "hook-linked eglSwapBuffersWithDamageKHR default",
        "hook-linked eglSwapBuffersWithDamageEXT eglGetProcAddress",
        "hook-loaded eglSwapBuffersWithDamageKHR eglGetProcAddress",
        "hook-loaded $MODULES/hook-plug-in.so glXSwapBuffers usual",
        "hook-loaded $MODULES/hook-plug-in.so eglSwapBuffers default",
    };
    for (size_t i = 0; i < TEST_COUNT(programs); i++)
        expect_frames(10, programs[i], "swap=10");
}

static void every_method_and_conversion_records(void **state) {
    (void)state;
    static const char *const methods[] = {"readpixels", "pbo-copy", "persistent"};
    for (size_t i = 0; i < TEST_COUNT(methods); i++) {
        const child *run = child_run(0, "GLTAP_CONVERT=gpu " RECORD "--method %s %s swap=10",
                                     methods[i], systems[i % 2]);
        child_said(run, methods[i]);
        video_expect_count(10);
    }
}

static void beside_rival(const char *kind, bool rival_first, const char *program) {
    const child *run =
        rival_first ? child_run(0,
                                RECORD "sh -c 'LD_PRELOAD=$MODULES/hook-rival-%s.so:$LD_PRELOAD %s "
                                       "swap=10'",
                                kind, program)
                    : child_run(0,
                                "ASAN_OPTIONS=verify_asan_link_order=0 "
                                "LD_PRELOAD=$MODULES/hook-rival-%s.so " RECORD "%s swap=10",
                                kind, program);
    child_said(run, "the rival saw 10 swaps");
    video_expect_count(10);
}

static void a_second_hook_works_in_either_order(void **state) {
    (void)state;
    for (int rival_first = 0; rival_first < 2; rival_first++) {
        beside_rival("next", rival_first, "hook-linked glXSwapBuffers usual");
        beside_rival("next", rival_first, "hook-linked eglSwapBuffers default");
        beside_rival("handle", rival_first, "hook-linked glXSwapBuffers usual");
        beside_rival("chained", rival_first, "hook-linked eglSwapBuffers usual");
        beside_rival("chained", rival_first, "hook-loaded glXSwapBuffers usual");
    }
    beside_rival("direct", false, "hook-loaded eglSwapBuffers usual");
    beside_rival("direct", false, "hook-linked glXSwapBuffers usual");
}

static void other_look_ups_are_unchanged(void **state) {
    (void)state;
#ifndef __SANITIZE_ADDRESS__ /* whose own dlopen changes the caller */
    child_run(0, "hook-lookups $MODULES/hook-lookups-plug-in.so");
#endif
    child_said(child_run(0, RECORD "hook-lookups $MODULES/hook-lookups-plug-in.so"), "was right");
}

static void the_hook_brings_no_names_or_libraries(void **state) {
    (void)state;
    const char *list = "nm -D --defined-only $HOOK/gltap-%s.so | cut -d' ' -f3 | LC_ALL=C sort | "
                       "tr '\\n' ' '";
    assert_string_equal(
        child_run(0, list, "hook")->output,
        "XCloseDisplay XDestroyWindow XLockDisplay XMapRaised XMapWindow XUnlockDisplay "
        "XUnmapWindow XWithdrawWindow dlsym eglCreatePlatformWindowSurface "
        "eglCreatePlatformWindowSurfaceEXT eglCreateWindowSurface eglDestroyContext "
        "eglDestroySurface eglGetDisplay eglGetPlatformDisplay eglGetPlatformDisplayEXT "
        "eglGetProcAddress eglSwapBuffers eglSwapBuffersWithDamageEXT eglSwapBuffersWithDamageKHR "
        "eglTerminate glXCopySubBufferMESA glXCreateWindow glXDestroyContext glXDestroyWindow "
        "glXGetProcAddress glXGetProcAddressARB glXMakeContextCurrent glXMakeCurrent "
        "glXSwapBuffers ");
    assert_string_equal(child_run(0, list, "capture")->output, "gltap_capture_open ");
    const child *run = child_run(1, "readelf -d $HOOK/*.so | grep NEEDED | "
                                    "grep -vE '\\[(lib(c|m|dl|rt|pthread|asan|ubsan)\\.so|ld-)'");
    assert_string_equal(run->output, "");
}

static void the_private_library_has_taps_but_no_device_code(void **state) {
    (void)state;
    /* The names are hidden, so this reads the whole symbol table and not the dynamic one. */
    const char *count = "nm --defined-only %s | grep -cE ' gltap_(%s)$'";
    const char *device = "device_.*|meter_.*|judge_.*";
    assert_string_equal(child_run(0, count, "$HOOK/gltap-capture.so", "submit")->output, "1\n");
    assert_string_equal(child_run(1, count, "$HOOK/gltap-capture.so", device)->output, "0\n");
    /* The same search must find them where they are, or it would prove nothing. */
    child_run(0, count, "$LIBRARY", device);
}

static void errno_gl_errors_signals_and_descriptors_stay(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++) {
        /* Mesa's shader cache opens files on a thread of its own. */
        child_run(0,
                  "MESA_SHADER_CACHE_DISABLE=true " RECORD
                  "sh -c 'LD_PRELOAD=$LD_PRELOAD:$MODULES/hook-rival-idle.so hook-linked "
                  "%sSwapBuffers usual careful swap=10'",
                  i ? "egl" : "glX");
        video_expect_count(10);
    }
}

static void ungenerated_texture_names_draw_as_unhooked(void **state) {
    (void)state;
    child_run(0, GLX_SUBJECT "old-textures swap=10");
    expect_frames(10, GLX_SUBJECT, "old-textures swap=10");
    expect_frames(10, "env GLTAP_CONVERT=gpu " GLX_SUBJECT, "old-textures swap=10");
}

static void a_small_viewport_gives_the_whole_window(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++) {
        child_run(0, RECORD "%s size=130x70 small-viewport swap=3", systems[i]);
        const struct video *video = video_decode("out.mkv");
        assert_true(video->width == 130 && video->height == 70);
        assert_int_equal(video_number(video, 2), 2);
    }
}

static void expect_colour(const struct video *video, int frame, int x, int y, int red, int green,
                          int blue) {
    assert_memory_equal(video_pixel(video, frame, x, y), ((uint8_t[]){red, green, blue}), 3);
}

static void a_resized_window_keeps_the_size_and_its_aspect(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++) {
        child_run(0, RECORD "%s swap=3 size=128x48 swap=3 size=16x24 swap=3 size=64x48 swap=3",
                  systems[i]);
        const struct video *video = video_decode("out.mkv");
        assert_true(video->width == 64 && video->height == 48 && video->frames == 12);
        /* Halved to 64x24, in rows 12 to 35. */
        expect_colour(video, 5, 0, 11, 0, 0, 0);
        expect_colour(video, 5, 0, 12, 255, 0, 0);
        expect_colour(video, 5, 63, 35, 5, 0, 200);
        expect_colour(video, 5, 63, 36, 0, 0, 0);
        /* Doubled to 32x48, in columns 16 to 47. */
        expect_colour(video, 8, 15, 0, 0, 0, 0);
        expect_colour(video, 8, 16, 0, 255, 0, 0);
        expect_colour(video, 8, 47, 47, 8, 0, 200);
        expect_colour(video, 8, 48, 47, 0, 0, 0);
        assert_int_equal(video_number(video, 11), 11);
    }
}

/* With a viewport that stays, only the GPU's check tells the tap of the new size. */
static void frames_lost_to_a_resize_are_counted(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++) {
        const child *run = child_run(0,
                                     RECORD "%s small-viewport pause=5 swap=8 size=128x48 swap=8 "
                                            "size=64x48 swap=8",
                                     systems[i]);
        const long captured = number_after(run, "frames ");
        assert_int_equal(captured + number_after(run, "captured,"), 24);
        assert_int_equal(video_decode("out.mkv")->frames, captured);
    }
}

static void no_frame_is_lost_when_things_end(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++) {
        expect_frames(25, systems[i],
                      "swap=5 end-context swap=5 end-window swap=5 other-context swap=5 "
                      "end-display swap=5 end-context quit=0");
        expect_frames(10, systems[i], "swap=10 end-display quit=0");
        expect_frames(10, systems[i], "swap=10 end-window quit=0");
    }
}

static void a_locked_display_hangs_nothing(void **state) {
    (void)state;
    expect_frames(10, "timeout 60 " GLX_SUBJECT, "locking swap=5 end-locked swap=5 end-locked");
    expect_frames(10, "timeout 60 hook-loaded glXSwapBuffers usual",
                  "swap=5 end-locked swap=5 end-context");
    expect_frames(10, "timeout 60 hook-loaded glXSwapBuffers usual",
                  "swap=3 end-locked swap=3 end-locked swap=4 end-context no-taps");
}

static void the_first_of_equal_windows_is_recorded_until_it_stays_still(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(systems); i++)
        expect_frames(10, systems[i], "second swap=5 sleep=1200 swap=5");
    child_run(0, RECORD GLX_SUBJECT "second swap=5 pause=50 swap-second=40");
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video_number(video, 4), 4);
    assert_true(video_number(video, 5) >= 1014);
    assert_int_equal(video_number(video, video->frames - 1), 1044);
}

static void contexts_that_take_turns_do_not_churn_taps(void **state) {
    (void)state;
    child_run(0, RECORD GLX_SUBJECT "swap=1 other-context swap=1 other-context swap=1 "
                                    "other-context swap=1");
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video->frames, 3);
    assert_int_equal(video_number(video, 2), 3);
}

static void several_processes_give_one_file(void **state) {
    (void)state;
    expect_frames(10, GLX_SUBJECT, "swap=5 fork swap=5");
    expect_frames(10, EGL_SUBJECT, "close-all clear-environment swap=10");
    expect_frames(10, GLX_SUBJECT, "detach=0 sleep=300 swap=10");
    child_run(0, "printf '%%s\\n' 'exec 3>&- 4>&- 5>&- 6>&-; cd /' '" GLX_SUBJECT
                 "swap=5 sleep=300 raise=9' '" EGL_SUBJECT "number=5 swap=5' >launcher && "
                 "chmod +x launcher");
    expect_frames(10, "./launcher", "");

    child_run(0, RECORD "sh -c '" GLX_SUBJECT "pause=10 swap=30 say=started await=done | "
                        "{ read line; " EGL_SUBJECT "number=5000 swap=9; touch done; }'");
    const struct video *video = video_decode("out.mkv");
    assert_true(video->frames >= 30);
    for (int frame = 0; frame < video->frames; frame++)
        assert_in_range(video_number(video, frame), frame, 4999);
}

/* There are 128 slots. On the offline clock, a swap would wait for ever if none came free. */
static void frames_that_never_arrive_keep_no_slot(void **state) {
    (void)state;
    const char *record = "GLTAP_CONVERT=gpu timeout 60 " RECORD "--clock offline %s";
    static const char *const programs[] = {
        GLX_SUBJECT "swap=5 swap-discarded=140 swap=5",
        "sh -c 'hook-vandal hoard; " GLX_SUBJECT "swap=10'",
        "hook-vandal hoard " GLX_SUBJECT "swap=10",
    };
    for (size_t i = 0; i < TEST_COUNT(programs); i++) {
        child_run(0, record, programs[i]);
        video_expect_count(10);
    }
}

static void what_cannot_be_captured_is_explained(void **state) {
    (void)state;
    const child *run =
        child_run(1, "MESA_GL_VERSION_OVERRIDE=2.1 " RECORD GLX_SUBJECT "swap=10 say=survived");
    child_said(run, "GL 3.3");
    child_said(run, "survived");
    child_said(run, "nothing was captured");
    child_said(child_run(0, RECORD GLX_SUBJECT "swap=2 swap-unbound sleep=200 swap=2"),
               "cannot be captured");
    video_expect_count(4);
    run = child_run(0, RECORD GLX_SUBJECT "swap-in-list swap=2 swap-in-list sleep=200 swap=2");
    child_said(run, "display list");
    assert_null(strstr(run->output, "slow capture"));
    video_expect_count(4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_swaps_give_ten_frames_by_every_way),
        cmocka_unit_test(every_method_and_conversion_records),
        cmocka_unit_test(a_second_hook_works_in_either_order),
        cmocka_unit_test(other_look_ups_are_unchanged),
        cmocka_unit_test(the_hook_brings_no_names_or_libraries),
        cmocka_unit_test(the_private_library_has_taps_but_no_device_code),
        cmocka_unit_test(errno_gl_errors_signals_and_descriptors_stay),
        cmocka_unit_test(ungenerated_texture_names_draw_as_unhooked),
        cmocka_unit_test(a_small_viewport_gives_the_whole_window),
        cmocka_unit_test(a_resized_window_keeps_the_size_and_its_aspect),
        cmocka_unit_test(frames_lost_to_a_resize_are_counted),
        cmocka_unit_test(no_frame_is_lost_when_things_end),
        cmocka_unit_test(a_locked_display_hangs_nothing),
        cmocka_unit_test(the_first_of_equal_windows_is_recorded_until_it_stays_still),
        cmocka_unit_test(contexts_that_take_turns_do_not_churn_taps),
        cmocka_unit_test(several_processes_give_one_file),
        cmocka_unit_test(frames_that_never_arrive_keep_no_slot),
        cmocka_unit_test(what_cannot_be_captured_is_explained),
    };
    cmocka_set_test_filter(getenv("GLTAP_TEST_ONLY"));
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
