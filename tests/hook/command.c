/* gltap record's options, exit status and signals, and what happens when either side fails. */
#include "video.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENDLESS "pause=5 swap=60000"

static void expect_gone(long process) {
    assert_int_equal(kill((pid_t)process, 0), -1);
}

/* Frames may have been dropped on a busy machine, but those that came are whole and in order. */
static const struct video *expect_rising(int least_frames) {
    const struct video *video = video_decode("out.mkv");
    assert_true(video->frames >= least_frames);
    assert_int_equal(video_number(video, 0), 0);
    for (int frame = 1; frame < video->frames; frame++)
        assert_true(video_number(video, frame) > video_number(video, frame - 1));
    return video;
}

static void the_exit_status_is_the_programs(void **state) {
    (void)state;
    child_run(7, RECORD GLX_SUBJECT "swap=10 exit=7");
    video_expect_count(10);
    child_run(128 + SIGUSR1, RECORD "sh -c 'kill -USR1 $$'");
    video_expect_count(10); /* with nothing to replace it, the old file stays */
    child_said(child_run(127, RECORD "no-such-program"), "not on PATH");
    child_said(child_run(126, "touch plain && " RECORD "./plain"), "Permission denied");
    child_said(child_run(126, RECORD "/"), "directory");
    child_run(127, "echo '#!/no/such/shell' >broken && chmod +x broken && " RECORD "./broken");
    video_expect_count(10);
}

static void a_program_without_gl_runs_unchanged(void **state) {
    (void)state;
    const child *run = child_run(0, "echo input | gltap record -o none.mp4 --csv none.csv sh -c "
                                    "'cat; printf \"[%%s]\" \"$@\"' sh '' 'a b' '$HOME' '*' -o --");
    child_said(run, "input\n[][a b][$HOME][*][-o][--]");
    child_said(run, "nothing was captured");
    assert_true(access("none.mp4", F_OK) != 0 && access("none.csv", F_OK) != 0);

    child_run(0, "echo 'grep -E \"^Sig(Blk|Ign)\" /proc/self/status; ls /proc/self/fd' >look && "
                 "trap '' HUP USR1 && sh look >plain && "
                 "gltap record -o none.mp4 --csv none.csv sh look >hooked && diff plain hooked");
}

static void with_no_frame_no_file_is_left_or_lost(void **state) {
    (void)state;
    child_run(0, "mkdir idle && cd idle && echo old >old.csv && "
                 "gltap record -o own.png sh -c 'echo png >own.png' && "
                 "gltap record -o own.mp4 sh -c 'echo mp4 >own.mp4' && "
                 "gltap record --overwrite --csv old.csv true");
    assert_string_equal(child_run(0, "ls idle; cat idle/*")->output,
                        "old.csv\nown.mp4\nown.png\nold\nmp4\npng\n");
}

static void bad_command_lines_are_refused_before_the_program_runs(void **state) {
    (void)state;
    static const struct {
        int status;
        const char *options, *message;
    } cases[] = {
        {2, "", "-o FILE"},
        {2, "-o --frames 3", "FILE is missing"},
        {2, "-o a.mp4 --frames 0", "whole number"},
        {2, "-o a.mp4 --duration soon", "not a time"},
        {2, "-o a.mp4 --duration 1:75", "not a time"},
        {2, "-o a.mp4 --duration 1,000", "write 1000 or 1.000"},
        {2, "-o a.png --unpremultiply", "add --alpha"},
        {2, "-o a.mp4 --size 32768x32768", "32768x32768"},
        {2, "-o a.mp4 --fps fast", "not a rate"},
        {2, "-o a.mp4 --size 2K", "ambiguous"},
        {2, "-o a.mp4 --format nv12", "--format"},
        {2, "-o a.mp4 --wrong", "--help"},
        {2, "-o a.txt", "txt"},
        {2, "-o a.mp4 --encoder nonesuch", "nonesuch"},
        {2, "-o a.mp4 --encoder-option nonesuch=1", "nonesuch"},
        {2, "--csv a.csv --quality 3", "add -o"},
        {2, "-o a.mp4 --csv ./a.mp4", "both write"},
        {2, "-o - --csv -", "both write"},
        {1, "-o no/folder.mp4 --csv a.csv", "No such file"},
        {1, "-o kept.mp4", "--overwrite"},
        {1, "-o kept%d.png", "kept7.png"},
        {1, "-o kept%d.png", "--overwrite"},
        {1, "-o a.mp4 --csv kept.mp4", "--overwrite"},
    };
    child_run(0, "mkdir refusals && echo precious >refusals/kept.mp4 && touch refusals/kept7.png");
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        child_said(child_run(cases[i].status, "cd refusals && gltap record %s -- touch ran",
                             cases[i].options),
                   cases[i].message);
    child_said(child_run(2, "gltap record -o a.mp4"), "name the program");
    /* The hint depends on the cause, and not on the words that the message happens to hold. */
    assert_null(strstr(child_run(1, "gltap record -o overwrite/a.mp4 true")->output, "--overw"));
    assert_string_equal(child_run(0, "LC_ALL=C ls refusals; cat refusals/*")->output,
                        "kept.mp4\nkept7.png\nprecious\n");
}

