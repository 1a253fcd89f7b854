/* gltap bench, as a user runs it. */
#include "saved.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void the_program_names_its_commands(void **state) {
    (void)state;
    child_said(child_run(0, "gltap --help"), "\n  bench ");
    child_said(child_run(0, "gltap --version"), "gltap " VERSION "\n");
    child_said(child_run(2, "gltap"), "Usage: gltap COMMAND");
    child_said(child_run(2, "gltap bnech"), "'bnech' is not a command");
    child_said(child_run(0, "gltap bench --help"), "--changed PERCENT");
    child_said(child_run(0, "gltap help bench"), "--changed PERCENT");
}

static void every_method_is_measured_or_has_a_reason(void **state) {
    (void)state;
    child_said(child_run(0, "gltap bench --csv out.csv" BRIEFLY), "\nRecommendation: ");
    load_report("out.json");
    assert_int_equal(json_array_size(find("rows")), 10);
    for (size_t i = 0; i < 10; i++) {
        const char *standing, *reason;
        json_t *row = json_array_get(find("rows"), i);
        assert_int_equal(json_unpack(row, "{ss ss}", "state", &standing, "reason", &reason), 0);
        if (strcmp(standing, "measured") == 0)
            assert_true(json_integer_value(json_object_get(row, "checked")) >= 9);
        else
            assert_true(strcmp(standing, "unavailable") == 0 && strlen(reason) > 20);
    }
    assert_true(number("rows.auto.frame_bytes") == 65 * 37 * 4);
    assert_true(number("rows.auto.paced.frames") == 3);
    assert_true(number("rows.bare-readpixels.paced.latency_ms.median") > 0);
    child_said(child_run(0, "grep -c '^\"auto\",.*,\"paced\",' out.csv"), "3\n");
}

static void options_work_as_people_type_them(void **state) {
    (void)state;
    child_run(0, "gltap BENCH --size=66X38 --method 'PBO_COPY, Bare-ReadPixels' --method=pbo-copy "
                 "--format NV12,rgb8,nv12 --frames 2 --slot-count 1 --load-ms '0.5 ms' --changed "
                 "50%% --source Texture --json 'é 1.JSON' --html 'é 1.HTML' --svg 'é 1.svg'");
    load_report("é 1.JSON");
    assert_int_equal(json_array_size(find("rows")), 6);
    assert_true(number("settings.load_ms") == 0.5 && number("settings.changed_rows") == 18);
    assert_true(number("rows.pbo-copy nv12.frame_bytes") == 66 * 38 * 1.5);
    assert_true(number("rows.pbo-copy rgb8 delta.frame_bytes") == 66 * 38 * 3);
    child_run(0, "grep -q '</html>' 'é 1.HTML' && grep -q '</svg>' 'é 1.svg'");

    child_run(0, "gltap bench --method auto" BRIEFLY " --load-ms 0 --json - >piped.json");
    load_report("piped.json");
    assert_true(json_is_null(find("rows.auto.busy")));
}

static void bad_options_name_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--size 2K", "ambiguous"},
        {"--method auto,fast", "'fast' is not one of all, auto, "},
        {"--method ,", "is not one of"},
        {"--method auto persistent", "a list takes commas"},
        {"--method bare-blit", "add --source window"},
        {"--format depth32f", "draws colour"},
        {"--format jpeg --quality 101", "from 1 to 100"},
        {"--quality 80", "add --format jpeg"},
        {"--method auto,nvjpeg", "nvjpeg makes JPEG, so add --format jpeg"},
        {"--format rgba8,jpeg444 --changed 10", "which JPEG cannot have"},
        {"--frames 0", "from 1 to 100000"},
        {"--slot-count 65", "from 1 to 64"},
        {"--changed 101", "from 0 to 100"},
        {"--changed half", "write it as 10, 2.5 or 10%"},
        {"--load-ms 1,000", "write 1000 or 1.000"},
        {"--load-ms nan", "from 0 to 100"},
        {"--load-ms 3s", "from 0 to 100"},
        {"--json --csv", "a FILE is missing"},
        {"--json same --csv ./same", "a file of its own"},
        {"--format nv12 --at-once", "--at-once does not take --format"},
        {"--at-once --csv same", "--at-once does not take --csv"},
        {"--colour", "--help` lists the options"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        child_said(child_run(2, "gltap bench %s", cases[i][0]), cases[i][1]);
    assert_int_not_equal(access("same", F_OK), 0);
}

