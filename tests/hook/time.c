/* What gltap record's file shows while the program does not swap, and at what rate. */
#include "video.h"

#include <signal.h>
#include <string.h>

static void a_cap_keeps_the_last_picture_until_the_program_ends(void **state) {
    (void)state;
    const child *run = child_run(0, RECORD "--fps 10 " GLX_SUBJECT "swap=3 sleep=800");
    child_said(run, "3 captured, 0 dropped\n");
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video_number(video, video->frames - 1), 2);
    assert_true(video->seconds > 0.5);
}

static void an_interruption_ends_the_file_and_not_the_last_swap(void **state) {
    (void)state;
    static child run;
    child_start(&run, "exec " RECORD EGL_SUBJECT "swap=1 sleep=600 say=shown sleep=600000");
    child_await(&run, "shown");
    kill(run.process, SIGINT);
    child_finish(&run, 128 + SIGINT);
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video->frames, 1);
    assert_true(video->seconds > 0.45);
}

static void a_constant_rate_has_one_frame_length(void **state) {
    (void)state;
    child_run(0, "gltap record -o even.mp4 --constant-rate --fps 50 --duration 0.6 " GLX_SUBJECT
                 "pause=13 swap=20 sleep=600000");
    const child *run =
        child_run(0, "ffprobe -v error -show_entries frame=pts_time -of "
                     "default=nw=1:nk=1 even.mp4 | "
                     "awk '{ n += ($1 * 50 - NR + 1) ^ 2 < 1e-8 } END { print n, NR }'");
    assert_string_equal(run->output, "30 30\n");
}

static void a_cap_counts_the_frames_of_the_file(void **state) {
    (void)state;
    child_run(0, RECORD "--fps 20 --frames 8 " GLX_SUBJECT "pause=2 swap=60000");
    assert_int_equal(video_decode("out.mkv")->frames, 8);
}

/* The program never swaps again, and ends only when the reader has had the last picture. */
static void a_pipe_has_the_last_picture_while_the_window_is_still(void **state) {
    (void)state;
    static child run;
    child_start(&run, "mkfifo pipe; cat pipe >piped.mkv & "
                      "exec gltap record --lossless --container mkv -o pipe " GLX_SUBJECT
                      "swap=3 say=still sleep=600000");
    child_await(&run, "still");
    child_run(0, "until ffprobe -v quiet -show_entries packet=pts -of csv piped.mkv | sed -n 4p | "
                 "grep -q packet; do sleep 0.1; done; cp piped.mkv early.mkv");
    kill(run.process, SIGTERM);
    child_finish(&run, 128 + SIGTERM);
    assert_int_equal(video_number(video_decode("early.mkv"), 2), 2);
}

static void a_programs_name_stays_text_in_the_csv(void **state) {
    (void)state;
    child_run(0, "ln -s \"$(command -v hook-linked)\" '\t=1+1' && "
                 "gltap record --csv names.csv './\t=1+1' glXSwapBuffers usual swap=1");
    assert_non_null(strstr(child_run(0, "cat names.csv")->output, "\n\"' =1+1\","));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cap_keeps_the_last_picture_until_the_program_ends),
        cmocka_unit_test(an_interruption_ends_the_file_and_not_the_last_swap),
        cmocka_unit_test(a_constant_rate_has_one_frame_length),
        cmocka_unit_test(a_cap_counts_the_frames_of_the_file),
        cmocka_unit_test(a_pipe_has_the_last_picture_while_the_window_is_still),
        cmocka_unit_test(a_programs_name_stays_text_in_the_csv),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
