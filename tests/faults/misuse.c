/* Stale and foreign pointers, and use after fork. */
#include "api/rig.h"

#include <stdlib.h>

static void refuse_frame(struct rig *rig, const gltap_frame *frame) {
    assert_refused(gltap_release(rig->tap, frame), GLTAP_ERR_ARGUMENT, "frame");
    assert_refused(gltap_retain(rig->tap, frame), GLTAP_ERR_ARGUMENT, "frame");
    assert_refused(gltap_release_after(rig->tap, frame, NULL), GLTAP_ERR_ARGUMENT, "frame");
}

static void a_second_release_is_refused_even_once_the_slot_is_full_again(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.slot_count = 1});
    rig_fill(rig, 1);
    const gltap_frame *stale = rig_take(rig, 0);
    assert_ok(gltap_release(rig->tap, stale));
    refuse_frame(rig, stale);
    rig_fill(rig, 1);
    refuse_frame(rig, stale);
    const gltap_frame *frame = rig_take(rig, 1);
    refuse_frame(rig, stale);
    assert_status(rig_submit(rig), GLTAP_DROPPED);
    assert_ok(gltap_release(rig->tap, frame));
    rig_pass(rig);
    rig_close(rig);
}

static void a_foreign_pointer_is_refused_without_being_read(void **state) {
    struct rig *rig = rig_start(state);
    gltap *other = NULL;
    const gltap_frame *others = NULL;
    rig_open(rig, NULL);
    rig_fill(rig, 1);
    assert_ok(test_route_create(rig->route, NULL, &other));
    assert_ok(gltap_submit(other, &(gltap_source){.texture = rig->scene.texture}));
    assert_ok(gltap_acquire(other, TEST_PATIENCE_NS, &others));
    const gltap_frame *own = rig_take(rig, 0);
    const gltap_frame copy = *own;

    refuse_frame(rig, others);
    refuse_frame(rig, &copy);
    refuse_frame(rig, own + 1);
    refuse_frame(rig, (const gltap_frame *)own->data);
    refuse_frame(rig, (const gltap_frame *)64);
    assert_ok(gltap_release(other, others));
    test_route_close(rig->route, other, (struct test_detour){0});
    assert_ok(gltap_release(rig->tap, own));
    rig_close(rig);
}

static const gltap_frame *held;

static int call_everything(void *user) {
    gltap *tap = user;
    const gltap_frame *frame = NULL;
    gltap_stats stats;
    assert_refused(gltap_submit(tap, NULL), GLTAP_ERR_STATE, "fork");
    const gltap_part part = {.memory = &stats, .size = sizeof stats};
    assert_status(gltap_submit_parts(tap, &part, 1), GLTAP_ERR_STATE);
    assert_status(gltap_read(tap, &part, 1, NULL), GLTAP_ERR_STATE);
    assert_status(gltap_describe(tap, &part, &(gltap_frame){0}), GLTAP_ERR_STATE);
    assert_status(gltap_prepare(tap, NULL), GLTAP_ERR_STATE);
    assert_status(gltap_pin(tap, &stats, sizeof stats), GLTAP_ERR_STATE);
    assert_status(gltap_unpin(tap, &stats), GLTAP_ERR_STATE);
    assert_status(gltap_release_after(tap, held, NULL), GLTAP_ERR_STATE);
    assert_status(gltap_poll(tap), GLTAP_ERR_STATE);
    assert_status(gltap_flush(tap), GLTAP_ERR_STATE);
    assert_status(gltap_finish(tap), GLTAP_ERR_STATE);
    assert_status(gltap_acquire(tap, GLTAP_FOREVER, &frame), GLTAP_ERR_STATE);
    assert_status(gltap_acquire_latest(tap, GLTAP_FOREVER, &frame), GLTAP_ERR_STATE);
    assert_status(gltap_retain(tap, held), GLTAP_ERR_STATE);
    assert_status(gltap_release(tap, held), GLTAP_ERR_STATE);
    assert_status(gltap_cancel(tap), GLTAP_ERR_STATE);
    assert_status(gltap_get_stats(tap, &stats), GLTAP_ERR_STATE);
    assert_status(gltap_destroy(tap), GLTAP_ERR_STATE);
    gltap_close(tap);
    return 0;
}

static void a_forked_child_is_refused_and_the_parent_goes_on(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_BLOCK});
    rig_fill(rig, 1);
    held = rig_take(rig, 0);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    /* Every slot has its memory by now, which the fork must not take from under the transfers. */
    rig_fill(rig, 6);
    assert_ok(gltap_flush(rig->tap));
    consumer_await_sleep(&rig->consumer);
    pid_t child = child_start(call_everything, rig->tap);
    rig_fill(rig, 6);
    assert_int_equal(child_wait(child), 0);
    rig_fill(rig, 6);
    assert_true(scene_matches(held));
    assert_ok(gltap_release(rig->tap, held));
    rig_finish_consumer(rig, 18);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_release_is_refused_even_once_the_slot_is_full_again),
        cmocka_unit_test(a_foreign_pointer_is_refused_without_being_read),
        cmocka_unit_test(a_forked_child_is_refused_and_the_parent_goes_on),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, NULL, &options));
}