static void a_run_that_cannot_start_loses_no_file(void **state) {
    (void)state;
    child_run(0, "echo precious >old.json");
    child_said(child_run(1, "gltap bench --json old.json --csv new.csv --html nowhere/a.html"),
               "--html: cannot write 'nowhere/a.html': No such file");
    child_said(child_run(1, "__EGL_VENDOR_LIBRARY_DIRS=/nowhere __EGL_VENDOR_LIBRARY_FILENAMES= "
                            "gltap bench --json old.json --csv new.csv"),
               "there is no OpenGL to measure");
    child_said(child_run(0, "cat old.json && test ! -e new.csv"), "precious");
}

static void a_full_disk_fails_the_run_but_not_the_other_reports(void **state) {
    (void)state;
    child_run(0, "seq 100000 >out.json"); /* longer than the report */
    const child *run = child_run(1, "gltap bench --method auto --csv /dev/full" BRIEFLY);
    child_said(run, "--csv: cannot write '/dev/full': No space");
    child_said(run, "Recommendation");
    load_report("out.json");
}

static void a_wrong_pixel_fails_the_run_and_spares_the_rest(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"top", "wrong-pixels", "row 0, column 5: B is "},
        {"bottom", "wrong-pixels", "row 8, column 0: R is "},
        {"timed", "wrong-pixels", "counting from row 28"},
        {"lost", "failed", " was due"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        child_run(1,
                  "FAULT=%s faulty-gltap bench --method pbo-copy,readpixels --changed 25" BRIEFLY,
                  cases[i][0]);
        load_report("out.json");
        assert_true(json_is_false(find("passed")));
        assert_says("rows.pbo-copy.state", cases[i][1]);
        assert_non_null(strstr(json_string_value(find("rows.pbo-copy.reason")), cases[i][2]));
        assert_says("recommendation.row", "readpixels");
    }
}

/* Only bounds that hold on a machine of any speed. */
static void a_known_delay_shows_in_every_figure(void **state) {
    (void)state;
    const child *run = child_run(0, "FAULT=slow faulty-gltap bench --method pbo-copy" BRIEFLY);
    child_said(run, "Warning: A PBO read blocks here");
    load_report("out.json");
    assert_true(number("rows.pbo-copy.paced.call_ms.median") >= 49.9);
    assert_true(number("rows.pbo-copy.paced.latency_ms.median") >= 49.9);
    assert_true(number("rows.pbo-copy.paced.late") == 3);
    assert_true(number("rows.pbo-copy.unpaced.frames_per_second.most") <= 20);
    assert_true(
        number("rows.pbo-copy.busy.added_ms.most") + 2 * number("scene.busy_frame_ms.most") >= 25);
}

/* Each of the 3 rounds has a lead-in and 2 frames at 60 Hz, for 2 slots. */
static void a_full_ring_drops_at_60_hz_alone(void **state) {
    (void)state;
    child_run(
        0, "FAULT=stalled faulty-gltap bench --method pbo-copy --slot-count 2 --csv out.csv" BRIEFLY
           " --frames 6");
    load_report("out.json");
    assert_true(number("rows.pbo-copy.dropped") == 3);
    child_said(child_run(0, "grep -c '\"paced\",[135],.*,,1,' out.csv"), "3\n");
}

