/* Which of a program's windows gltap record takes, and what it says about that. */
#include "video.h"

#include <stdlib.h>
#include <string.h>

/* On the offline clock, each swap that is recorded is exactly one frame. */
#define EVERY_SWAP RECORD "--clock offline "
#define GLX_DESK "hook-desk glXSwapBuffers "
#define EGL_DESK "hook-desk eglSwapBuffers "

static const char *const desks[] = {GLX_DESK, EGL_DESK};

/* It holds for a scaled picture too, since all the windows here have one shape. */
static int number_of(const struct video *video, int frame) {
    const uint8_t *pixel = video_pixel(video, frame, video->width * 3 / 4, video->height * 3 / 4);
    return pixel[2] == 200 ? pixel[0] | pixel[1] << 8 : -1;
}

/* `expected` is the size and the runs of pictures, as in "64x48 0-4 1000-1009". */
static void expect_video(const char *expected) {
    const struct video *video = video_decode("out.mkv");
    char found[512];
    int used = snprintf(found, sizeof found, "%dx%d", video->width, video->height);
    for (int first = 0, last = 0; last < video->frames && used < 480; last++) {
        if (last + 1 < video->frames && number_of(video, last + 1) == number_of(video, last) + 1)
            continue;
        used += snprintf(found + used, sizeof found - used, " %d-%d", number_of(video, first),
                         number_of(video, last));
        first = last + 1;
    }
    assert_string_equal(found, expected);
}

static void expect_on_both(const char *steps, const char *expected) {
    for (size_t i = 0; i < TEST_COUNT(desks); i++) {
        child_run(0, EVERY_SWAP "%s %s", desks[i], steps);
        expect_video(expected);
    }
}

static void hidden_windows_are_passed_over_until_they_are_shown(void **state) {
    (void)state;
    expect_on_both("open=b,1x1,hidden swap=b,1 open=c,256x192,inner,hidden swap=c,2 "
                   "open=a,64x48,hidden swap=a,2 show=a swap=cab,5",
                   "64x48 2-6");
}

static void the_largest_window_is_recorded_whichever_swaps_first(void **state) {
    (void)state;
    expect_on_both("open=b,32x24 open=c,64x48 open=a,128x96 swap=bca,10", "128x96 0-9");
}

static void every_kind_of_egl_display_leads_to_its_windows(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        child_run(0,
                  "STAGE_EGL_DISPLAY=%s " EVERY_SWAP EGL_DESK
                  "open=b,128x96,hidden open=a,64x48 swap=ba,3",
                  i ? "platform" : "default");
        expect_video("64x48 0-2");
    }
}

static void a_slow_window_manager_changes_nothing(void **state) {
    (void)state;
    child_run(0, EVERY_SWAP GLX_DESK "open=b,32x24 manager=slow open=a,64x48,inner swap=ba,3");
    expect_video("64x48 0-2");
}

static void every_swap_of_the_recorded_window_is_counted(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(desks); i++) {
        const child *run = child_run(0,
                                     RECORD "%s open=a,64x48 size-late=a,128x96 swap=a,2 "
                                            "size-late=a,32x24 size-late=a,256x192 swap=a,2",
                                     desks[i]);
        assert_int_equal(number_after(run, "frames ") + number_after(run, "captured,"), 7);
    }
}

static void menus_and_tool_windows_never_count(void **state) {
    (void)state;
    expect_on_both("open=b,128x96,unmanaged open=c,128x96,inner,UTILITY open=d,128x96,POPUP_MENU "
                   "swap=bcd,2 open=a,64x48 swap=a,3 open=e,128x96,transient swap=bcde,3 swap=a,3 "
                   "close=e hide=a swap=bcd,2",
                   "64x48 0-5");
}

/* GTK 4 gives each menu a window of its own. The second window has no hint at all. */
static void a_still_main_window_stays(void **state) {
    (void)state;
    child_run(0, EVERY_SWAP EGL_DESK "open=a,128x96 swap=a,3 open=b,32x24,unmanaged,POPUP_MENU "
                                     "open=c,64x48 pause=50 swap=bc,26 swap=a,2");
    expect_video("128x96 0-4");
}

static void a_splash_screen_hands_over_with_no_frame_lost(void **state) {
    (void)state;
    const child *run = child_run(0, EVERY_SWAP GLX_DESK "open=a,64x48 swap=a,5 "
                                                        "open=b,128x96,\\'Main swap=ba,5");
    child_said(run, "window   changed at 0.08 s to 'Main', 128x96\n"); /* 5/60 */
    child_said(run, "128x96 was shrunk to fit 64x48; --size 128x96");
    expect_video("64x48 0-4 1000-1004");
    /* Each window here is larger than the next, and gives way by another means. */
    expect_on_both("open=a,256x192,SPLASH swap=a,3 open=b,192x144 swap=ba,3 open=c,128x96 "
                   "swap=c,2 hide=b swap=c,3 open=d,64x48 swap=d,2 close=c swap=d,3",
                   "256x192 0-2 1000-1002 2002-2004 3002-3004");
}

static void a_main_window_that_is_slow_to_draw_gives_the_size(void **state) {
    (void)state;
    const child *run = child_run(0, EVERY_SWAP GLX_DESK "open=a,128x96 open=b,64x48 swap=b,1 "
                                                        "sleep=1050 swap=b,2 swap=ab,3");
    assert_null(strstr(run->output, "shrunk"));
    expect_video("128x96 1001-1002 0-2");
}

