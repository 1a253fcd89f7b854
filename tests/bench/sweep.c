/* gltap bench --at-once, as a user runs it. */
#include "saved.h"

#include <math.h>
#include <stdio.h>

#define SWEEP "bench --at-once --size 65x37 --frames 3 --json out.json"

static double median_ms(const char *row, const char *size) {
    char path[96];
    snprintf(path, sizeof path, "rows.%s.sizes.%s.median_ms", row, size);
    return number(path);
}

static void every_size_has_a_time_and_a_ratio(void **state) {
    (void)state;
    const child *run =
        child_run(0, "gltap bench --at-once --frames 1 --slot-count 1 --json out.json");
    child_said(run, "ratio to bare-readpixels");
    child_said(run, "the worst submit");
    load_report("out.json");
    static const char *const sizes[] = {"84x84", "256x256", "640x480", "1280x720"};
    for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
        const double ratio =
            median_ms("auto read", sizes[i]) / median_ms("bare-readpixels", sizes[i]);
        json_t *size = json_array_get(find("rows.auto read.sizes"), i);
        assert_true(fabs(json_number_value(json_object_get(size, "ratio")) / ratio - 1) < 1e-6);
        assert_true(median_ms("auto submit", sizes[i]) > 0);
    }
    const size_t count = json_is_true(find("machine.software")) ? 4 : 6;
    assert_int_equal(json_array_size(find("rows.auto read.sizes")), count);
    assert_true(number("rows.auto read.checked") == (double)count);
    assert_true(number("rows.auto submit.unpaced_frames_per_second.least") > 0);
    assert_true(json_is_null(find("rows.auto read.unpaced_frames_per_second")));
    assert_true(number("start.width") == (count == 4 ? 1280 : 3840));
    if (strcmp(json_string_value(find("rows.cuda-shared read pinned.state")), "measured") != 0)
        assert_mentions("rows.cuda-shared read pinned.reason", "cannot run here");
}

/* Only bounds that hold on a machine of any speed. */
static void a_known_delay_shows_in_every_figure_of_submit(void **state) {
    (void)state;
    child_run(0, "GLTAP_METHOD=pbo-copy FAULT=slow faulty-gltap " SWEEP " --json - >piped.json");
    load_report("piped.json");
    assert_says("rows.auto submit.method_used", "pbo-copy");
    assert_true(median_ms("auto submit", "65x37") >= 49.8);
    assert_true(number("rows.auto submit.unpaced_frames_per_second.most") <= 20);
    assert_true(number("start.first_ms") >= 50 && number("start.later_ms.least") >= 50);
    assert_true(number("start.prepared_submit_ms.worst") >= 50);
}

static void a_stale_read_fails_the_run_and_spares_the_rest(void **state) {
    (void)state;
    child_said(child_run(1, "GLTAP_METHOD=pbo-copy FAULT=unread faulty-gltap " SWEEP),
               "auto read: WRONG PIXELS: frame ");
    load_report("out.json");
    assert_true(json_is_false(find("passed")));
    assert_says("rows.auto read.state", "wrong-pixels");
    assert_says("rows.auto submit.state", "measured");
}

static void a_wrong_bit_in_a_submit_fails_the_run(void **state) {
    (void)state;
    child_run(1, "GLTAP_METHOD=pbo-copy FAULT=top faulty-gltap " SWEEP);
    load_report("out.json");
    assert_mentions("start.reason", "row 0, column 5: B is ");
    child_run(1, "GLTAP_METHOD=pbo-copy FAULT=timed faulty-gltap " SWEEP " --frames 10");
    load_report("out.json");
    assert_mentions("rows.auto submit.reason", "at 65x37: plane 0, row 36, column 0: R is ");
}

static void a_size_that_cannot_be_drawn_loses_no_file(void **state) {
    (void)state;
    child_run(0, "echo precious >out.json");
    child_said(child_run(1, "gltap " SWEEP " --size 32768x32768"), "--size");
    child_said(child_run(0, "cat out.json"), "precious");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_has_a_time_and_a_ratio),
        cmocka_unit_test(a_known_delay_shows_in_every_figure_of_submit),
        cmocka_unit_test(a_stale_read_fails_the_run_and_spares_the_rest),
        cmocka_unit_test(a_wrong_bit_in_a_submit_fails_the_run),
        cmocka_unit_test(a_size_that_cannot_be_drawn_loses_no_file),
    };
    const int failures = cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
    forget_report();
    return failures;
}
