/* Verdicts, ranking and arithmetic, on the figures that users have reported. */
#include "support/unit.h"
#include "tools/device/fits.h"
#include "tools/device/judgement.h"

#include <math.h>
#include <string.h>

#define assert_near(value, expected, margin) assert_true(fabs((value) - (expected)) <= (margin))
#define assert_holds(whole, part) assert_non_null(strstr(whole, part))

static void peaks_follow_from_bus_and_clock(void **state) {
    (void)state;
    assert_near(gltap_peak_rate(256, 3505000), 224.32e9, 1);
    assert_near(gltap_peak_rate(128, 3505000), 112.16e9, 1);
    assert_near(gltap_peak_rate(6016, 3201000), 4814.304e9, 1);
    assert_true(gltap_peak_rate(0, 3505000) == 0 && gltap_peak_rate(-256, -1) == 0);
    const double sixteen_lanes[] = {4, 8, 15.754, 31.508, 63.015, 121};
    for (int generation = 1; generation <= 6; generation++)
        assert_near(gltap_link_rate(generation, 16) / 1e9, sixteen_lanes[generation - 1], 0.001);
    assert_true(gltap_link_rate(0, 16) + gltap_link_rate(7, 16) + gltap_link_rate(3, 255) == 0);
}

static void frames_have_their_formats_sizes(void **state) {
    (void)state;
    size_t bytes;
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_RGBA8, 3840, 2160, &bytes), GLTAP_OK);
    assert_int_equal(bytes, 3840 * 2160 * 4);
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_P010, 5, 3, &bytes), GLTAP_OK);
    assert_int_equal(bytes, 2 * (5 * 3 + 2 * 3 * 2));
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_RAW, 5, 3, &bytes), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_RGB8, 0, 3, &bytes), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_RGB8, 40000, 3, &bytes), GLTAP_ERR_ARGUMENT);
    const double times_ms[] = {8.33, 8.34, 16.66, 16.67, 33.33, 33.34};
    const int rates[] = {120, 60, 60, 30, 30, 0};
    for (size_t i = 0; i < TEST_COUNT(rates); i++)
        assert_int_equal(judge_frame_rate(times_ms[i]), rates[i]);
}

static void what_fits_counts_the_cpus_conversion(void **state) {
    (void)state;
    enum { NV12 = 2, RGBA16F = 4 };
    struct speeds speeds = {.rate = 2e9};
    struct fit fit = fits_calculate(&speeds, NV12, 3840, 2160);
    assert_int_equal(fit.transferred_bytes, 12441600);
    assert_near(fit.ms, 6.2208, 1e-9);
    assert_int_equal(fit.frame_rate, 120);

    speeds.converted_on_cpu = true;
    speeds.conversion_ms_per_pixel[NV12] = 1e-6;
    fit = fits_calculate(&speeds, NV12, 3840, 2160);
    assert_int_equal(fit.frame_bytes, 12441600);
    assert_int_equal(fit.transferred_bytes, 33177600);
    assert_near(fit.ms, 16.5888 + 8.2944, 1e-9);
    assert_int_equal(fit.frame_rate, 30);
    /* A format that is larger than the source costs the link no more than the source does. */
    assert_near(fits_calculate(&speeds, RGBA16F, 3840, 2160).ms, 16.5888, 1e-9);
}

static void jpeg_helps_a_link_only_if_the_gpu_makes_it(void **state) {
    (void)state;
    enum { GRAINY_JPEG = 6 };
    struct speeds speeds = {.rate = 1e9,
                            .jpeg = {.bytes_per_pixel = {0.1, 0.5}, .ms_per_pixel = {5e-7, 1e-6}}};
    struct finding findings[MAX_FINDINGS];
    assert_near(fits_calculate(&speeds, GRAINY_JPEG, 3840, 2160).ms, 4.1472 + 8.2944, 1e-9);
    struct symptoms symptoms = {.fits = fits_frame_rates(&speeds, 3840, 2160)};
    assert_int_equal(judge_symptoms(&symptoms, findings), 1);
    assert_holds(
        findings[0].text.bytes,
        "rgba8 fits 30 a second, and nv12 60. JPEG would fit 120, and with a grainy picture 60.");

    speeds.jpeg.made_on_cpu = true;
    assert_near(fits_calculate(&speeds, GRAINY_JPEG, 3840, 2160).ms, 33.1776 + 8.2944, 1e-9);
    symptoms.fits = fits_frame_rates(&speeds, 3840, 2160);
    assert_int_equal(judge_symptoms(&symptoms, findings), 0);

    speeds.jpeg = (struct jpeg_costs){0}; /* it could not be measured */
    symptoms.fits = fits_frame_rates(&speeds, 3840, 2160);
    assert_int_equal(judge_symptoms(&symptoms, findings), 0);
}

