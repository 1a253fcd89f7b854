/* The commands as a user runs them, on this machine with any GPU hidden from CUDA. */
#include "report.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void a_stated_link_gives_a_calculated_table(void **state) {
    (void)state;
    const child *run = run_for_report(0, "gltap doctor --link 2.5GiB/s --size 1001X501");
    child_said(run, "Calculated from a stated link of 2.68 GB/s (2.50 GiB/s)");
    child_said(run, "3840x2160  |   12.4 ms   60 |    9.3 ms   60 |    4.6 ms  120 |");
    assert_true(json_is_true(field("fits.calculated")));
    assert_words("fits.basis", "stated");
    assert_words("fits.frames.17.format", "nv12");
    assert_figure("fits.frames.17.ms", 3840 * 2160 * 1.5 / (2.5 * 1024 * 1024 * 1024) * 1000);
    assert_true(json_is_false(field("fits.converted_on_cpu")));
    assert_figure("fits.frames.20.fits_fps", 0);
    assert_figure("fits.frames.25.bytes", 1001 * 501 * 4);
}

static void jpeg_is_the_finding_where_only_it_fits(void **state) {
    (void)state;
    const child *run = run_for_report(0, "gltap doctor --link 250MB/s");
    assert_opens_with(run,
                      "Finding: Raw 3840x2160 frames are large for this link: rgba8 fits under 30");
    child_said(run, "3840x2160  |    3.0 ms  120 |   10.9 ms   60\n");
    assert_words("findings.0.kind", "jpeg-fits");
    assert_non_null(strstr(json_string_value(field("findings.0.text")),
                           "JPEG would fit 120, and with a grainy picture 60."));
    assert_words("fits.jpeg.basis", "typical");
    assert_words("fits.jpeg.frames.7.scene", "grain");
    assert_figure("fits.jpeg.frames.7.transferred_bytes", 3840 * 2160 * 0.33);

    /* At the first, rgba8 fits. At the second, nothing does. */
    assert_opens_with(run_for_report(0, "gltap doctor --link 2.5GiB/s"), "Calculated");
    assert_opens_with(run_for_report(0, "gltap doctor --link 10MB/s"), "Calculated");
    assert_int_equal(json_array_size(field("findings")), 0);
}

static void doctor_reports_what_gl_can_tell(void **state) {
    (void)state;
    const child *run = run_for_report(0, "gltap doctor --size 1281x721 --device best");
    child_said(run, "Method: auto picks ");
    child_said(run, "Missing: the link's speed: ");
    assert_true(json_string_length(field("renderer")) > 0 && json_string_length(field("reason")));
    assert_unknown("pinned_to_host");
    assert_words("missing.0.status", "unsupported");
    assert_words("fits.basis", "gltap");
    assert_figure("readback.bytes", 1281 * 721 * 4);
    assert_true(json_number_value(field("readback.total_ms")) >
                json_number_value(field("readback.transfer_ms")));
    assert_opens_with(run, "Finding: ");
    if (json_is_true(field("device.software"))) {
        assert_opens_with(run, "Finding: GL runs on a software renderer");
        assert_words("findings.0.kind", "software-renderer");
        assert_unknown("readback.floor_ms");
    }
}

static double printed_ms(const child *run, const char *step) {
    return strtod(child_said(run, step), NULL);
}

static void the_steps_add_up_to_the_total(void **state) {
    (void)state;
    const child *run = run_for_report(0, "gltap doctor --size 640x360");
    const double printed = printed_ms(run, "\n  wait ") + printed_ms(run, "\n  transfer ") +
                           printed_ms(run, "\n  CPU copy ");
    assert_true(printed > 0 && fabs(printed - printed_ms(run, "\n  total ")) < 0.001);
    const double sum =
        figure("readback.wait_ms") + figure("readback.transfer_ms") + figure("readback.copy_ms");
    assert_true(fabs(sum / figure("readback.total_ms") - 1) < 2e-5); /* JSON has six digits */
}

