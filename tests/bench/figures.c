/* From samples to figures, warnings and advice. */
#include "fixture.h"

#include "tools/bench/statistics.h"

#include <string.h>

static void spread_of_odd_even_and_no_rounds(void **state) {
    (void)state;
    const spread odd = series_spread(&(series){5, {9, -2, 4, 100, 3}});
    assert_true(odd.median == 4 && odd.least == -2 && odd.most == 100);
    assert_true(series_spread(&(series){4, {8, 1, 2, 4}}).median == 3);
    assert_true(isnan(series_spread(&(series){0}).median));
}

static void difference_of_means_carries_both_errors(void **state) {
    (void)state;
    /* Two values d apart have a standard error of d / 2. */
    const estimate found = series_difference(&(series){2, {10, 16}}, &(series){2, {1, 9}});
    assert_near(found.mean, 8, 1e-12);
    assert_near(found.error, 5, 1e-12);
    const estimate once = series_difference(&(series){1, {3}}, &(series){1, {1}});
    assert_true(once.mean == 2 && isnan(once.error));
}

static void percentiles_leave_out_dropped_frames(void **state) {
    (void)state;
    frame_time frames[102] = {
        [100] = {.call_ns = 999000000, .latency_ns = -1, .dropped = true},
        [101] = {.call_ns = 999000000, .latency_ns = -1, .dropped = true},
    };
    for (int i = 0; i < 100; i++) {
        const int64_t rank = i * 37 % 100 + 1; /* 1 to 100, shuffled */
        frames[i] = (frame_time){.call_ns = rank * 1000, .latency_ns = rank * 1000000};
    }
    const percentiles latency = log_latency_ms(&(frame_log){102, frames});
    assert_near(latency.median, 50, 0.1);
    assert_near(latency.p95, 95, 0.19);
    assert_near(latency.p99, 99, 0.2);
    assert_near(latency.worst, 100, 0);
    assert_near(log_call_ms(&(frame_log){102, frames}).worst, 0.1, 1e-12);
    assert_true(isnan(log_call_ms(&(frame_log){2, frames + 100}).median));
}

static void rates_follow_the_bytes_that_moved(void **state) {
    struct results *results = *state;
    fixture_row(results, "persistent")->unpaced_bytes /= 10;
    fixture_conclude(results);
    const figures *whole = &fixture_row(results, "auto")->figures;
    assert_near(whole->gigabytes_per_second, 38, 1e-9); /* 9500 frames of 4 MB */
    assert_near(whole->percent_of_limit, 95, 1e-9);
    assert_near(whole->cpu_ms.mean, 0.5, 1e-9); /* (0.4 + 0.5 + 0.9) / 3 - 0.1 */
    assert_near(fixture_row(results, "persistent")->figures.percent_of_limit, 9, 1e-9);

    assert_near(whole->start.create_ms, 420, 0);
    assert_near(whole->start.device_mib, 508, 0);
    assert_near(fixture_row(results, "persistent")->figures.start.create_ms, 20, 0);
}

static void no_limit_gives_no_share(void **state) {
    struct results *results = *state;
    fixture_row(results, "memcpy-pinned")->state = ROW_UNAVAILABLE;
    fixture_conclude(results);
    assert_true(isnan(fixture_row(results, "auto")->figures.percent_of_limit));
    assert_null(strstr(results->advice.bytes, "limit"));
    assert_true(results_are_sound(results));
}

static void auto_keeps_a_tie(void **state) {
    struct results *results = *state;
    fixture_row(results, "persistent")->added_ms = (series){3, {0.001, 0.002, 0.028}};
    fixture_conclude(results);
    assert_string_equal(results->recommended->name, "auto");
    assert_non_null(strstr(results->advice.bytes, "picks cuda-shared here"));
    assert_non_null(strstr(results->advice.bytes, "adds 0.030 ms to a 3.0 ms frame"));
    assert_null(strstr(results->advice.bytes, "does better"));
    assert_int_equal(results->warning_count, 1);
    assert_non_null(strstr(results->warnings[0].bytes, "threefold in: persistent."));
}

static void a_clear_winner_is_named_even_if_it_is_a_peer(void **state) {
    struct results *results = *state;
    fixture_row(results, "persistent")->added_ms = (series){3, {0.012, 0.013, 0.014}};
    fixture_row(results, "libplacebo")->added_ms = (series){3, {0, 0.001, 0.001}};
    fixture_conclude(results);
    assert_string_equal(results->recommended->name, "persistent");
    assert_non_null(strstr(results->advice.bytes, "GLTAP_METHOD=persistent"));
    assert_non_null(strstr(results->advice.bytes, "libplacebo does better than gltap"));
}

static void wrong_pixels_are_never_recommended(void **state) {
    struct results *results = *state;
    fixture_row(results, "auto")->state = fixture_row(results, "cuda-shared")->state = ROW_WRONG;
    fixture_conclude(results);
    assert_string_equal(results->recommended->name, "persistent");
    assert_false(results_are_sound(results));
}

