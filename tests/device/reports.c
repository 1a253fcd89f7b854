/* The commands on fake.h's machine, whose copies take 10 microseconds plus their bytes. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

static double gigabytes_per_second(double bytes, double link_speed) {
    return bytes / (10020 + bytes / link_speed);
}

static void devices_names_the_best_both_ways(void **state) {
    (void)state;
    child_said(run_for_report(0, "FAKE=throttled fake-gltap devices"),
               "Best by calculation: GTX 770");
    assert_words("devices.1.name", "GTX 770");
    assert_figure("devices.1.calculated_gigabytes_per_second", 224.32);
    assert_figure("devices.1.measured_gigabytes_per_second",
                  2 * gigabytes_per_second(32 << 20, 35));
    assert_figure("devices.1.link.generation", 3);
    assert_figure("best_calculated", 1);
    assert_figure("best_measured", 2);

    child_said(run_for_report(0, "fake-gltap devices --no-measure"), "1 x16*");
    assert_unknown("devices.1.measured_gigabytes_per_second");
    assert_true(json_is_false(field("devices.1.link.under_load")));
    child_said(run_for_report(0, "FAKE=no-cuda fake-gltap devices"), "was not compared");
}

static void a_drivers_words_stay_text(void **state) {
    (void)state;
    const child *run = run_for_report(0, "FAKE=odd-name fake-gltap devices --no-measure");
    assert_null(strchr(run->output, '\033'));
    assert_words("devices.1.name", " [2J\"?");
}

static void doctor_finds_the_narrow_slot(void **state) {
    (void)state;
    const child *run = run_for_report(0, "FAKE=x8 fake-gltap doctor --device best");
    assert_opens_with(run, "Finding: The link has fewer lanes");
    child_said(run, "Link: PCIe 3 x8 under load; the GPU offers 3 x16 (from nvml)");
    assert_words("device.name", "GTX 770");
    assert_words("link_verdict.grade", "reduced");
    assert_words("fits.basis", "cuda");
    assert_figure("fits.gigabytes_per_second", gigabytes_per_second(32 << 20, 6));
}

static void doctor_opens_with_its_finding(void **state) {
    (void)state;
    assert_opens_with(run_for_report(0, "fake-gltap doctor --device best"),
                      "Finding: Nothing that was measured looks wrong");
    assert_opens_with(run_for_report(1, "FAKE=corrupt fake-gltap doctor --device best"),
                      "Finding: A measurement failed");
}

static void doctor_misses_cuda_only_on_nvidia(void **state) {
    (void)state;
    child_said(run_for_report(0, "FAKE=no-cuda fake-gltap doctor"), "CUDA does not start");
    const child *run = run_for_report(0, "FAKE=no-cuda,other-maker fake-gltap doctor");
    child_said(run, "Missing: the link's speed");
    assert_null(strcasestr(run->output, "cuda"));
    assert_null(strcasestr(run->output, "nvml"));
}

static void bandwidth_fills_its_table(void **state) {
    (void)state;
    run_for_report(0, "FAKE=throttled fake-gltap bandwidth");
    assert_int_equal(json_array_size(field("transfers")), 6);
    assert_words("transfers.4.direction", "to-host");
    assert_words("transfers.4.memory", "pinned");
    assert_figure("transfers.4.sizes.0.gigabytes_per_second", gigabytes_per_second(4096, 12));
    assert_figure("transfers.4.sizes.16.bytes", 256 << 20);
    assert_figure("transfers.4.fills_at_bytes", 2 << 20);
    assert_figure("transfers.0.sizes.16.gigabytes_per_second", 4);
    assert_words("link_verdict.grade", "normal");
    assert_figure("copies.kernel.gigabytes_per_second", 70);
    assert_words("copy_verdict.grade", "slow");
}

static void bandwidth_goes_on_after_a_failure(void **state) {
    (void)state;
    child_said(run_for_report(1, "FAKE=full fake-gltap bandwidth"), "from 32 MiB up");
    assert_int_equal(json_array_size(field("transfers.5.sizes")), 13);
    assert_words("missing.0.status", "memory");
    assert_unknown("copies.memcpy");

    child_said(run_for_report(1, "FAKE=no-kernels fake-gltap bandwidth --strided"), "no kernel");
    assert_int_equal(json_array_size(field("faces")), 6 * 3 * 2);
    assert_figure("faces.3.timing.median_ms", (10000 + 65536 * 20 + 524288 / 12.0) / 1e6);
    assert_unknown("faces.4.timing");

    child_said(run_for_report(1, "FAKE=corrupt fake-gltap bandwidth"), "the copied data is wrong");
    assert_int_equal(json_array_size(field("transfers.4.sizes")), 0);
    assert_words("link_verdict.grade", "unknown");
}

int main(void) {
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json", 1); /* leaves the made-up GPUs alone */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_names_the_best_both_ways),
        cmocka_unit_test(a_drivers_words_stay_text),
        cmocka_unit_test(doctor_finds_the_narrow_slot),
        cmocka_unit_test(doctor_opens_with_its_finding),
        cmocka_unit_test(doctor_misses_cuda_only_on_nvidia),
        cmocka_unit_test(bandwidth_fills_its_table),
        cmocka_unit_test(bandwidth_goes_on_after_a_failure),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