/* Entries 2 and 17 of the table are nv12, at 1280x720 and at 3840x2160. */
static void what_fits_depends_on_who_converts(void **state) {
    (void)state;
    child_said(run_for_report(0, "GLTAP_CONVERT=cpu gltap doctor --size 720p"),
               "The CPU converts frames here");
    assert_true(json_is_true(field("fits.converted_on_cpu")));
    assert_figure("fits.frames.17.bytes", 3840 * 2160 * 1.5);
    assert_figure("fits.frames.17.transferred_bytes", 3840 * 2160 * 4);
    assert_figure("fits.frames.17.ms",
                  9 * (figure("readback.gltap_ms") + figure("fits.frames.2.conversion_ms")));
    /* One format's conversion may drown in noise, but not those of all five. */
    double conversions_ms = 0;
    for (size_t i = 0; i < 5; i++)
        conversions_ms += json_number_value(
            json_object_get(json_array_get(field("fits.frames"), i), "conversion_ms"));
    assert_true(conversions_ms > 0);
    /* A build without libjpeg-turbo has no JPEG on the CPU. Entry 6 is the demo's scene at 4K. */
    if (!json_is_null(field("fits.jpeg"))) {
        assert_true(json_is_true(field("fits.jpeg.converted_on_cpu")));
        assert_figure("fits.jpeg.frames.6.transferred_bytes", 3840 * 2160 * 4);
        assert_figure("fits.jpeg.frames.6.ms",
                      9 * figure("readback.gltap_ms") + figure("fits.jpeg.frames.6.conversion_ms"));
    }

    run_for_report(0, "GLTAP_CONVERT=gpu gltap doctor --size 720p");
    assert_true(json_is_false(field("fits.converted_on_cpu")));
    assert_figure("fits.frames.17.transferred_bytes", 3840 * 2160 * 1.5);
    assert_figure("fits.frames.17.conversion_ms", 0);
    assert_figure("fits.frames.17.ms", 9 * figure("readback.gltap_ms") * 1.5 / 4);
    assert_words("fits.jpeg.basis", "measured");
    const double demo = figure("fits.jpeg.bytes_per_pixel.demo");
    const double grain = figure("fits.jpeg.bytes_per_pixel.grain");
    assert_true(demo > 0.05 && demo < grain && grain < 0.5);
    assert_figure("fits.jpeg.frames.6.transferred_bytes", 3840 * 2160 * demo);
}

static bool has_nvidia_card(void) {
    return child_run(
               0,
               "grep -hs 0x10de /sys/bus/pci/devices/*/vendor; ls /dev/nvidia* 2>/dev/null; true")
        ->output[0];
}

static void doctor_speaks_of_cuda_only_beside_an_nvidia_card(void **state) {
    (void)state;
    const bool has_nvidia = has_nvidia_card();
    const child *run = run_for_report(0, "gltap doctor --size 8x8");
    assert_int_equal(strcasestr(run->output, "cuda") || strcasestr(run->output, "nvidia"),
                     has_nvidia);
}

static void a_tiny_frame_stands_for_no_speed(void **state) {
    (void)state;
    child_said(run_for_report(0, "gltap doctor --size 8x8"), "Missing: what fits");
    assert_figure("readback.bytes", 8 * 8 * 4);
    assert_unknown("fits");
    assert_unknown("cpu_read_gigabytes_per_second");
}

static void bandwidth_and_devices_invent_nothing(void **state) {
    (void)state;
    child_said(run_for_report(0, "gltap bandwidth"), "Missing: CUDA's copies: ");
    assert_int_equal(json_array_size(field("transfers")), 0);
    assert_unknown("copies");
    assert_true(json_number_value(field("gl_readback_gigabytes_per_second")) > 0);

    child_said(run_for_report(0, "gltap bandwidth --strided"), "Missing: the faces");
    assert_int_equal(json_array_size(field("faces")), 0);
    assert_true(json_number_value(field("crop.gltap_ms")) > 0);
    assert_true(json_number_value(field("crop.row_by_row_ms")) > 0);

    child_said(run_for_report(0, "gltap devices"), "Missing: memory bandwidth");
    assert_true(json_is_integer(field("devices.0.egl_index")));
    assert_unknown("devices.0.calculated_gigabytes_per_second");
    assert_unknown("devices.0.measured_gigabytes_per_second");
    assert_unknown("best_measured");
}

