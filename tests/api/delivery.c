/* Which frames come out, in what order, and what is counted. */
#include "rig.h"

#include <string.h>

enum { FRAME_BYTES = RIG_WIDTH * RIG_HEIGHT * 4 };

static void assert_zero(const void *bytes, size_t size) {
    static const uint64_t zeros[16];
    assert_memory_equal(bytes, zeros, size);
}

static void a_frame_describes_itself(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.matrix = GLTAP_MATRIX_BT601, .bottom_up = true});
    gltap_source source = scene_paint(&rig->scene, 0);
    source.pts = INT64_MIN + 1;
    int64_t before = gltap_now_ns();
    assert_ok(gltap_submit(rig->tap, &source));
    int64_t after = gltap_now_ns();
    const gltap_frame *frame = rig_take(rig, 0);

    assert_int_equal(frame->pts, INT64_MIN + 1);
    assert_in_range(frame->submit_ns, before, after);
    assert_in_range(frame->call_ns, 1, after - frame->submit_ns);
    assert_in_range(frame->ready_ns, frame->submit_ns, gltap_now_ns());
    assert_int_equal(frame->width, RIG_WIDTH);
    assert_int_equal(frame->height, RIG_HEIGHT);
    assert_int_equal(frame->layers, 1);
    assert_int_equal(frame->format, GLTAP_FORMAT_RGBA8);
    assert_int_equal(frame->matrix, GLTAP_MATRIX_BT601);
    assert_true(frame->bottom_up);
    assert_int_equal(frame->memory, rig->route->memory);
    assert_true(frame->memory == GLTAP_MEMORY_CUDA ? frame->cuda_device >= 0
                                                   : frame->cuda_device == -1);
    assert_int_equal((uintptr_t)frame->data % 64, 0);
    assert_int_equal(frame->size, FRAME_BYTES);
    assert_int_equal(frame->plane_count, 1);
    assert_ptr_equal(frame->planes[0].data, frame->data);
    assert_zero(frame->reserved, sizeof frame->reserved);
    assert_zero(&frame->planes[1], sizeof frame->planes[1]);
    assert_ok(gltap_release(rig->tap, frame));
    rig_close(rig);
}

static void stats_describe_the_tap(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    gltap_stats first;
    memset(&first, 0xff, sizeof first);
    assert_ok(gltap_get_stats(rig->tap, &first));
    assert_int_equal(first.method, rig->route->method);
    assert_int_equal(first.threaded, !rig->no_thread);
    assert_int_equal(first.bytes_transferred, 0);
    assert_zero(first.reserved, sizeof first.reserved);

    rig_fill(rig, 3);
    assert_counts(rig, .submitted = 3, .pending = 3);
    assert_ok(gltap_flush(rig->tap));
    assert_counts(rig, .submitted = 3, .pending = 3);
    assert_int_equal(rig_stats(rig).bytes_transferred,
                     rig->route->memory == GLTAP_MEMORY_HOST ? 3 * FRAME_BYTES : 0);
    rig_drain(rig, 0, 2);
    assert_counts(rig, .submitted = 3, .delivered = 2, .pending = 1);
    assert_true(strlen(first.reason) > 0);
    rig_close(rig);
}

static void drop_newest_leaves_a_gap_once_every_slot_is_taken(void **state) {
    static const int slot_counts[][2] = {{0, 4}, {1, 1}, {64, 64}};
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(slot_counts); index++) {
        int slots = slot_counts[index][1];
        rig_open(rig, &(gltap_config){.slot_count = slot_counts[index][0]});
        rig_fill(rig, slots);
        assert_status(rig_submit(rig), GLTAP_DROPPED);
        assert_ok(gltap_flush(rig->tap));
        assert_status(rig_submit(rig), GLTAP_DROPPED);
        rig_drain(rig, 0, slots);
        rig_pass(rig);
        assert_counts(rig, .submitted = slots + 3, .delivered = slots + 1, .dropped = 2);
        rig_close(rig);
    }
}

static void drop_oldest_gives_up_waiting_frames_but_not_held_ones(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_DROP_OLDEST, .slot_count = 3});
    rig_fill(rig, 3);
    assert_ok(gltap_flush(rig->tap));
    const gltap_frame *held[3] = {rig_take(rig, 0)};
    rig_fill(rig, 2);
    held[1] = rig_take(rig, 3);
    held[2] = rig_take(rig, 4);
    assert_status(rig_submit(rig), GLTAP_DROPPED);
    for (int index = 0; index < 3; index++) {
        assert_true(scene_matches(held[index]));
        assert_ok(gltap_release(rig->tap, held[index]));
    }
    assert_counts(rig, .submitted = 6, .delivered = 3, .dropped = 3);
    rig_close(rig);
}

static void block_loses_nothing(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_BLOCK, .slot_count = 2});
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig_fill(rig, 100);
    rig_finish_consumer(rig, 100);
    assert_counts(rig, .submitted = 100, .delivered = 100);
    rig_close(rig);
}

