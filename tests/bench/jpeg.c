/* gltap bench with JPEG, as a user runs it. */
#include "saved.h"

static void both_scenes_are_in_every_report(void **state) {
    (void)state;
    const child *run = child_run(0, "gltap bench --format JPEG,rgba8 --method auto,libjpeg_turbo "
                                    "--csv out.csv --html out.html" BRIEFLY);
    child_said(run, "JPEG quality 90");
    child_said(run, "| against libjpeg-turbo");
    load_report("out.json");
    assert_int_equal(json_array_size(find("rows")), 6);
    assert_says("rows.auto jpeg.scene", "demo");
    assert_says("rows.auto jpeg grain.scene", "grain");
    assert_true(json_is_null(find("rows.auto.jpeg")));
    assert_true(number("rows.auto jpeg grain.busy.frames") == 6);
    assert_true(json_is_null(find("rows.libjpeg-turbo jpeg.busy")));
    assert_says("recommendation.row", "auto jpeg");

    const double bytes = number("rows.auto jpeg grain.jpeg.file_bytes");
    const double db = number("rows.auto jpeg grain.jpeg.psnr_db");
    assert_true(bytes > number("rows.auto jpeg.jpeg.file_bytes"));
    assert_true(db < number("rows.auto jpeg.jpeg.psnr_db"));
    child_run(0, "head -1 out.csv | grep -q ',renderer,scene,quality,file_bytes,psnr_db$'");
    child_run(0, "grep -q '^\"auto jpeg grain\",.*,\"grain\",90,%.0f,%.3f$' out.csv", bytes, db);
    child_run(0, "grep -q '^\"auto\",.*,\"pattern\",,,$' out.csv");
    child_run(0, "grep -q '>%.0f</td><td>%.2f<' out.html", bytes, db);
}

static void quality_and_sampling_reach_both_sides(void **state) {
    (void)state;
    double last_bytes = 0;
    for (int quality = 1; quality <= 100; quality += 33) {
        child_run(0,
                  "gltap bench --format jpeg,jpeg444 --method readpixels,libjpeg-turbo --quality "
                  "%d" BRIEFLY " --frames 1 --load-ms 0",
                  quality);
        load_report("out.json");
        /* This method compresses with libjpeg-turbo too. */
        assert_true(number("rows.readpixels jpeg.jpeg.against_libjpeg_turbo.bytes_ratio") == 1);
        assert_true(
            number("rows.readpixels jpeg444 grain.jpeg.against_libjpeg_turbo.bytes_ratio") == 1);
        const double bytes = number("rows.readpixels jpeg.jpeg.file_bytes");
        assert_true(bytes > last_bytes &&
                    bytes < number("rows.readpixels jpeg444.jpeg.file_bytes"));
        last_bytes = bytes;
    }
}

static void the_shader_passes_and_sends_only_the_file(void **state) {
    (void)state;
    child_run(0, "GLTAP_CONVERT=gpu gltap bench --format jpeg --method auto,libjpeg-turbo" BRIEFLY);
    load_report("out.json");
    assert_true(number("rows.auto jpeg.unpaced.transferred_bytes_per_frame") < 65 * 37 * 2);
    assert_true(number("rows.auto jpeg.jpeg.against_libjpeg_turbo.psnr_difference_db") > -0.5);
}

static void a_wrong_file_fails_its_row(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cut", "does not decode cleanly"},
        {"padded", "1 bytes follow the end"},
        {"stale", "the JPEG is stale"},
        {"spot", "far from the picture in the tile at row 160, column 16"},
        {"coarse", "far from the picture: "},
        {"sampling", "is not 4:2:0"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        child_run(
            1,
            "FAULT=%s faulty-gltap bench --format jpeg --method pbo-copy,libjpeg-turbo" BRIEFLY
            " --size 320x180 --load-ms 0",
            cases[i][0]);
        load_report("out.json");
        assert_says("rows.pbo-copy jpeg.state", "wrong-pixels");
        assert_mentions("rows.pbo-copy jpeg.reason", cases[i][1]);
        assert_says("rows.pbo-copy jpeg grain.state", "wrong-pixels");
        assert_says("rows.libjpeg-turbo jpeg.state", "measured");
    }
}

static void without_libjpeg_it_says_what_it_cannot_check(void **state) {
    (void)state;
    child_said(
        child_run(0, "no-libjpeg-gltap bench --format jpeg --method auto,libjpeg-turbo" BRIEFLY),
        "so it cannot decode a JPEG");
    load_report("out.json");
    assert_mentions("rows.libjpeg-turbo jpeg.reason", "built without it");
    assert_true(number("rows.auto jpeg.jpeg.file_bytes") > 0);
    assert_true(json_is_null(find("rows.auto jpeg.jpeg.psnr_db")));
    child_said(
        child_run(1, "FAULT=cut no-libjpeg-gltap bench --format jpeg --method pbo-copy" BRIEFLY),
        "WRONG PIXELS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_scenes_are_in_every_report),
        cmocka_unit_test(quality_and_sampling_reach_both_sides),
        cmocka_unit_test(the_shader_passes_and_sends_only_the_file),
        cmocka_unit_test(a_wrong_file_fails_its_row),
        cmocka_unit_test(without_libjpeg_it_says_what_it_cannot_check),
    };
    const int failures = cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
    forget_report();
    return failures;
}
