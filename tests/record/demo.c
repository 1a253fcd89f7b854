/* gltap-demo --out, as a user runs it. */
#include "judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEMO "gltap-demo --headless "
#define BRIEFLY DEMO "--size 64x36 --fps 0 --frames 12 "

/* Of red, green and blue against the lossless file, so 4:2:0's own loss counts too. */
static void default_h264_is_above_38_decibels(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    child_run(0, DEMO "--size 960x540 --frames 12 --fps 0 --lossless --out exact.mkv");
    struct decoded seen = judge_decode("exact.mkv", "rgb24", 24);
    const size_t size = 12 * 960 * 540 * 3;
    assert_int_equal(seen.size, size);
    uint8_t *exact = memcpy(malloc(size), seen.bytes, size);
    for (int fps = 0; fps <= 60; fps += 60) {
        const child *run = child_run(
            0, DEMO "--size 960x540 --frames 12 --slot-count 13 --fps %d --out %d.mp4", fps, fps);
        child_said(run, "mp4, libx264, 960x540 yuv420p, 12 frames, 0.20 s");
        assert_null(strstr(run->output, "[")); /* as FFmpeg's and x264's lines begin */
        seen = judge_decode(fps ? "60.mp4" : "0.mp4", "rgb24", 24);
        assert_int_equal(seen.size, size);
        double squares = 0;
        for (size_t i = 0; i < size; i++)
            squares += (seen.bytes[i] - exact[i]) * (seen.bytes[i] - exact[i]);
        const double decibels = 10 * log10(255.0 * 255 * (double)size / squares);
        print_message("%.1f dB\n", decibels);
        assert_true(decibels > 38);
    }
    free(exact);
}

static void standard_output_carries_the_video_alone(void **state) {
    (void)state;
    const child *run = child_run(0, BRIEFLY "--out - | cat > piped.y4m");
    child_said(run, "64x36 i420: 12 delivered, 0 dropped, 0 failed");
    child_said(run, "file      standard output: y4m");
    child_run(0, BRIEFLY "--out file.y4m && cmp file.y4m piped.y4m");
    assert_int_equal(judge_rgba("piped.y4m").count, 12);
}

static void a_closed_pipe_ends_the_run_with_its_cause(void **state) {
    (void)state;
    const child *run = child_run(
        0, "{ " DEMO "--size 160x90 --fps 0 --frames 0 --out -; echo status $? >&2; } | head -c 9");
    child_said(run, "gltap-demo: cannot write to standard output: Broken pipe");
    child_said(run, "status 1\n");
}

static void mistakes_are_named(void **state) {
    (void)state;
    child_said(child_run(1, "touch old.y4m; " BRIEFLY "--out old.y4m"), "File exists");
    child_said(child_run(0, BRIEFLY "--out old.y4m --overwrite"), "12 frames");
    child_said(child_run(1, BRIEFLY "--out a.avi"), "extension");
    child_said(child_run(2, BRIEFLY "--out a.y4m --format nv12"), "--format");
    child_said(child_run(2, BRIEFLY "--out a.y4m --verify"), "--verify");
    child_said(child_run(2, BRIEFLY "--lossless"), "add --out");
    judge_skip_without_ffmpeg();
    child_said(child_run(1, BRIEFLY "--out a.mp4 --encoder x999"), "no video encoder 'x999'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_h264_is_above_38_decibels),
        cmocka_unit_test(standard_output_carries_the_video_alone),
        cmocka_unit_test(a_closed_pipe_ends_the_run_with_its_cause),
        cmocka_unit_test(mistakes_are_named),
    };
    return judge_run(tests);
}