static void delta_moves_the_changed_share(void **state) {
    (void)state;
    child_run(0,
              "GLTAP_CONVERT=gpu gltap bench --method auto --changed 10" BRIEFLY " --size 64x40");
    load_report("out.json");
    assert_true(number("rows.auto.unpaced.transferred_bytes_per_frame") == 64 * 40 * 4);
    assert_true(number("rows.auto delta.unpaced.transferred_bytes_per_frame") == 64 * 4 * 4);
    child_run(0, "GLTAP_CONVERT=gpu gltap bench --method auto --changed 0 --format nv12" BRIEFLY);
    load_report("out.json");
    assert_true(number("rows.auto nv12 delta.unpaced.transferred_bytes_per_frame") == 0);
}

static void a_window_needs_no_display(void **state) {
    (void)state;
    child_run(0, "env -u DISPLAY gltap bench --source window --changed 30" BRIEFLY);
    load_report("out.json");
    assert_says("settings.source", "window");
    assert_non_null(strstr(json_string_value(find("recommendation.text")), "own blit"));
    assert_says("rows.auto.state", "measured");
    assert_true(number("rows.bare-blit.checked") > 0);
    assert_true(json_is_null(find("rows.bare-blit.unpaced")));
}

static void a_method_from_the_environment_is_not_called_the_default(void **state) {
    (void)state;
    child_said(child_run(0, "GLTAP_METHOD=pbo-copy gltap bench --method auto" BRIEFLY),
               "Of those measured, use pbo-copy");
}

static void a_machine_with_no_nvidia_card_gets_no_hint_for_one(void **state) {
    (void)state;
    if (strstr(child_run(0, "cat /sys/bus/pci/devices/*/vendor; true")->output, "0x10de") ||
        access("/dev/nvidiactl", F_OK) == 0) {
        print_message("skipped: this machine has an NVIDIA card\n");
        skip();
    }
    const child *run = child_run(0, "gltap bench --format rgba8,nv12 --html out.html" BRIEFLY);
    assert_null(strstr(run->output, "hybrid"));
    const char *rest = child_said(
        run, "\ncuda-shared, cuda-map, cuda-shared nv12, cuda-map nv12: not measured: it cannot");
    assert_null(strstr(rest, "\ncuda-"));
    child_said(run, "\nmemcpy-pageable, memcpy-pinned: not measured: ");
    child_run(1, "grep -e hybrid -e __NV_PRIME out.html out.json");
}

static void ctrl_c_keeps_the_rounds_so_far(void **state) {
    (void)state;
    child run;
    child_start(&run, "exec gltap bench --method auto" BRIEFLY " --frames 400");
    do /* for a line of progress from a later round */
        child_await(&run, "round ");
    while (strncmp(strrchr(run.output, ':') - strlen(" 1 of 10"), " 1 of 10", 8) == 0);
    kill(run.process, SIGINT);
    child_finish(&run, 0);
    child_said(&run, "the run was interrupted");
    load_report("out.json");
    assert_true(number("rounds") >= 1 && number("rounds") < 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_names_its_commands),
        cmocka_unit_test(every_method_is_measured_or_has_a_reason),
        cmocka_unit_test(options_work_as_people_type_them),
        cmocka_unit_test(bad_options_name_the_cause),
        cmocka_unit_test(a_run_that_cannot_start_loses_no_file),
        cmocka_unit_test(a_full_disk_fails_the_run_but_not_the_other_reports),
        cmocka_unit_test(a_wrong_pixel_fails_the_run_and_spares_the_rest),
        cmocka_unit_test(a_known_delay_shows_in_every_figure),
        cmocka_unit_test(a_full_ring_drops_at_60_hz_alone),
        cmocka_unit_test(delta_moves_the_changed_share),
        cmocka_unit_test(a_window_needs_no_display),
        cmocka_unit_test(a_method_from_the_environment_is_not_called_the_default),
        cmocka_unit_test(a_machine_with_no_nvidia_card_gets_no_hint_for_one),
        cmocka_unit_test(ctrl_c_keeps_the_rounds_so_far),
    };
    const int failures = cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
    forget_report();
    return failures;
}