static void a_jpegs_frame_bytes_are_its_worst_case(void **state) {
    (void)state;
    size_t subsampled, full;
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_JPEG, 640, 480, &subsampled), GLTAP_OK);
    assert_int_equal(gltap_frame_bytes(GLTAP_FORMAT_JPEG444, 640, 480, &full), GLTAP_OK);
    assert_true(subsampled > 640 * 480 * 3 / 2 && full > subsampled);
}

static void a_reason_can_leave_cuda_out(void **state) {
    (void)state;
    assert_string_equal(text_without_cuda("It is fast. Not cuda-shared: Mesa 22.3 is not it. "
                                          "Try NVIDIA's driver. Not persistent: GL 3.3 is old.")
                            .bytes,
                        "It is fast. Not persistent: GL 3.3 is old.");
    assert_string_equal(text_without_cuda("Built without CUDA.").bytes, "");
}

#define LINK(now, lanes, best, best_lanes, ...)                                                    \
    {                                                                                              \
        .generation = now, .width = lanes, .max_generation = best, .max_width = best_lanes,        \
        __VA_ARGS__                                                                                \
    }
#define BUSY .under_load = true
#define IDLE .under_load = false

static void links_get_their_verdicts(void **state) {
    (void)state;
    static const struct {
        gltap_link link;
        double gigabytes;
        gltap_grade grade;
        const char *words;
    } cases[] = {
        {LINK(3, 16, 3, 16, BUSY), 6, GLTAP_GRADE_SLOW, "11 to 12 GB/s is normal"},
        {LINK(3, 16, 3, 16, BUSY), 6, GLTAP_GRADE_SLOW, "points to x8 or generation 2"},
        {LINK(3, 16, 3, 16, BUSY), 6, GLTAP_GRADE_SLOW, "check the slot and the BIOS"},
        {LINK(3, 16, 3, 16, BUSY), 3, GLTAP_GRADE_SLOW, "26% of that"},
        {LINK(3, 16, 3, 16, BUSY), 11, GLTAP_GRADE_NORMAL, "as it should be"},
        {LINK(3, 16, 3, 16, BUSY), 13.1, GLTAP_GRADE_NORMAL, "as it should be"},
        {LINK(5, 16, 5, 16, BUSY), 52.7, GLTAP_GRADE_NORMAL, "PCIe 5 x16"},
        {LINK(3, 8, 3, 16, BUSY), 6, GLTAP_GRADE_REDUCED, "only PCIe 3 x8"},
        {LINK(2, 16, 3, 16, BUSY), 6, GLTAP_GRADE_REDUCED, "6.0 GB/s is as it should be"},
        {LINK(2, 16, 3, 16, BUSY), 2, GLTAP_GRADE_REDUCED, "2.0 GB/s is 34% of that"},
        {LINK(3, 16, 4, 16, BUSY), 6, GLTAP_GRADE_REDUCED, "11 to 12 GB/s is normal"},
        {LINK(3, 16, 4, 16, BUSY), 6, GLTAP_GRADE_REDUCED, "points to x8 or generation 2"},
        {LINK(3, 16, 3, 16, BUSY), 10, GLTAP_GRADE_NORMAL, "a little under"},
        {LINK(3, 4, 4, 16, BUSY), 3.2, GLTAP_GRADE_THUNDERBOLT, "check the slot"},
        {LINK(3, 4, 4, 16, .external = true), 0.4, GLTAP_GRADE_THUNDERBOLT, "check the cable"},
        {LINK(3, 8, 3, 16, BUSY), 0, GLTAP_GRADE_REDUCED, "only PCIe 3 x8"},
        {LINK(3, 8, 3, 8, BUSY), 6, GLTAP_GRADE_NORMAL, "PCIe 3 x8"},
        {LINK(1, 16, 3, 16, IDLE), 12, GLTAP_GRADE_NORMAL, "PCIe 3 x16"},
        {LINK(1, 16, 3, 16, IDLE), 0, GLTAP_GRADE_UNKNOWN, "not measured"},
        {LINK(3, 4, 4, 16, BUSY), 2.68, GLTAP_GRADE_THUNDERBOLT, "four lanes"},
        {LINK(3, 4, 3, 4, BUSY), 2.9, GLTAP_GRADE_NORMAL, "PCIe 3 x4"},
        {LINK(4, 16, 4, 16, .external = true), 0, GLTAP_GRADE_THUNDERBOLT, "external port"},
        {LINK(0, 0, 0, 0, BUSY), 2.68, GLTAP_GRADE_THUNDERBOLT, "lanes are unknown"},
        {LINK(0, 0, 0, 0, BUSY), 12, GLTAP_GRADE_UNKNOWN, "no verdict"},
        {LINK(4, 1, 4, 1, BUSY), 300, GLTAP_GRADE_UNKNOWN, "another way"},
    };
    gltap_verdict verdict;
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_int_equal(gltap_judge_link(&cases[i].link, cases[i].gigabytes * 1e9, &verdict), 0);
        if (verdict.grade != cases[i].grade || !strstr(verdict.text, cases[i].words))
            fail_msg("case %zu is %s: %s", i, gltap_grade_name(verdict.grade), verdict.text);
    }
    gltap_judge_link(&cases[0].link, 6e9, &verdict);
    assert_near(verdict.normal_least, 11e9, 0.1e9);
    assert_near(verdict.normal_most, 12e9, 0.1e9);
    assert_int_equal(gltap_judge_link(&cases[0].link, NAN, &verdict), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_judge_link(NULL, 6e9, &verdict), GLTAP_ERR_ARGUMENT);
}

