/* gltap-demo --out, as a user runs it. */
#include "judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEMO "gltap-demo --headless "
#define BRIEFLY DEMO "--size 64x36 --fps 0 --frames 12 "

/* Of red, green and blue against the exact ones, so 4:2:0's own loss counts too. */
static double decibels_of(const char *path, const uint8_t *exact, size_t size) {
    const struct decoded seen = judge_decode(path, "rgb24", 24);
    assert_int_equal(seen.size, size);
    double squares = 0;
    for (size_t i = 0; i < size; i++)
        squares += (seen.bytes[i] - exact[i]) * (seen.bytes[i] - exact[i]);
    const double decibels = 10 * log10(255.0 * 255 * (double)size / squares);
    print_message("%s: %.1f dB\n", path, decibels);
    return decibels;
}

/* The result is to be freed. */
static uint8_t *read_exact(const char *path, size_t size) {
    const struct decoded seen = judge_decode(path, "rgb24", 24);
    assert_int_equal(seen.size, size);
    return memcpy(malloc(size), seen.bytes, size);
}

static void default_h264_is_above_38_decibels(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    child_run(0, DEMO "--size 960x540 --frames 12 --fps 0 --lossless --out exact.mkv");
    const size_t size = 12 * 960 * 540 * 3;
    uint8_t *exact = read_exact("exact.mkv", size);
    for (int fps = 0; fps <= 60; fps += 60) {
        const child *run = child_run(
            0, DEMO "--size 960x540 --frames 12 --slot-count 13 --fps %d --out %d.mp4", fps, fps);
        child_said(run, "mp4, libx264, 960x540 yuv420p, 12 frames, 0.20 s");
        assert_null(strstr(run->output, "[")); /* as FFmpeg's and x264's lines begin */
        assert_true(decibels_of(fps ? "60.mp4" : "0.mp4", exact, size) > 38);
    }
    free(exact);
}

static void default_jpeg_is_above_42_decibels_at_4k(void **state) {
    (void)state;
    const size_t size = (size_t)2 * 3840 * 2160 * 3;
    child_run(0, DEMO "--frames 2 --fps 0 --out 4k%%d.png");
    uint8_t *exact = read_exact("4k%d.png", size);
    const char *path = gltap_record_ffmpeg_version() ? "4k.mov" : "4k.mjpeg";
    child_said(child_run(0, DEMO "--frames 2 --fps 0 --out %s --encoder mjpeg", path),
               "3840x2160 jpeg: 2 delivered");
    assert_true(decibels_of(path, exact, size) > 42);
    free(exact);
}

static void chroma_and_quality_improve_a_jpeg(void **state) {
    (void)state;
    static const char *const rising[] = {"--quality 20", "--format jpeg", "--format jpeg444",
                                         "--format jpeg444 --quality 95"};
    const size_t size = 12 * 64 * 36 * 3;
    child_run(0, BRIEFLY "--out small%%d.png");
    uint8_t *exact = read_exact("small%d.png", size);
    double last = 20;
    for (size_t i = 0; i < TEST_COUNT(rising); i++) {
        child_run(0, BRIEFLY "--out - --encoder mjpeg %s >small.mjpeg", rising[i]);
        const double decibels = decibels_of("small.mjpeg", exact, size);
        assert_true(decibels > last + 0.5);
        last = decibels;
    }
    free(exact);
}

static void a_jpeg_frame_is_saved_as_it_is_or_decoded(void **state) {
    (void)state;
    const size_t size = 64 * 36 * 3;
    child_run(0, BRIEFLY "--png exact.png");
    uint8_t *exact = read_exact("exact.png", size);
    child_run(0, BRIEFLY "--format jpeg444 --quality 100 --png decoded.png");
    child_said(judge_probe("decoded.png", "stream=codec_name"), "png");
    assert_true(decibels_of("decoded.png", exact, size) > 45);
    child_run(0, BRIEFLY "--format jpeg --quality 10 --png whole.JPG");
    child_said(judge_probe("whole.JPG", "stream=codec_name"), "mjpeg");
    assert_in_range(decibels_of("whole.JPG", exact, size), 15, 35);
    free(exact);
}

static void the_summary_blames_a_stalled_pipe(void **state) {
    (void)state;
    const child *run = child_run(0, DEMO "--size 320x180 --frames 90 --fps 30 --out - | "
                                         "{ head -c 1; sleep 3; cat; } >/dev/null");
    child_said(run, "are due to the disk or pipe");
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
    child_said(child_run(2, BRIEFLY "--format jpeg --verify"), "JPEG is lossy");
    child_said(child_run(2, BRIEFLY "--quality 50"), "add --format jpeg or --out");
    child_said(child_run(2, BRIEFLY "--format jpeg --out a.mp4 --encoder libx264"), "mjpeg");
    judge_skip_without_ffmpeg();
    child_said(child_run(1, BRIEFLY "--out a.mp4 --encoder x999"), "no video encoder 'x999'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_h264_is_above_38_decibels),
        cmocka_unit_test(default_jpeg_is_above_42_decibels_at_4k),
        cmocka_unit_test(chroma_and_quality_improve_a_jpeg),
        cmocka_unit_test(a_jpeg_frame_is_saved_as_it_is_or_decoded),
        cmocka_unit_test(the_summary_blames_a_stalled_pipe),
        cmocka_unit_test(standard_output_carries_the_video_alone),
        cmocka_unit_test(a_closed_pipe_ends_the_run_with_its_cause),
        cmocka_unit_test(mistakes_are_named),
    };
    return judge_run(tests);
}