static void the_summary_names_the_files_that_are_there(void **state) {
    (void)state;
    const child *run = child_run(0, "gltap record -o lost.png -o one.png " GLX_SUBJECT "swap=1");
    child_said(run, "'lost.png' is not written");
    child_said(run, "file     one-000000.png: ");
    run = child_run(
        0, "gltap record --clock offline -o f%%02d.png --duration 0m0,1s --fps 29,97 " GLX_SUBJECT
           "swap=60000");
    child_said(run, "file     f00.png to f02.png: ");
    child_run(0, "test -s one-000000.png && test -s f02.png && test ! -e f03.png && ! ls lost*");
}

static void frames_finishes_the_file_and_ends_the_program(void **state) {
    (void)state;
    const child *run = child_run(0, RECORD "--frames 12 sh -c '" GLX_SUBJECT
                                           "say=process ignore=15 " ENDLESS "; exit 9'");
    expect_gone(number_after(run, "process "));
    video_expect_count(12);
    child_run(0, "gltap record --frames 12 -o steps.y4m " EGL_SUBJECT "swap=60000");
    assert_int_equal(video_decode("steps.y4m")->frames, 12);
    child_run(0, "gltap record --frames 12 -o slow.y4m " EGL_SUBJECT "pause=70 swap=60000");
    assert_int_equal(video_decode("slow.y4m")->frames, 12);
}

static void duration_counts_from_the_first_frame(void **state) {
    (void)state;
    child_run(0, RECORD "--duration 800ms " GLX_SUBJECT "sleep=1000 " ENDLESS);
    const struct video *video = expect_rising(2);
    assert_true(video->seconds > 0.4 && video->seconds < 0.803);
    child_run(0, RECORD "--duration 0:01 " GLX_SUBJECT "swap=3 sleep=600000");
    video = video_decode("out.mkv");
    assert_int_equal(video->frames, 3);
    assert_int_equal(video->repeats, 1);
    assert_true(video->seconds > 0.98 && video->seconds < 0.99); /* 59/60 */
    child_run(0, "gltap record -o still.y4m --duration 1 " GLX_SUBJECT "swap=3 sleep=600000");
    assert_int_equal(video_decode("still.y4m")->frames, 60);
    child_run(0, RECORD "--duration 2s --clock offline --fps 25 " GLX_SUBJECT "swap=60000");
    video_expect_count(50);
}

static void fps_caps_the_rate(void **state) {
    (void)state;
    child_run(0, RECORD "--fps 10 " GLX_SUBJECT "pause=4 swap=250");
    const struct video *video = expect_rising(5);
    assert_true(video->frames <= video->seconds * 10 + 2);
}

static void a_pause_keeps_its_length(void **state) {
    (void)state;
    child_run(0, RECORD GLX_SUBJECT "swap=1 sleep=700 swap=1");
    assert_true(expect_rising(2)->seconds >= 0.699);
}