static gltap_grade grade_of_copy(double gigabytes, double peak, const char *words) {
    gltap_verdict verdict;
    assert_int_equal(gltap_judge_copy(gigabytes * 1e9, peak * 1e9, &verdict), GLTAP_OK);
    assert_holds(verdict.text, words);
    return verdict.grade;
}

static void copies_get_their_verdicts(void **state) {
    (void)state;
    assert_int_equal(grade_of_copy(125, 159, "125 of 159 GB/s is 79%"), GLTAP_GRADE_NORMAL);
    assert_int_equal(grade_of_copy(84, 159, "84 of 159 GB/s is 53%"), GLTAP_GRADE_SLOW);
    assert_int_equal(grade_of_copy(400, 159, "cache"), GLTAP_GRADE_UNKNOWN);
    assert_int_equal(grade_of_copy(125, 0, "peak is unknown"), GLTAP_GRADE_UNKNOWN);
    assert_int_equal(grade_of_copy(0, 159, "copy is unknown"), GLTAP_GRADE_UNKNOWN);
    assert_int_equal(gltap_judge_copy(-1, 1, &(gltap_verdict){0}), GLTAP_ERR_ARGUMENT);
}

static int best_of(const gltap_device *devices, int count, gltap_criteria criteria) {
    int best = 99;
    const gltap_status status = gltap_device_rank(devices, count, &criteria, &best);
    assert_int_equal(status, best < 0 ? GLTAP_ERR_UNSUPPORTED : GLTAP_OK);
    return best;
}

static void the_wider_bus_wins(void **state) {
    (void)state;
    enum { SOFTWARE, INTEGRATED, GTX_960, GTX_770, HIDDEN, COUNT };
    gltap_device all[COUNT] = {
        {.cuda_index = -1, .software = true},
        {.cuda_index = -1},
        {.peak_rate = gltap_peak_rate(128, 3505000), .memory_bytes = 4000},
        {.peak_rate = gltap_peak_rate(256, 3505000), .memory_bytes = 2000},
        {.peak_rate = 900e9, .cuda_index = -1, .egl_index = -1},
    };
    const gltap_criteria plain = {0}, measured = {.measured = true};
    assert_int_equal(best_of(all, COUNT, plain), GTX_770);
    assert_int_equal(best_of(all, GTX_960, plain), INTEGRATED);
    assert_int_equal(best_of(all, 1, plain), SOFTWARE);
    assert_int_equal(best_of(&all[HIDDEN], 1, plain), -1);
    assert_int_equal(best_of(NULL, 0, plain), -1);

    assert_int_equal(best_of(all, COUNT, measured), -1);
    all[GTX_960].measured_rate = 90e9;
    all[GTX_770].measured_rate = 70e9;
    assert_int_equal(best_of(all, COUNT, measured), GTX_960);

    all[GTX_770].egl_index = -1;
    assert_int_equal(best_of(all, COUNT, plain), GTX_770);
    assert_int_equal(best_of(all, COUNT, (gltap_criteria){.needs_egl = true}), GTX_960);
    all[GTX_960].peak_rate = all[GTX_770].peak_rate;
    all[GTX_770].memory_bytes = 4000;
    assert_int_equal(best_of(all, COUNT, plain), GTX_960);
    all[GTX_770].memory_bytes++;
    assert_int_equal(best_of(all, COUNT, plain), GTX_770);

    const gltap_criteria future = {.reserved[3] = 1};
    assert_int_equal(gltap_device_rank(all, COUNT, &future, &(int){0}), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_device_best(&future, all), GLTAP_ERR_ARGUMENT);
}