static void a_machine_without_gl_still_gets_a_report(void **state) {
    (void)state;
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json", 1);
    const child *run = run_for_report(0, "gltap doctor");
    assert_opens_with(run, "Finding: No speed could be measured");
    child_said(run, "state one with --link");
    assert_unknown("renderer");
    assert_unknown("fits");
    child_said(run_for_report(0, "gltap bandwidth --strided"), "Missing: OpenGL's figures");
    run_for_report(0, "gltap devices");
    assert_unknown("best_calculated");
    child_said(child_run(2, "gltap-demo --device best"), "EGL sees no device");
    unsetenv("__EGL_VENDOR_LIBRARY_FILENAMES");
}

static void json_goes_where_it_is_asked_to(void **state) {
    (void)state;
    static const char *const forms[] = {"--json --link 6GB/s 2>/dev/null >'é a.json'",
                                        "--link 6GB/s --json 2>/dev/null >'é a.json'",
                                        "--json - --link 6GB/s 2>/dev/null >'é a.json'",
                                        "--json='é a.json' --link 6GB/s",
                                        "--json 'é a.json' --link 6GB/s | true"};
    for (size_t i = 0; i < TEST_COUNT(forms); i++) {
        child_run(0, "rm -f *.json; gltap doctor %s", forms[i]);
        json_t *root = json_load_file("é a.json", 0, NULL);
        assert_string_equal(json_string_value(json_object_get(root, "command")), "doctor");
        json_decref(root);
    }
    child_said(child_run(1, "gltap devices --json nowhere/a.json"), "cannot write 'nowhere/");
    child_said(child_run(1, "gltap devices --json /dev/full"), "cannot write '/dev/full'");
}

static void bad_command_lines_name_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"gltap doctor --link 2.5", "write it as 2.5GiB/s"},
        {"gltap doctor --link 1,000MB/s", "write 1000 or 1.000"},
        {"gltap doctor --link 40Gb/s", "bits or bytes"},
        {"gltap doctor --link 6GB/s --device 0", "leave out one"},
        {"gltap doctor --size 2K", "ambiguous"},
        {"gltap doctor extra", "'extra' is not an option"},
        {"gltap bandwidth --device 64", "`gltap devices` lists the numbers"},
        {"gltap devices --strided", "`gltap devices --help`"},
        {"gltap bench --device fastest", "write best, or a number"},
        {"gltap-demo --device -1", "write best, or a number"},
        {"gltap-demo --device 0 --source window", "leave out --device"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        child_said(child_run(2, "%s", cases[i][0]), cases[i][1]);
    child_said(child_run(0, "gltap bandwidth --help"), "--strided");
}

static void the_demo_and_the_bench_take_a_device(void **state) {
    (void)state;
    run_for_report(0, "gltap doctor --size 8x8 --device 0");
    const char *renderer = json_string_value(field("renderer"));
    child_said(child_run(0, "gltap-demo --device 0 --verify --size 65x37 --frames 3"), renderer);
    child_said(child_run(0, "gltap bench --device 0 --size 65x37 --frames 1 --load-ms 0 "
                            "--method auto"),
               renderer);
    child_run(0, "gltap-demo --device BEST --verify --size 65x37 --frames 3");
}

int main(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stated_link_gives_a_calculated_table),
        cmocka_unit_test(jpeg_is_the_finding_where_only_it_fits),
        cmocka_unit_test(doctor_reports_what_gl_can_tell),
        cmocka_unit_test(the_steps_add_up_to_the_total),
        cmocka_unit_test(what_fits_depends_on_who_converts),
        cmocka_unit_test(doctor_speaks_of_cuda_only_beside_an_nvidia_card),
        cmocka_unit_test(a_tiny_frame_stands_for_no_speed),
        cmocka_unit_test(bandwidth_and_devices_invent_nothing),
        cmocka_unit_test(json_goes_where_it_is_asked_to),
        cmocka_unit_test(bad_command_lines_name_their_cause),
        cmocka_unit_test(the_demo_and_the_bench_take_a_device),
        cmocka_unit_test(a_machine_without_gl_still_gets_a_report),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