static void encoder_options_reach_the_file(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"-o 'é b.MP4'", "é b.MP4", "h264,64,48,yuv420p,tv,bt709"},
        {"-o b.mkv --size 96X96 --ten-bit --matrix BT2020 --full-range --quality 90", "b.mkv",
         "h264,96,96,yuv420p10le,pc,bt2020nc"},
        {"-o c --container mkv --encoder ffv1 --lossless --alpha --encoder-option level=3", "c",
         "ffv1,64,48,bgra"},
        {"-o d.webm", "d.webm", "vp9,64,48,yuv420p"},
        {"-o e%d.png", "e2.png", "png,64,48,rgb24"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        child_run(0, "gltap record %s " GLX_SUBJECT "swap=3", cases[i][0]);
        child_said(child_run(0,
                             "ffprobe -v error -of csv=p=0 -show_entries stream=codec_name,width,"
                             "height,pix_fmt,color_range,color_space '%s'",
                             cases[i][1]),
                   cases[i][2]);
        const struct video *video = video_decode(cases[i][1]);
        const uint8_t *red = video_pixel(video, 0, 8, video->height / 3);
        assert_true(red[0] > 240 && red[1] < 15 && red[2] < 15);
    }
    child_run(0, "gltap record -o odd.mp4 " EGL_SUBJECT "size=641x481 swap=3");
    const struct video *video = video_decode("odd.mp4");
    assert_true(video_pixel(video, 2, video->width - 1, 10)[1] > 240);
    assert_true(video_pixel(video, 2, 10, video->height - 1)[2] > 240);
    child_run(0, RECORD "--size 32x96 --stretch " GLX_SUBJECT "swap=1");
    assert_memory_equal(video_pixel(video_decode("out.mkv"), 0, 0, 0), "\xff\0\0", 3);
}

static void standard_output_holds_the_video_alone(void **state) {
    (void)state;
    child_said(child_run(0, "gltap record -o - --clock offline " GLX_SUBJECT
                            "say=hello swap=10 >piped.y4m"),
               "hello");
    assert_int_equal(video_decode("piped.y4m")->frames, 10);
    child_run(0, RECORD GLX_SUBJECT "pause=300 swap=8 <&- >&- 2>&-");
    video_expect_count(8);
    child_run(1, "grep -aq dropped out.mkv");
}

static void csv_has_the_benchs_columns(void **state) {
    (void)state;
    const child *run =
        child_run(0, "gltap record --csv - --format nv12 --method pbo-copy " EGL_SUBJECT
                     "say=hello swap=10 >times.csv");
    child_said(run, "10 captured, 0 dropped");
    child_said(run, "call     median");
    child_said(run, "latency  median");
    run = child_run(0, "cat times.csv");
    child_said(run, "stream,method,format,width,height,pacing,frame,submit_ms,call_ms,latency_ms,"
                    "dropped,renderer\n\"hook-loaded\",\"pbo-copy\",\"nv12\",64,48,\"program\",0,");
    assert_string_equal(child_run(0, "awk -F, 'NR > 1 && $7 == NR - 2 && $8 > last && $9 > 0 && "
                                     "$10 > 0 && $11 == 0 { n++; last = $8 } END { print n, NR }' "
                                     "times.csv")
                            ->output,
                        "10 11\n");
}

static void a_programs_name_stays_text_in_csv(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"\t=1+1", "\n\"' =1+1\",\""},
                                           {"\r\n@a,\"b\xff", "\n\"'  @a,\"\"b?\",\""},
                                           {"＝1", "\n\"'＝1\",\""}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        child_said(child_run(0,
                             "name='./%s'; ln -s \"$(command -v hook-linked)\" \"$name\" && "
                             "gltap record --csv - \"$name\" glXSwapBuffers usual swap=1",
                             cases[i][0]),
                   cases[i][1]);
}