static void a_blocking_read_is_warned_of(void **state) {
    struct results *results = *state;
    for (int i = 0; i < FIXTURE_FRAMES; i++) {
        fixture_row(results, "pbo-copy")->paced.frames[i].call_ns = 400000;   /* like a transfer */
        fixture_row(results, "libplacebo")->busy.frames[i].call_ns = 2900000; /* like the scene */
    }
    fixture_conclude(results);
    assert_int_equal(results->warning_count, 1);
    assert_non_null(strstr(results->warnings[0].bytes, "in: pbo-copy, libplacebo."));
    assert_false(fixture_row(results, "readpixels")->blocks); /* it is no PBO read */
}

static void stall_calls(struct results *results, const char *name, int one_in) {
    for (int i = 0; i < FIXTURE_FRAMES; i += one_in)
        fixture_row(results, name)->busy.frames[i].call_ns = 3200000;
}

static void a_read_that_blocks_now_and_then_is_warned_of(void **state) {
    struct results *results = *state;
    stall_calls(results, "persistent", 10);
    stall_calls(results, "libplacebo", 50); /* no more than a busy machine causes */
    fixture_conclude(results);
    assert_int_equal(results->warning_count, 1);
    assert_non_null(
        strstr(results->warnings[0].bytes, "in: persistent (20 of 200 calls in the busy scene)."));
    assert_true(fixture_row(results, "persistent")->blocks);
}

static void one_slow_call_in_a_short_run_is_no_blocking(void **state) {
    struct results *results = *state;
    stall_calls(results, "persistent", 10);
    fixture_row(results, "persistent")->busy.count = 6;
    fixture_conclude(results);
    assert_int_equal(results->warning_count, 0);
}

static void a_faster_variant_comes_with_its_cost(void **state) {
    struct results *results = *state;
    struct row *variant = fixture_row(results, "cuda-shared");
    variant->method = method_named("auto");
    variant->delta = true;
    variant->frames_per_second = (series){3, {38000, 38000, 38000}};
    variant->added_ms = (series){3, {0.1, 0.1, 0.1}};
    fixture_conclude(results);
    assert_non_null(strstr(results->advice.bytes, "delta transfer, it delivers 4.0 times as many "
                                                  "frames and adds 0.100 ms."));
}

static void rounds_that_differ_over_threefold_are_warned_of(void **state) {
    struct results *results = *state;
    fixture_row(results, "auto")->added_ms = (series){3, {0.01, 0.03, 0.07}};
    fixture_row(results, "libplacebo")->added_ms = (series){3, {-0.2, 0.1, 0.2}};
    fixture_row(results, "pbo-copy")->added_ms = (series){3, {0.3, 0.6, 0.89}}; /* just under */
    fixture_row(results, "cuda-shared")->added_ms = (series){3, {0.001, 0.01, 0.01}}; /* tiny */
    fixture_conclude(results);
    assert_int_equal(results->warning_count, 1);
    assert_non_null(strstr(results->warnings[0].bytes, "threefold in: auto, libplacebo."));
    assert_non_null(
        strstr(results->advice.bytes,
               "adds 0.030 ms (roughly: the rounds gave 0.010 to 0.070) to a 3.0 ms frame; "
               "bare-readpixels adds 2.400 ms; libplacebo adds 0.100 ms (roughly"));
}

static void an_unused_nvidia_card_gets_the_hint_once(void **state) {
    struct results *results = *state;
    results->nvidia_unused = true;
    fixture_conclude(results);
    assert_int_equal(results->warning_count, 1);
    assert_non_null(strstr(results->warnings[0].bytes, "__NV_PRIME_RENDER_OFFLOAD=1"));
}

static void every_method_of_the_library_is_listed(void **state) {
    (void)state;
    int count = 0;
    for (; strcmp(gltap_method_name(count), "unknown") != 0; count++) {
        const struct method *method = method_named(gltap_method_name(count));
        assert_true(method && !method->reference && (int)method->value == count);
    }
    assert_true(!method_at(count - 1)->reference && method_at(count)->reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spread_of_odd_even_and_no_rounds),
        cmocka_unit_test(difference_of_means_carries_both_errors),
        cmocka_unit_test(percentiles_leave_out_dropped_frames),
        WITH_RESULTS(rates_follow_the_bytes_that_moved),
        WITH_RESULTS(no_limit_gives_no_share),
        WITH_RESULTS(auto_keeps_a_tie),
        WITH_RESULTS(a_clear_winner_is_named_even_if_it_is_a_peer),
        WITH_RESULTS(wrong_pixels_are_never_recommended),
        WITH_RESULTS(a_blocking_read_is_warned_of),
        WITH_RESULTS(a_read_that_blocks_now_and_then_is_warned_of),
        WITH_RESULTS(one_slow_call_in_a_short_run_is_no_blocking),
        WITH_RESULTS(a_faster_variant_comes_with_its_cost),
        WITH_RESULTS(rounds_that_differ_over_threefold_are_warned_of),
        WITH_RESULTS(an_unused_nvidia_card_gets_the_hint_once),
        cmocka_unit_test(every_method_of_the_library_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
