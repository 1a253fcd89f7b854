/* The nvjpeg rows, on the stand-in of fake_nvjpeg.c. */
#include "saved.h"

#define BENCH "nvjpeg-gltap bench --method readpixels,nvjpeg,libjpeg-turbo" BRIEFLY

/* The stand-in compresses with libjpeg-turbo, so equal settings and pixels give equal files. */
static void it_gets_the_same_pictures_and_settings(void **state) {
    (void)state;
    const child *run = child_run(0, BENCH " --format jpeg,jpeg444 --quality 77 --slot-count 5");
    child_said(run, "the stream held up to 5 frames");
    load_report("out.json");
    static const char *const rows[] = {"jpeg", "jpeg grain", "jpeg444", "jpeg444 grain"};
    for (size_t i = 0; i < TEST_COUNT(rows); i++) {
        char path[128];
        snprintf(path, sizeof path, "rows.nvjpeg %s.jpeg.against_libjpeg_turbo", rows[i]);
        assert_true(json_number_value(json_object_get(find(path), "bytes_ratio")) == 1);
        assert_true(json_number_value(json_object_get(find(path), "psnr_difference_db")) == 0);
    }
    const double ratio = number("rows.readpixels jpeg grain.unpaced.frames_per_second.median") /
                         number("rows.nvjpeg jpeg grain.unpaced.frames_per_second.median");
    assert_float_equal(number("rows.readpixels jpeg grain.jpeg.against_nvjpeg.speed_ratio") / ratio,
                       1, 1e-6);
    assert_float_equal(number("rows.nvjpeg jpeg.unpaced.transferred_bytes_per_frame") /
                           number("rows.nvjpeg jpeg.jpeg.file_bytes"),
                       1, 0.1);
    assert_true(json_is_null(find("rows.nvjpeg jpeg.busy")));
    assert_mentions("recommendation.text", "times as many as nvjpeg");
}

static void version_12_will_do(void **state) {
    (void)state;
    child_run(0, "FAULT=old " BENCH " --format jpeg --slot-count 1");
    load_report("out.json");
    assert_says("rows.nvjpeg jpeg.state", "measured");
    assert_mentions("rows.nvjpeg jpeg.reason", "libnvjpeg.so.12");
}

static void every_failure_is_a_row_with_a_reason(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"absent", "unavailable", "add its folder to LD_LIBRARY_PATH"},
        {"nvjpegCreateSimple STATUS=6", "unavailable", "nvjpegCreateSimple failed with status 6"},
        {"nvjpegEncoderStateCreate STATUS=5", "unavailable", "out of memory"},
        {"nvjpegEncoderParamsSetQuality STATUS=2", "failed", "an invalid parameter"},
        {"nvjpegEncodeImage STATUS=7", "unavailable", "does not support this GPU"},
        {"nvjpegEncodeRetrieveBitstream STATUS=-99", "failed", "status -99: see nvJPEG's manual"},
        {"nvjpegEncoderParamsSetSamplingFactors STATUS=0", "wrong-pixels", "is not 4:2:0"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        child_run(strcmp(cases[i][1], "unavailable") != 0,
                  "FAULT=%s " BENCH " --format jpeg --frames 1 --load-ms 0", cases[i][0]);
        load_report("out.json");
        assert_says("rows.nvjpeg jpeg.state", cases[i][1]);
        assert_mentions("rows.nvjpeg jpeg.reason", cases[i][2]);
        assert_true(json_is_null(find("rows.readpixels jpeg.jpeg.against_nvjpeg")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_the_same_pictures_and_settings),
        cmocka_unit_test(version_12_will_do),
        cmocka_unit_test(every_failure_is_a_row_with_a_reason),
    };
    const int failures = cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
    forget_report();
    return failures;
}