/* The second PNG is a pipe, which is read only when the program has finished. */
static void a_stalled_encoder_costs_counted_drops_and_no_wait(void **state) {
    (void)state;
    const child *run = child_run(
        0,
        "mkfifo s1.png && gltap record -o s%%d.png --overwrite --csv drops.csv sh -c '" GLX_SUBJECT
        "pause=1 swap=500; cat s1.png >first; mv first s1.png'");
    const long captured = number_after(run, "frames   ");
    const long dropped = number_after(run, "captured, ");
    assert_int_equal(captured + dropped, 500);
    assert_in_range(captured, 16, 1 + 128); /* the shared memory does not grow */
    const struct video *video = video_decode("s%d.png");
    assert_int_equal(video->frames, captured);
    assert_int_equal(video_number(video, 15), 15);
    run = child_run(0, "awk -F, '$7 == NR - 2 && $11 == 1 && $10 == \"\"' drops.csv | wc -l");
    assert_int_equal(number_after(run, ""), dropped);
}

static void the_offline_clock_waits_for_the_encoder(void **state) {
    (void)state;
    child_run(0, "gltap record -o - --container rgb --clock offline " GLX_SUBJECT
                 "swap=2000 | { sleep 2; ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s 64x48 "
                 "-i - -c ffv1 out.mkv; }");
    video_expect_count(2000);
}

static void start_endless(child *run, const char *options, const char *steps) {
    char command[512];
    snprintf(command, sizeof command,
             "rm -f go; exec " RECORD "%s " GLX_SUBJECT "pause=10 swap=250 say=process %s", options,
             steps);
    child_start(run, command);
    child_await(run, "process ");
}

static void a_signal_finishes_the_file(void **state) {
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < TEST_COUNT(signals); i++) {
        static child run;
        start_endless(&run, "", ENDLESS);
        kill(run.process, signals[i]);
        child_finish(&run, 128 + signals[i]);
        expect_gone(number_after(&run, "process "));
        child_said(&run, " frames, 0 dropped, call"); /* the status line */
        assert_int_equal(expect_rising(200)->frames, number_after(&run, "frames   "));
    }
}

static void ctrl_c_at_a_terminal_finishes_the_file(void **state) {
    (void)state;
    const child *run = child_run(
        130,
        "rm -f log; { until grep -qs 'process [0-9]' log; do sleep 0.1; done; printf '\\3'; "
        "until grep -qs 'file  ' log; do sleep 0.1; done; } | TERM=xterm SHELL=/bin/sh "
        "script -qefc 'exec " RECORD GLX_SUBJECT "pause=10 swap=50 say=process " ENDLESS "' log");
    child_said(run, "\rgltap: ");
    const long frames = number_after(run, "frames   ");
    assert_int_equal(expect_rising(40)->frames, frames);
}

static void a_second_signal_abandons_a_stuck_file(void **state) {
    (void)state;
    static child run;
    child_start(&run, "mkfifo t1.png && exec gltap record -o t%d.png --overwrite " GLX_SUBJECT
                      "swap=9 sleep=300 say=process " ENDLESS);
    child_await(&run, "process ");
    kill(run.process, SIGINT);
    child_await(&run, "finishing the file");
    sleep(1);
    kill(run.process, SIGINT);
    child_finish(&run, 128 + SIGINT);
    child_said(&run, "lacks its end");
}

static void a_killed_program_leaves_a_whole_file(void **state) {
    (void)state;
    child_run(128 + SIGKILL, RECORD EGL_SUBJECT "swap=10 sleep=500 raise=9");
    video_expect_count(10);
}

static void a_killed_recorder_leaves_a_file_and_the_program(void **state) {
    (void)state;
    static const char *const clocks[] = {"--clock live", "--clock offline --fps 100"};
    for (size_t i = 0; i < TEST_COUNT(clocks); i++) {
        static child run;
        start_endless(&run, clocks[i], "pause=1 await=go swap=400 say=survived");
        kill(run.process, SIGKILL);
        child_run(0, "touch go");
        child_finish(&run, 128 + SIGKILL);
        child_said(&run, "survived");
        expect_rising(100); /* of the 250 that 2.5 s held */
    }
}

