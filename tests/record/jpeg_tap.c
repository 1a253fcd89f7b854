/* A recorder whose tap makes JPEG, and one whose tap cannot. */
#include "canvas.h"
#include "clip.h"

#include "support/context.h"
#include "support/objects.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 12 };

static bool libjpeg_is_missing;
static gltap_format delivered_format;

/* Stands in for a machine without libjpeg-turbo. FFmpeg may link it, so the file must stay. */
__attribute__((visibility("default"))) void *dlopen(const char *file, int mode) {
    void *(*real)(const char *, int);
    memcpy(&real, &(void *){dlsym(RTLD_NEXT, "dlopen")}, sizeof real);
    return libjpeg_is_missing && file && strstr(file, "libjpeg") ? NULL : real(file, mode);
}

static void keep_bytes(const gltap_frame *frame, void *file) {
    delivered_format = frame->format;
    fwrite(frame->data, 1, frame->size, file);
}

/* Leaves the tap's frames, one after another, in the file "tapped". */
static gltap_record_stats record(const char *path, gltap_record_config config, gltap_config tap) {
    struct test_context *context =
        test_context_create(&(struct test_context_options){.width = 65, .height = 47});
    assert_non_null(context);
    tap.on_frame = keep_bytes;
    tap.user = fopen("tapped", "wb");
    config.encoder = "mjpeg";
    config.clock = GLTAP_CLOCK_OFFLINE;
    config.overwrite = true;
    config.tap = &tap;
    gltap_recorder *recorder;
    assert_ok(gltap_record_open(path, &config, &recorder));
    for (int number = 0; number < COUNT; number++) {
        canvas_draw(21 * number);
        assert_ok(gltap_record_submit(recorder, NULL));
    }
    gltap_record_stats stats;
    assert_ok(gltap_record_close(recorder, &stats));
    fclose(tap.user);
    test_context_destroy(context);
    return stats;
}

/* A wrong matrix or range would be off by 10 or more in these colours. */
static void expect_colours(const char *path, int width, int height) {
    const struct decoded seen = judge_rgba(path);
    assert_int_equal(seen.count, COUNT);
    assert_int_equal(seen.width, width);
    assert_int_equal(seen.height, height);
    for (int number = 0; number < COUNT; number++) {
        uint8_t rgba[4];
        judge_colour(21 * number, rgba);
        judge_pixel(&seen, number, width / 2, height / 2, rgba, 3);
    }
}

static void the_file_holds_the_taps_bytes_and_shows_its_colours(void **state) {
    (void)state;
    static const char *const paths[] = {"a.mov", "a.mp4", "a.mkv", "a.mjpeg", "a%d.jpg"};
    for (size_t i = 0; i < 2 * TEST_COUNT(paths); i++) {
        const char *path = paths[i / 2];
        if (!judge_can_write(path))
            continue;
        const bool full = i % 2;
        const gltap_record_config config = {.encoder_options =
                                                full ? OPTIONS("pix_fmt=yuvj444p") : NULL};
        const gltap_record_stats stats = record(path, config, (gltap_config){.delta_transfer = 1});
        assert_int_equal(delivered_format, full ? GLTAP_FORMAT_JPEG444 : GLTAP_FORMAT_JPEG);
        assert_int_equal(stats.copied, 0);
        child_run(0, "ffmpeg -nostdin -v error -i %s -c copy -f mjpeg - | cmp - tapped", path);
        child_said(judge_probe(path, "stream=pix_fmt"), full ? "yuvj444p" : "yuvj420p");
        assert_string_equal(stats.pixel_format, full ? "yuvj444p" : "yuvj420p");
        expect_colours(path, 65, 47);
    }
}

static void one_side_keeps_the_aspect(void **state) {
    (void)state;
    record("a.mjpeg", (gltap_record_config){.width = 100}, (gltap_config){0});
    expect_colours("a.mjpeg", 100, 72); /* 47 * 100 / 65 is 72.3 */
}

static void options_of_ffmpegs_encoder_go_to_that(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    record("a.mov", (gltap_record_config){.encoder_options = OPTIONS("huffman=default")},
           (gltap_config){0});
    assert_int_equal(delivered_format, GLTAP_FORMAT_I420);
    expect_colours("a.mov", 64, 46);
}

/* With no shader and no libjpeg-turbo. It lasts, so the tests that use it come last. */
static int take_jpeg_away(void **state) {
    (void)state;
    libjpeg_is_missing = true;
    return setenv("GLTAP_CONVERT", "cpu", 1);
}

static void ffmpegs_encoder_serves_where_the_tap_cannot_make_jpeg(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    record("a.mov", (gltap_record_config){0}, (gltap_config){0});
    assert_int_equal(delivered_format, GLTAP_FORMAT_I420);
    expect_colours("a.mov", 64, 46);
}

static void jpeg_files_are_refused_where_the_tap_cannot_make_jpeg(void **state) {
    (void)state;
    struct test_context *context = test_context_create(&(struct test_context_options){0});
    gltap_recorder *recorder;
    judge_error(gltap_record_open("b.jpg", NULL, &recorder), GLTAP_ERR_UNSUPPORTED, "libjpeg");
    child_run(0, "! ls b*");
    test_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_holds_the_taps_bytes_and_shows_its_colours),
        cmocka_unit_test(one_side_keeps_the_aspect),
        cmocka_unit_test(options_of_ffmpegs_encoder_go_to_that),
        cmocka_unit_test_setup(ffmpegs_encoder_serves_where_the_tap_cannot_make_jpeg,
                               take_jpeg_away),
        cmocka_unit_test_setup(jpeg_files_are_refused_where_the_tap_cannot_make_jpeg,
                               take_jpeg_away),
    };
    return judge_run(tests);
}