static void a_blocked_submit_times_out_uncounted(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_BLOCK,
                                  .slot_count = 1,
                                  .timeout_ns = 30 * MILLISECOND});
    rig_fill(rig, 1);
    const gltap_frame *held = rig_take(rig, 0);
    int64_t start = gltap_now_ns();
    assert_refused(rig_submit(rig), GLTAP_ERR_TIMEOUT, "1 held");
    assert_true(gltap_now_ns() - start >= 30 * MILLISECOND);
    assert_counts(rig, .submitted = 1, .delivered = 1);
    assert_ok(gltap_release(rig->tap, held));
    rig_pass(rig);
    rig_close(rig);
}

static void acquire_waits_as_long_as_it_is_told(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    assert_status(rig_acquire_none(rig, 0), GLTAP_AGAIN);
    int64_t start = gltap_now_ns();
    assert_status(rig_acquire_none(rig, 10 * MILLISECOND), GLTAP_AGAIN);
    assert_true(gltap_now_ns() - start >= 10 * MILLISECOND);

    /* The first must not overflow, and the last must move a tap that has no thread. */
    static const int64_t timeouts[] = {INT64_MAX, GLTAP_FOREVER, 0};
    for (size_t index = 0; index < TEST_COUNT(timeouts); index++) {
        const gltap_frame *frame = NULL;
        gltap_status status;
        rig_fill(rig, 1);
        do
            status = gltap_acquire(rig->tap, timeouts[index], &frame);
        while (status == GLTAP_AGAIN && timeouts[index] == 0);
        assert_ok(status);
        assert_true(frame->index == index && scene_matches(frame));
        assert_ok(gltap_release(rig->tap, frame));
    }
    rig_close(rig);
}

static void acquire_latest_drops_the_older_frames(void **state) {
    struct rig *rig = rig_start(state);
    const gltap_frame *frame = NULL;
    rig_open(rig, NULL);
    assert_status(gltap_acquire_latest(rig->tap, 0, &frame), GLTAP_AGAIN);
    rig_fill(rig, 4);
    assert_ok(gltap_flush(rig->tap));
    assert_ok(gltap_acquire_latest(rig->tap, 0, &frame));
    assert_int_equal(frame->index, 3);
    assert_counts(rig, .submitted = 4, .delivered = 1, .dropped = 3);
    rig_fill(rig, 3);
    rig_drain(rig, 4, 7);
    assert_true(scene_matches(frame));
    assert_ok(gltap_release(rig->tap, frame));
    rig_close(rig);
}

static void if_full_lets_one_thread_submit_and_acquire_without_loss(void **state) {
    struct rig *rig = rig_start(state);
    const gltap_frame *frame = NULL;
    rig_open(rig, &(gltap_config){.slot_count = 2});
    assert_status(rig_acquire_none(rig, GLTAP_IF_FULL), GLTAP_AGAIN);
    uint64_t next = 0;
    while (rig->serial < 50) {
        rig_fill(rig, 1);
        gltap_status status = gltap_acquire(rig->tap, GLTAP_IF_FULL, &frame);
        if (status == GLTAP_AGAIN)
            continue;
        assert_ok(status);
        assert_true(frame->index == next++ && scene_matches(frame));
        assert_ok(gltap_release(rig->tap, frame));
    }
    rig_drain(rig, next, 50);

    /* With every slot in the caller's own hands, waiting could never end. */
    rig_fill(rig, 2);
    const gltap_frame *held[] = {rig_take(rig, 50), rig_take(rig, 51)};
    assert_status(rig_acquire_none(rig, GLTAP_IF_FULL), GLTAP_AGAIN);
    assert_ok(gltap_release(rig->tap, held[1]));
    assert_ok(gltap_release(rig->tap, held[0]));
    rig_close(rig);
}

static void poll_brings_frames_to_another_thread(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    assert_ok(gltap_poll(rig->tap));
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig_fill(rig, 3);
    for (; rig->consumer.frames < 3; nap(MILLISECOND))
        assert_ok(gltap_poll(rig->tap));
    rig_finish_consumer(rig, 3);
    rig_close(rig);
}

static void a_retained_frame_needs_one_more_release(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.slot_count = 1});
    rig_fill(rig, 1);
    const gltap_frame *frame = rig_take(rig, 0);
    assert_ok(gltap_retain(rig->tap, frame));
    assert_ok(gltap_retain(rig->tap, frame));
    for (int references = 3; references > 0; references--) {
        assert_status(rig_submit(rig), GLTAP_DROPPED);
        assert_true(scene_matches(frame));
        assert_ok(gltap_release(rig->tap, frame));
    }
    rig_pass(rig);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_describes_itself),
        cmocka_unit_test(stats_describe_the_tap),
        cmocka_unit_test(drop_newest_leaves_a_gap_once_every_slot_is_taken),
        cmocka_unit_test(drop_oldest_gives_up_waiting_frames_but_not_held_ones),
        cmocka_unit_test(block_loses_nothing),
        cmocka_unit_test(a_blocked_submit_times_out_uncounted),
        cmocka_unit_test(acquire_waits_as_long_as_it_is_told),
        cmocka_unit_test(acquire_latest_drops_the_older_frames),
        cmocka_unit_test(if_full_lets_one_thread_submit_and_acquire_without_loss),
        cmocka_unit_test(poll_brings_frames_to_another_thread),
        cmocka_unit_test(a_retained_frame_needs_one_more_release),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, NULL, &options));
}
