/* Finish, cancel and destroy. */
#include "rig.h"

static void finish_hands_out_what_is_left_then_the_end(void **state) {
    struct rig *rig = rig_start(state);
    const gltap_frame *frame = NULL;
    rig_open(rig, NULL);
    rig_fill(rig, 3);
    assert_ok(gltap_finish(rig->tap));
    assert_ok(gltap_finish(rig->tap));
    assert_refused(rig_submit(rig), GLTAP_ERR_STATE, "finish");
    assert_ok(gltap_poll(rig->tap));
    assert_ok(gltap_flush(rig->tap));
    rig_drain(rig, 0, 3);
    assert_status(rig_acquire_none(rig, 0), GLTAP_END);
    assert_status(rig_acquire_none(rig, GLTAP_FOREVER), GLTAP_END);
    assert_status(rig_acquire_none(rig, GLTAP_IF_FULL), GLTAP_END);
    assert_status(gltap_acquire_latest(rig->tap, GLTAP_FOREVER, &frame), GLTAP_END);
    assert_counts(rig, .submitted = 3, .delivered = 3);
    rig_close(rig);
}

static void cancel_drops_what_is_pending_and_spares_what_is_held(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    rig_fill(rig, 2);
    const gltap_frame *held = rig_take(rig, 0);
    rig_fill(rig, 2);
    assert_ok(gltap_cancel(rig->tap));
    assert_ok(gltap_cancel(rig->tap));
    assert_status(rig_acquire_none(rig, GLTAP_FOREVER), GLTAP_END);
    assert_refused(rig_submit(rig), GLTAP_ERR_STATE, "cancel");
    assert_ok(gltap_finish(rig->tap));
    assert_counts(rig, .submitted = 4, .delivered = 1, .dropped = 3);
    assert_true(scene_matches(held));
    assert_ok(gltap_release(rig->tap, held));
    rig_close(rig);
}

static void *cancel_soon(void *tap) {
    nap(20 * MILLISECOND);
    gltap_cancel(tap);
    return NULL;
}

static void cancel_wakes_a_blocked_submit_and_a_consumer(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){
                      .when_full = GLTAP_FULL_BLOCK, .slot_count = 1, .timeout_ns = GLTAP_FOREVER});
    rig_fill(rig, 1);
    const gltap_frame *held = rig_take(rig, 0);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    pthread_t canceller;
    assert_int_equal(pthread_create(&canceller, NULL, cancel_soon, rig->tap), 0);
    gltap_status status = rig_submit(rig);
    pthread_join(canceller, NULL);
    consumer_join(&rig->consumer);
    assert_status(status, GLTAP_ERR_STATE);
    assert_status(rig->consumer.end, GLTAP_END);
    assert_counts(rig, .submitted = 1, .delivered = 1);
    assert_ok(gltap_release(rig->tap, held));
    rig_close(rig);
}

static void destroy_does_nothing_while_a_frame_is_held_or_awaited(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    rig_fill(rig, 1);
    const gltap_frame *held = rig_take(rig, 0);
    assert_refused(gltap_destroy(rig->tap), GLTAP_ERR_BUSY, "held");
    rig_pass(rig);
    assert_true(scene_matches(held));
    assert_ok(gltap_release(rig->tap, held));

    consumer_start(&rig->consumer, rig->tap, scene_matches);
    consumer_await_sleep(&rig->consumer);
    assert_refused(gltap_destroy(rig->tap), GLTAP_ERR_BUSY, "acquire");
    rig_fill(rig, 1);
    rig_finish_consumer(rig, 1);
    rig_close(rig);
}

static void destroy_frees_every_gl_object_whatever_is_pending(void **state) {
    struct rig *rig = rig_start(state);
    for (int stage = 0; stage < 4; stage++) {
        rig_open(rig, &(gltap_config){.get_proc = shim_get_proc});
        rig_fill(rig, stage ? 4 : 0);
        if (stage == 2)
            assert_ok(gltap_cancel(rig->tap));
        if (stage == 3)
            assert_ok(gltap_finish(rig->tap));
        rig_close(rig);
        assert_true(shim.made > 0);
        assert_int_equal(shim.deleted, shim.made);
        assert_int_equal(shim.live_fences, 0);
        assert_int_equal(glGetError(), GL_NO_ERROR);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finish_hands_out_what_is_left_then_the_end),
        cmocka_unit_test(cancel_drops_what_is_pending_and_spares_what_is_held),
        cmocka_unit_test(cancel_wakes_a_blocked_submit_and_a_consumer),
        cmocka_unit_test(destroy_does_nothing_while_a_frame_is_held_or_awaited),
        cmocka_unit_test(destroy_frees_every_gl_object_whatever_is_pending),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, NULL, &options));
}
