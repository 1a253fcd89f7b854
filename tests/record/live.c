/* A recorder in real time: its ending, its cap and its pauses. Each expected time is bounded by
 * readings of the clock, so a busy machine changes nothing. */
#include "canvas.h"
#include "clip.h"

#include "support/objects.h"

#include <unistd.h>

static int open_context(void **state) {
    return canvas_open(state) == 0 ? child_enter_folder(state) : -1;
}

static int close_context(void **state) {
    canvas_close(state);
    return child_leave_folder(state);
}

static gltap_status submit(gltap_recorder *recorder, int number, int64_t pts) {
    canvas_draw(number);
    return gltap_record_submit(recorder, &(gltap_source){.pts = pts});
}

static double now(void) {
    return (double)gltap_now_ns() / 1e9;
}

static void a_capped_file_shows_the_last_picture_until_close(void **state) {
    (void)state;
    const char *path = judge_can_write("a.mov") ? "a.mov" : "a.y4m";
    const char *const encoders[] = {NULL, "mjpeg"};
    for (int i = 0; i < (judge_can_write("a.mov") ? 2 : 1); i++) {
        gltap_recorder *recorder;
        const gltap_record_config config = {
            .encoder = encoders[i], .cap_rate = true, .rate_numerator = 10, .overwrite = true};
        assert_ok(gltap_record_open(path, &config, &recorder));
        const double before = now();
        for (int number = 0; number < 3; number++)
            assert_ok(submit(recorder, number, 0));
        usleep(600000);
        gltap_record_stats stats;
        assert_ok(gltap_record_close(recorder, &stats));
        const double longest = now() - before + 0.1, length = judge_duration(path);
        assert_true(length > 0.499 && length < longest);
        assert_int_equal(stats.written + stats.left_out, 3);
        const struct decoded seen = judge_rgba(path);
        judge_number(&seen, 0, 0);
        judge_number(&seen, seen.count - 1, 2);
    }
}

static void a_pause_leaves_no_gap_and_ends_with_what_the_window_shows(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    gltap_recorder *recorder;
    assert_ok(gltap_record_open("paused.mp4", NULL, &recorder));
    const double before = now();
    assert_ok(submit(recorder, 0, 0));
    assert_ok(gltap_record_pause(recorder, true));
    const double paused = now();
    assert_ok(submit(recorder, 1, 0));
    usleep(500000);
    assert_ok(submit(recorder, 2, 0));
    const double resumed = now();
    assert_ok(gltap_record_pause(recorder, false));
    usleep(200000);
    gltap_record_stats stats;
    assert_ok(gltap_record_close(recorder, &stats));
    const double longest = now() - resumed + paused - before + 0.02;
    const double length = judge_duration("paused.mp4");
    assert_true(length > 0.19 && length < longest);
    assert_true(stats.written == 2 && stats.left_out == 1);
    const struct decoded seen = judge_rgba("paused.mp4");
    judge_number(&seen, 0, 0);
    judge_number(&seen, seen.count - 1, 2);
}

static void a_pause_loses_no_frame_that_is_on_its_way(void **state) {
    (void)state;
    for (int use_pts = 0; use_pts < 2; use_pts++) {
        gltap_recorder *recorder;
        const gltap_record_config config = {
            .clock = GLTAP_CLOCK_OFFLINE, .use_pts = use_pts, .paused = true, .overwrite = true};
        assert_ok(gltap_record_open("a.y4m", &config, &recorder));
        for (int number = 0; number < 20; number++) {
            const bool paused = number / 5 % 2 == 0;
            assert_ok(gltap_record_pause(recorder, paused));
            assert_int_equal(submit(recorder, number, sixtieths(number)),
                             paused ? GLTAP_SKIPPED : GLTAP_OK);
        }
        assert_ok(gltap_record_close(recorder, NULL));
        const struct decoded seen = judge_rgba("a.y4m");
        assert_int_equal(seen.count, 10);
        for (int frame = 0; frame < 10; frame++)
            judge_number(&seen, frame, frame + (frame < 5 ? 5 : 10));
    }
}

static gltap_recorder *to_pause;

static void (*pause_on_the_way(const char *name))(void) {
    if (to_pause)
        assert_ok(gltap_record_pause(to_pause, true));
    return test_get_proc(name);
}

/* The first submit after leaving the context looks GL up, which stands in for another thread. */
static void a_pause_that_comes_during_a_submit_leaves_no_gap(void **state) {
    (void)state;
    gltap_recorder *recorder;
    const gltap_record_config config = {.clock = GLTAP_CLOCK_OFFLINE,
                                        .use_pts = true,
                                        .overwrite = true,
                                        .tap = &(gltap_config){.get_proc = pause_on_the_way}};
    assert_ok(gltap_record_open("a.y4m", &config, &recorder));
    assert_ok(submit(recorder, 0, 0));
    assert_ok(gltap_record_leave_context(recorder));
    to_pause = recorder;
    assert_ok(submit(recorder, 1, sixtieths(1)));
    to_pause = NULL;
    assert_int_equal(submit(recorder, 9, sixtieths(2)), GLTAP_SKIPPED);
    assert_ok(gltap_record_pause(recorder, false));
    assert_ok(submit(recorder, 2, sixtieths(60)));
    assert_ok(gltap_record_close(recorder, NULL));
    const struct decoded seen = judge_rgba("a.y4m");
    assert_int_equal(seen.count, 3);
    for (int frame = 0; frame < 3; frame++)
        judge_number(&seen, frame, frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capped_file_shows_the_last_picture_until_close),
        cmocka_unit_test(a_pause_leaves_no_gap_and_ends_with_what_the_window_shows),
        cmocka_unit_test(a_pause_loses_no_frame_that_is_on_its_way),
        cmocka_unit_test(a_pause_that_comes_during_a_submit_leaves_no_gap),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