static void symptoms_become_findings(void **state) {
    (void)state;
    const gltap_device first = {.name = "first"}, second = {.name = "second", .cuda_index = 1};
    struct finding found[MAX_FINDINGS];
    struct symptoms symptoms = {.gl_device = &first,
                                .cuda_device = &first,
                                .ordinary_read_rate = 20e9,
                                .pbo_read_rate = 4e9};
    assert_int_equal(judge_symptoms(&symptoms, found), 0);
    symptoms.gl_device = &second;
    symptoms.pbo_read_rate = 0.2e9;
    assert_int_equal(judge_symptoms(&symptoms, found), 2);
    assert_string_equal(found[0].kind, "different-gpus");
    assert_holds(found[0].text.bytes, "cudaSetDevice(1)");
    assert_string_equal(found[1].kind, "uncached-mapping");
    assert_holds(found[1].text.bytes, "a mapped PBO at 0.20 GB/s");
    symptoms =
        (struct symptoms){.software = true, .ordinary_read_rate = 0.3e9, .tap_read_rate = 0.2e9};
    assert_int_equal(judge_symptoms(&symptoms, found), 1);
    assert_string_equal(found[0].kind, "software-renderer");
}

static void a_link_fills_at_nine_tenths(void **state) {
    (void)state;
    const gltap_timing timings[] = {{.rate = 0}, {.rate = 8.9}, {.rate = 9.1}, {.rate = 10}, {0}};
    assert_ptr_equal(judge_fill(timings, 5), &timings[2]);
    assert_null(judge_fill(timings, 1));
}

static void rates_are_read_as_people_write_them(void **state) {
    (void)state;
    static const struct {
        const char *words;
        double rate;
    } cases[] = {{"2.5GiB/s", 2684354560},
                 {" 2.5 gib/s ", 2684354560},
                 {"2.5Gib/s", 0},
                 {"6GB/s", 6e9},
                 {"6gb/s", 6e9},
                 {"6 GB", 6e9},
                 {"22Gbit/s", 2.75e9},
                 {"40Gbps", 5e9},
                 {"40GBps", 40e9},
                 {"800MB/s", 8e8},
                 {"512MiB/s", 536870912},
                 {"40Gb/s", 0},
                 {"2.5", 0},
                 {"2,5 GiB/s", 2684354560},
                 {"2,5,0GB/s", 0},
                 {"", 0},
                 {"-1GB/s", 0},
                 {"0GB/s", 0},
                 {"infGB/s", 0},
                 {"1e99GB/s", 0},
                 {"99TB/s", 0},
                 {"2 5GB/s", 0},
                 {"6 GB / s", 6e9},
                 {"22 Gbits/sec", 2.75e9},
                 {"6 Gbytes/s", 6e9},
                 {"6G", 0}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        double rate = 0;
        const char *fault = fits_parse_rate(cases[i].words, &rate);
        if (rate != cases[i].rate || !fault != (rate > 0))
            fail_msg("'%s' gave %g", cases[i].words, rate);
    }
    assert_holds(fits_parse_rate("40Gb/s", &(double){0}), "bits or bytes");
}

static void names_end_in_unknown(void **state) {
    (void)state;
    assert_string_equal(gltap_host_memory_name(GLTAP_HOST_WRITE_COMBINED), "write-combined");
    assert_string_equal(gltap_direction_name(GLTAP_DIRECTION_TO_DEVICE), "to-device");
    assert_string_equal(gltap_face_name(GLTAP_FACE_Z_LAST), "z-last");
    assert_string_equal(gltap_face_name(GLTAP_FACE_Z_LAST + 1), "unknown");
    assert_string_equal(gltap_copier_name((gltap_copier)-1), "unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_follow_from_bus_and_clock),
        cmocka_unit_test(frames_have_their_formats_sizes),
        cmocka_unit_test(what_fits_counts_the_cpus_conversion),
        cmocka_unit_test(jpeg_helps_a_link_only_if_the_gpu_makes_it),
        cmocka_unit_test(a_jpegs_frame_bytes_are_its_worst_case),
        cmocka_unit_test(a_reason_can_leave_cuda_out),
        cmocka_unit_test(links_get_their_verdicts),
        cmocka_unit_test(copies_get_their_verdicts),
        cmocka_unit_test(the_wider_bus_wins),
        cmocka_unit_test(symptoms_become_findings),
        cmocka_unit_test(a_link_fills_at_nine_tenths),
        cmocka_unit_test(rates_are_read_as_people_write_them),
        cmocka_unit_test(names_end_in_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
