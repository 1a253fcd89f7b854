/* gltap record with JPEG frames, and what its summary says of drops. */
#include "video.h"

#include <stdlib.h>
#include <string.h>

#define OFFLINE "gltap record --overwrite --clock offline "

/* The middle of each quarter of picture.h's frames, within JPEG's rounding. */
static void expect_pictures(const char *path, int count) {
    const struct video *video = video_decode(path);
    assert_int_equal(video->frames, count);
    for (int frame = 0; frame < count; frame++) {
        const int colours[4][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {frame, 0, 200}};
        for (int quarter = 0; quarter < 4; quarter++) {
            const uint8_t *rgb =
                video_pixel(video, frame, quarter % 2 ? 48 : 16, quarter / 2 ? 40 : 8);
            for (int channel = 0; channel < 3; channel++)
                assert_in_range(abs(rgb[channel] - colours[quarter][channel]), 0, 4);
        }
    }
}

static void every_container_gets_the_programs_jpegs(void **state) {
    (void)state;
    child_run(0, OFFLINE "--encoder mjpeg -o - " GLX_SUBJECT "swap=20 >piped.mjpeg");
    expect_pictures("piped.mjpeg", 20);
    static const char *const paths[] = {"a.mov", "a.mp4", "a.mkv", "a.mjpg", "a%d.jpg"};
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        const child *run =
            child_run(0, OFFLINE "--encoder mjpeg -o %s " EGL_SUBJECT "swap=20", paths[i]);
        child_said(run, "64x48 jpeg by");
        child_said(run, "20 frames, 0.33 s, 64x48 mjpeg yuvj420p");
        child_run(0, "ffmpeg -nostdin -v error -i %s -c copy -f mjpeg - | cmp - piped.mjpeg",
                  paths[i]);
    }
}

static void chroma_and_quality_reach_the_tap(void **state) {
    (void)state;
    child_said(child_run(0, OFFLINE "-o b.mov --encoder mjpeg --encoder-option pix_fmt=yuvj444p "
                                    "--quality 100 " GLX_SUBJECT "swap=3"),
               "64x48 jpeg444 by");
    expect_pictures("b.mov", 3);
    /* At quality 100 every divisor in the table is 1. */
    child_run(0, "od -An -v -tx1 b.mov | tr -d ' \\n' | grep -qE 'ffdb....00(01){64}'");
    child_said(
        child_run(0, "gltap record --csv b.csv --format jpeg --quality 50 " GLX_SUBJECT "swap=3"),
        "64x48 jpeg by");
    child_said(child_run(2, "gltap record -o c.mov --format jpeg true"), "use --encoder mjpeg");
    child_said(child_run(2, "gltap record --csv c.csv --quality 50 true"), "add -o");
}

/* A 4K slot has room for 30 MB of JPEG, and this picture needs well under 1 MB. */
static void only_the_compressed_bytes_take_shared_memory(void **state) {
    (void)state;
    const child *run =
        child_run(0, OFFLINE "-o big.mjpeg --size 4K sh -c '" GLX_SUBJECT
                             "swap=2; stat -L -c \"blocks %%b\" \"/${GLTAP_RECORD_CHANNEL#*/}\"'");
    child_said(run, "2 frames");
    assert_in_range(number_after(run, "blocks ") * 512, 1, 6 << 20);
}

/* The program finds an empty file where libjpeg should be, and may use no shader. */
static void a_program_that_cannot_make_jpeg_gets_ffmpegs_encoder(void **state) {
    (void)state;
#define WITHOUT_JPEG "env GLTAP_CONVERT=cpu LD_LIBRARY_PATH=\"$PWD/bare\" " EGL_SUBJECT "swap=5"
    child_run(0, "mkdir bare && cd bare && touch libjpeg.so.62 libjpeg.so.7 libjpeg.so.8");
    child_said(child_run(0, OFFLINE "-o d.mov --encoder mjpeg " WITHOUT_JPEG), "64x48 i420 by");
    expect_pictures("d.mov", 5);
    child_said(child_run(1, OFFLINE "-o d.jpg " WITHOUT_JPEG), "libjpeg");
    child_run(0, "! ls d*.jpg");
}

static void the_summary_blames_a_slow_encoder(void **state) {
    (void)state;
    const child *run = child_run(
        0, "gltap record -o slow.mkv --encoder libx265 --encoder-option preset=placebo "
           "--encoder-option x265-params=pools=none " GLX_SUBJECT "size=128x96 pause=1 swap=600");
    child_said(run, "are due to the encoder: libx265 took ");
    child_said(run, "advice   --encoder mjpeg would ");
}

static void the_summary_blames_a_stalled_pipe(void **state) {
    (void)state;
    const child *run =
        child_run(0, "mkfifo go && gltap record -o - --container rgb --fps 1000 sh -c '" GLX_SUBJECT
                     "pause=2 swap=500; : >go' | { cat go; cat >/dev/null; }");
    child_said(run, "are due to the disk or pipe");
    assert_null(strstr(run->output, "mjpeg"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_gets_the_programs_jpegs),
        cmocka_unit_test(chroma_and_quality_reach_the_tap),
        cmocka_unit_test(only_the_compressed_bytes_take_shared_memory),
        cmocka_unit_test(a_program_that_cannot_make_jpeg_gets_ffmpegs_encoder),
        cmocka_unit_test(the_summary_blames_a_slow_encoder),
        cmocka_unit_test(the_summary_blames_a_stalled_pipe),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