static void a_failed_file_leaves_the_program_running(void **state) {
    (void)state;
    const child *run = child_run(1, "gltap record -o /dev/full --container y4m " GLX_SUBJECT
                                    "pause=5 swap=100 say=survived");
    child_said(run, "No space");
    child_said(run, "survived");
    run = child_run(0, "{ gltap record -o - " GLX_SUBJECT "size=640x480 pause=5 swap=100 "
                       "say=survived; echo status $? >&2; } | head -c 100 >/dev/null");
    child_said(run, "closed");
    child_said(run, "survived");
    child_said(run, "status 1");
    child_run(1, "gltap record -o /dev/full --container y4m --frames 20 " GLX_SUBJECT ENDLESS);
}

static void the_recorder_trusts_nothing_in_the_memory(void **state) {
    (void)state;
    const child *run = child_run(0, "gltap record -o wild.rgba --csv wild.csv hook-vandal 1");
    child_said(run, "13 reports made no sense");
    assert_null(strchr(run->output, '\033'));
    child_run(0, "head -c 12288 /dev/zero | tr '\\0' c | cmp - wild.rgba");
}

static void a_moved_tree_works_from_any_folder(void **state) {
    (void)state;
    child_run(0, "to='a b:c$LIB'; mkdir -p \"$to/bin\" \"$to/lib\" && cp \"$(command -v gltap)\" "
                 "\"$to/bin\" && cp -a $HOOK \"$to/lib\" && ln -s \"$PWD/$to/bin/gltap\" linked");
    const char *command = "LD_LIBRARY_PATH=$HOOK/.. ./linked record --overwrite --lossless -o "
                          "out.mkv sh -c 'cd / && " GLX_SUBJECT "swap=7'";
    child_run(0, "%s", command);
    video_expect_count(7);
    child_said(child_run(1, "rm a*b*c*/lib/gltap/gltap-capture.so; %s", command), "install");
}

static void other_children_of_ours_are_left_alone(void **state) {
    (void)state;
    child_run(0, "mkfifo fifo; { sleep 1; cat; echo done >finished; } <fifo >late.y4m & exec gltap "
                 "record -o fifo --container y4m --frames 3 " GLX_SUBJECT ENDLESS);
    assert_int_equal(access("finished", F_OK), 0);
    assert_int_equal(video_decode("late.y4m")->frames, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exit_status_is_the_programs),
        cmocka_unit_test(a_program_without_gl_runs_unchanged),
        cmocka_unit_test(with_no_frame_no_file_is_left_or_lost),
        cmocka_unit_test(bad_command_lines_are_refused_before_the_program_runs),
        cmocka_unit_test(the_summary_names_the_files_that_are_there),
        cmocka_unit_test(frames_finishes_the_file_and_ends_the_program),
        cmocka_unit_test(duration_counts_from_the_first_frame),
        cmocka_unit_test(fps_caps_the_rate),
        cmocka_unit_test(a_pause_keeps_its_length),
        cmocka_unit_test(encoder_options_reach_the_file),
        cmocka_unit_test(standard_output_holds_the_video_alone),
        cmocka_unit_test(csv_has_the_benchs_columns),
        cmocka_unit_test(a_programs_name_stays_text_in_csv),
        cmocka_unit_test(a_stalled_encoder_costs_counted_drops_and_no_wait),
        cmocka_unit_test(the_offline_clock_waits_for_the_encoder),
        cmocka_unit_test(a_signal_finishes_the_file),
        cmocka_unit_test(ctrl_c_at_a_terminal_finishes_the_file),
        cmocka_unit_test(a_second_signal_abandons_a_stuck_file),
        cmocka_unit_test(a_killed_program_leaves_a_whole_file),
        cmocka_unit_test(a_killed_recorder_leaves_a_file_and_the_program),
        cmocka_unit_test(a_failed_file_leaves_the_program_running),
        cmocka_unit_test(the_recorder_trusts_nothing_in_the_memory),
        cmocka_unit_test(a_moved_tree_works_from_any_folder),
        cmocka_unit_test(other_children_of_ours_are_left_alone),
    };
    /* A script that runs us in the background has SIGINT ignored, and the programs would too. */
    signal(SIGINT, SIG_DFL);
    cmocka_set_test_filter(getenv("GLTAP_TEST_ONLY"));
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
