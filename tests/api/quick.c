/* Small frames in quick succession, which the application's own thread moves along. The tap's
 * thread must take over whenever the application goes quiet. */
#include "rig.h"

static struct rig *begin(void **state, const gltap_config *config) {
    struct rig *rig = rig_start(state);
    scene_resize(&rig->scene, 16, 8);
    rig_open(rig, config);
    return rig;
}

/* Makes no call that could move a frame, unless the tap has no thread to do that. */
static void await_count(struct rig *rig, const atomic_int *count) {
    int64_t deadline = gltap_now_ns() + TEST_PATIENCE_NS;
    for (; *count < (int)rig->serial && gltap_now_ns() < deadline; nap(MILLISECOND / 4))
        assert_ok(rig->no_thread ? gltap_poll(rig->tap) : GLTAP_OK);
    assert_int_equal(*count, rig->serial);
}

static void a_consumer_can_take_over_from_a_thread_that_acquired_at_once(void **state) {
    struct rig *rig = begin(state, NULL);
    int passes = scaled_count(100);
    for (int pass = 0; pass < passes; pass++)
        rig_pass(rig);
    rig_fill(rig, 3);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig->consumer.frames += passes;
    await_count(rig, &rig->consumer.frames);
    rig_finish_consumer(rig, (int)rig->serial);
    rig_close(rig);
}

static void the_last_frames_of_a_burst_reach_a_consumer(void **state) {
    struct rig *rig = begin(state, &(gltap_config){.when_full = GLTAP_FULL_BLOCK});
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    for (int burst = 1; burst <= 6; burst++) {
        rig_fill(rig, scaled_count(burst * 11));
        await_count(rig, &rig->consumer.frames);
    }
    rig_finish_consumer(rig, (int)rig->serial);
    rig_close(rig);
}

static atomic_int told, wrong;
static pthread_t test_thread;

static void check_frame(const gltap_frame *frame, void *user) {
    (void)user;
    wrong += frame->index != (uint64_t)told || !scene_matches(frame) ||
             (pthread_equal(pthread_self(), test_thread) != 0) != rig_has_no_thread();
    told++;
}

static void the_last_frames_of_a_burst_reach_on_frame_on_its_usual_thread(void **state) {
    told = wrong = 0;
    test_thread = pthread_self();
    struct rig *rig =
        begin(state, &(gltap_config){.when_full = GLTAP_FULL_BLOCK, .on_frame = check_frame});
    for (int burst = 1; burst <= 6; burst++) {
        rig_fill(rig, scaled_count(burst * 11));
        await_count(rig, &told);
    }
    rig_close(rig);
    assert_int_equal(wrong, 0);
}

static void a_frame_arrives_after_its_context_is_released(void **state) {
    struct rig *rig = begin(state, NULL);
    const gltap_frame *frame = NULL;
    for (int pass = 0; pass < scaled_count(50); pass++)
        rig_pass(rig);
    rig_fill(rig, 1);
    assert_ok(rig->no_thread ? gltap_flush(rig->tap) : GLTAP_OK);
    test_context_release();
    gltap_status status = gltap_acquire(rig->tap, TEST_PATIENCE_NS, &frame);
    test_context_make_current(rig->context);
    assert_ok(status);
    assert_true(frame->tag == rig->serial - 1 && scene_matches(frame));
    assert_ok(gltap_release(rig->tap, frame));
    rig_close(rig);
}

static void small_and_large_frames_keep_their_order(void **state) {
    struct rig *rig = begin(state, NULL);
    for (int round = 0; round < scaled_count(6); round++) {
        for (int pass = 0; pass < 10; pass++)
            rig_pass(rig);
        rig_fill(rig, 1);
        scene_resize(&rig->scene, 640, 420);
        rig_fill(rig, 1);
        scene_resize(&rig->scene, 16, 8);
        rig_fill(rig, 2);
        rig_drain(rig, rig->serial - 4, rig->serial);
    }
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_consumer_can_take_over_from_a_thread_that_acquired_at_once),
        cmocka_unit_test(the_last_frames_of_a_burst_reach_a_consumer),
        cmocka_unit_test(the_last_frames_of_a_burst_reach_on_frame_on_its_usual_thread),
        cmocka_unit_test(a_frame_arrives_after_its_context_is_released),
        cmocka_unit_test(small_and_large_frames_keep_their_order),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, NULL, &options));
}
