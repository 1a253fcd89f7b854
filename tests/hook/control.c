/* Pausing gltap record, and leaving the program alive. */
#include "video.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DESK "hook-desk glXSwapBuffers open=a,64x48 "

static void start(child *run, const char *options, const char *steps) {
    char command[512];
    snprintf(command, sizeof command, "rm -f step*; exec " RECORD "%s " DESK "%s", options, steps);
    child_start(run, command);
}

/* Once the program has said `cue`, toggles the pause and lets the program go on to that step. */
static void toggle(child *run, const char *cue, const char *answer, const char *step) {
    child_await(run, cue);
    kill(run->process, SIGUSR2);
    child_await(run, answer);
    child_run(0, "touch %s", step);
}

/* Repeats of a still picture count as one. */
static void expect_numbers(const struct video *video, int count, const int *numbers) {
    int found = 0;
    for (int frame = 0; frame < video->frames; frame++) {
        const int number = video_number(video, frame);
        if (found && number == numbers[found - 1])
            continue;
        assert_true(found < count);
        assert_int_equal(number, numbers[found++]);
    }
    assert_int_equal(found, count);
}

static void a_pause_leaves_no_frame_and_no_gap(void **state) {
    (void)state;
    static const char *const options[] = {"--csv out.csv", "--clock offline --frames 5"};
    for (size_t i = 0; i < TEST_COUNT(options); i++) {
        static child run;
        start(&run, options[i],
              "swap=a,3 say=first await=step1 swap=a,4 sleep=1000 say=second await=step2 swap=a,2");
        toggle(&run, "first", "paused", "step1");
        toggle(&run, "second", "resumed", "step2");
        child_finish(&run, 0);
        child_said(&run, "5 captured, 0 dropped");
        const struct video *video = video_decode("out.mkv");
        if (i > 0) {
            assert_int_equal(video->frames, 5);
            expect_numbers(video, 5, (int[]){0, 1, 2, 7, 8});
            continue;
        }
        /* The window still shows the pause's last picture when the recording resumes. */
        expect_numbers(video, 6, (int[]){0, 1, 2, 6, 7, 8});
        /* The CSV keeps real time, so the file must be shorter by the second of sleep. */
        const child *span =
            child_run(0, "awk -F, 'NR == 2 { first = $8 } END { print $8 - first }' "
                         "out.csv; ffprobe -v error -of csv=p=0 -show_entries "
                         "format=duration out.mkv");
        assert_true(strtod(child_said(span, "\n"), NULL) < strtod(span->output, NULL) / 1000 - 0.5);
    }
}

static void a_still_window_resumes_with_its_present_picture(void **state) {
    (void)state;
    static child run;
    start(&run, "",
          "swap=a,1 sleep=200 say=first await=step1 swap=a,3 say=second await=step2 sleep=1000");
    toggle(&run, "first", "paused", "step1");
    toggle(&run, "second", "resumed", "step2");
    child_finish(&run, 0);
    child_said(&run, "1 captured, 0 dropped\n");
    expect_numbers(video_decode("out.mkv"), 2, (int[]){0, 3});
}

static void a_recording_can_start_paused(void **state) {
    (void)state;
    static child run;
    start(&run, "--paused",
          "swap=a,3 open=b,128x96 swap=b,2 say=first await=step1 swap=b,2 sleep=300");
    toggle(&run, "first", "resumed", "step1");
    child_finish(&run, 0);
    assert_null(strstr(run.output, "window   "));
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video->width, 128);
    expect_numbers(video, 3, (int[]){1001, 1002, 1003});
    child_said(child_run(0, "gltap record --paused -o never.mp4 " DESK "swap=a,3"),
               "nothing was captured: the recording was paused");
    assert_int_equal(access("never.mp4", F_OK), -1);
}

/* Whatever came before the resume, the last picture and its size are the file's. */
static void a_paused_start_has_the_still_windows_picture(void **state) {
    (void)state;
    static const struct {
        const char *options, *steps;
        int width, number;
    } cases[] = {
        {"", "swap=a,3", 64, 2},
        {"--size 64x48", "swap=a,3", 64, 2},
        {"", "swap=a,2 size=a,161x120 swap=a,2", 161, 3},
        {"", "open=b,128x96 swap=b,2 close=b swap=a,2", 64, 1},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        static child run;
        char options[64], steps[128];
        snprintf(options, sizeof options, "--paused --duration 300ms %s", cases[i].options);
        snprintf(steps, sizeof steps, "%s say=first await=never", cases[i].steps);
        start(&run, options, steps);
        toggle(&run, "first", "resumed", "step1");
        child_finish(&run, 0);
        child_said(&run, "1 captured, 0 dropped\n");
        child_said(&run, " 0.30 s, ");
        assert_null(strstr(run.output, "window   "));
        const struct video *video = video_decode("out.mkv");
        assert_int_equal(video->width, cases[i].width);
        expect_numbers(video, 1, &cases[i].number);
    }
}

/* The first process comes back to a size that the second has fixed meanwhile. */
static void a_paused_start_follows_another_process(void **state) {
    (void)state;
    static child run;
    child_start(&run, "rm -f step*; exec " RECORD "--paused sh -c '" DESK
                      "swap=a,1 touch=step0 await=step2 swap=a,2 & hook-desk glXSwapBuffers "
                      "await=step0 open=b,128x96 swap=b,2 say=first await=step1 swap=b,1 sleep=300 "
                      "close=b touch=step2; wait'");
    toggle(&run, "first", "resumed", "step1");
    child_finish(&run, 0);
    child_said(&run, "4 captured, 0 dropped\n");
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video->width, 128);
    assert_int_equal(video_number(video, 0), 1001);
}

/* The program goes on only after gltap has ended, and the output ends only when the program has. */
static void keep_running_leaves_the_program_alive(void **state) {
    (void)state;
    const child *ended = child_run(
        0, "rm -f step*; " RECORD "--keep-running --frames 4 " DESK
           "swap=a,6 await=step1 swap=a,5 say=survived; status=$?; touch step1; exit $status");
    child_said(ended, "survived");
    video_expect_count(4);

    /* Ctrl-C goes to the terminal's whole foreground group, as this signal does. */
    static child run;
    child_start(&run,
                "rm -f step* out.mkv; setsid " RECORD "--keep-running sh -c 'echo recorder $PPID; "
                "exec " DESK "swap=a,3 sleep=200 say=first await=step1 swap=a,5 say=survived'; "
                "status=$?; touch step1; exit $status");
    child_await(&run, "first");
    assert_int_equal(kill((pid_t)-number_after(&run, "recorder "), SIGINT), 0);
    child_finish(&run, 0);
    child_said(&run, "survived");
    assert_int_equal(video_number(video_decode("out.mkv"), 0), 0);

    child_run(7, RECORD "--keep-running " GLX_SUBJECT "swap=2 exit=7");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_leaves_no_frame_and_no_gap),
        cmocka_unit_test(a_still_window_resumes_with_its_present_picture),
        cmocka_unit_test(a_recording_can_start_paused),
        cmocka_unit_test(a_paused_start_has_the_still_windows_picture),
        cmocka_unit_test(a_paused_start_follows_another_process),
        cmocka_unit_test(keep_running_leaves_the_program_alive),
    };
    /* A script that runs us in the background has SIGINT ignored, and the programs would too. */
    signal(SIGINT, SIG_DFL);
    cmocka_set_test_filter(getenv("GLTAP_TEST_ONLY"));
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