static void a_window_that_grows_takes_over(void **state) {
    (void)state;
    const child *run = child_run(0, EVERY_SWAP GLX_DESK "open=a,64x48 open=b,32x24 swap=ab,3 "
                                                        "size=b,128x96 pause=30 swap=b,10 "
                                                        "size=b,256x192 swap=b,2");
    child_said(run, "256x192 was shrunk to fit 64x48");
    const struct video *video = video_decode("out.mkv");
    assert_true(video->frames >= 3 + 6 && number_of(video, 2) == 2);
    assert_int_equal(number_of(video, video->frames - 1), 1014);
}

static void the_largest_window_of_any_process_is_recorded(void **state) {
    (void)state;
    child_run(0, EVERY_SWAP "sh -c '" GLX_DESK "open=b,32x24 await=1 swap=b,1 touch=2 await=3 "
                            "swap=b,3 touch=4 await=5 swap=b,2 touch=6 await=7 & " EGL_DESK
                            "open=a,64x48 swap=a,1 touch=1 await=2 swap=a,3 touch=3 await=4 "
                            "swap=a,2 close=a touch=5 await=6 open=c,128x96 swap=c,3 touch=7; "
                            "wait'");
    expect_video("64x48 0-5 1004-1005 2000-2002");
}

static void a_title_picks_the_window(void **state) {
    (void)state;
    const char *steps = "open=a,128x96,\\'Editor open=c,256x192,hidden,\\'Café\\ map "
                        "open=b,64x48,inner,UTILITY,\\'The\\ Café\\ Map swap=cab,4";
    for (size_t i = 0; i < TEST_COUNT(desks); i++) {
        child_run(0, EVERY_SWAP "--window 'café map' %s %s", desks[i], steps);
        expect_video("64x48 1000-1003");
    }
    child_run(0, EVERY_SWAP "--window é " GLX_DESK "open=a,64x48,\\'Caf\xe9 swap=a,2");
    expect_video("64x48 0-1");
    const child *run = child_run(0, EVERY_SWAP "--window Game " GLX_DESK "%s", steps);
    child_said(run, "no window that swaps has 'Game' in its title");
    child_said(run, "'Editor'");
    child_said(child_run(2, EVERY_SWAP "--window '' true"), "--window");
    child_said(child_run(2, EVERY_SWAP "--window %0300d true", 0), "at most");
}

static void what_was_passed_over_is_named_and_can_be_recorded(void **state) {
    (void)state;
    child_said(child_run(0, RECORD EGL_DESK "open=a,64x48,unmanaged swap=a,3"), "only a menu");
    const child *run = child_run(0, RECORD GLX_DESK "open=a,64x48,hidden swap=a,3");
    child_said(run, "only a hidden window");
    child_said(run, "--any-window");
    child_run(0, EVERY_SWAP "--any-window " GLX_DESK "open=a,64x48,hidden swap=a,3 open=b,32x24 "
                            "swap=ba,2");
    expect_video("64x48 0-2 1000-1001");
}

static void a_game_that_bypasses_the_window_manager_is_recorded(void **state) {
    (void)state;
    child_run(0, EVERY_SWAP GLX_DESK "open=a,640x480,unmanaged swap=a,2");
    expect_video("640x480 0-1");
}

static void whole_copies_are_recorded_and_partial_ones_named(void **state) {
    (void)state;
    const child *run = child_run(0, EVERY_SWAP GLX_DESK "open=a,64x48 swap=a,1 show-part=a,64x48 "
                                                        "show-part=a,64x48 show-part=a,64x20");
    child_said(run, "glXCopySubBufferMESA");
    expect_video("64x48 0-2");
}

/* The program ends only once the message has come. */
static void silence_is_explained_while_the_program_runs(void **state) {
    (void)state;
    static child run;
    child_start(&run, RECORD GLX_DESK "open=a,64x48 flush=a await=told");
    child_await(&run, "nothing has been captured yet");
    child_run(0, "touch told");
    child_finish(&run, 0);
    assert_non_null(strstr(child_said(&run, "nothing was captured"), "glFlush"));
    const child *without_gl = child_run(0, RECORD "true");
    child_said(without_gl, "Vulkan");
    assert_null(strstr(without_gl->output, "glFlush"));
}

static void a_window_that_is_passed_over_waits_for_no_server(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(desks); i++)
        child_run(0,
                  RECORD "sh -c 'LD_PRELOAD=$LD_PRELOAD:$MODULES/hook-rival-idle.so %s "
                         "open=a,64x48 swap=a,1 open=b,32x24 swap-without-server=b'",
                  desks[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hidden_windows_are_passed_over_until_they_are_shown),
        cmocka_unit_test(the_largest_window_is_recorded_whichever_swaps_first),
        cmocka_unit_test(every_kind_of_egl_display_leads_to_its_windows),
        cmocka_unit_test(a_slow_window_manager_changes_nothing),
        cmocka_unit_test(every_swap_of_the_recorded_window_is_counted),
        cmocka_unit_test(menus_and_tool_windows_never_count),
        cmocka_unit_test(a_still_main_window_stays),
        cmocka_unit_test(a_splash_screen_hands_over_with_no_frame_lost),
        cmocka_unit_test(a_main_window_that_is_slow_to_draw_gives_the_size),
        cmocka_unit_test(a_window_that_grows_takes_over),
        cmocka_unit_test(the_largest_window_of_any_process_is_recorded),
        cmocka_unit_test(a_title_picks_the_window),
        cmocka_unit_test(what_was_passed_over_is_named_and_can_be_recorded),
        cmocka_unit_test(a_game_that_bypasses_the_window_manager_is_recorded),
        cmocka_unit_test(whole_copies_are_recorded_and_partial_ones_named),
        cmocka_unit_test(silence_is_explained_while_the_program_runs),
        cmocka_unit_test(a_window_that_is_passed_over_waits_for_no_server),
    };
    cmocka_set_test_filter(getenv("GLTAP_TEST_ONLY"));
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
