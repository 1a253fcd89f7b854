/* gltap_pin and gltap_unpin, and gltap_release_after where no stream is busy. */
#include "batch.h"

static bool is_on_host(const struct rig *rig) {
    return rig->route->memory == GLTAP_MEMORY_HOST;
}

static void submit_and_read(struct batch *batch, struct rig *rig) {
    assert_ok(batch_submit(batch, rig));
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, rig->serial - 1)));
    assert_ok(batch_read(batch, rig, NULL));
    assert_true(batch_is_right(batch));
}

static void parts_land_in_across_and_beside_pins(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(is_on_host(rig), "the parts are in CUDA memory");
    scene_resize(&rig->scene, 150, 100);
    struct batch *batch = batch_of(rig, 4);
    /* The first two pins share a page. The second ends inside the third part. */
    uint8_t *second = batch->parts[1].memory;
    size_t second_size = batch->parts[1].size + batch->parts[2].size / 2;
    rig_open(rig, NULL);
    assert_ok(gltap_pin(rig->tap, batch->data, (size_t)(second - batch->data)));
    assert_ok(gltap_pin(rig->tap, second, second_size));
    assert_true(batch_is_blank(batch));
    submit_and_read(batch, rig);
    assert_ok(gltap_unpin(rig->tap, batch->data));
    submit_and_read(batch, rig);
    assert_ok(gltap_unpin(rig->tap, second));
    submit_and_read(batch, rig);
    assert_ok(gltap_pin(rig->tap, batch->data, batch->size));
    submit_and_read(batch, rig);
    rig_close(rig);
    batch_destroy(batch);
}

static void two_taps_may_pin_the_same_memory(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(is_on_host(rig), "the parts are in CUDA memory");
    struct batch *batch = batch_of(rig, 2);
    gltap *other = NULL;
    rig_open(rig, NULL);
    assert_ok(test_route_create(rig->route, NULL, &other));
    assert_ok(gltap_pin(other, batch->data, batch->size));
    submit_and_read(batch, rig);
    assert_ok(gltap_pin(rig->tap, batch->data, batch->size));
    submit_and_read(batch, rig);
    assert_ok(gltap_destroy(other));
    submit_and_read(batch, rig);
    assert_ok(gltap_unpin(rig->tap, batch->data));
    rig_close(rig);
    batch_destroy(batch);
}

static void bad_pins_are_refused(void **state) {
    static uint8_t block[300];
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    assert_refused(gltap_pin(NULL, block, 1), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_unpin(NULL, block), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_pin(rig->tap, NULL, 1), GLTAP_ERR_ARGUMENT, "");
    assert_refused(gltap_pin(rig->tap, block, 0), GLTAP_ERR_ARGUMENT, "");
    assert_refused(gltap_pin(rig->tap, block, SIZE_MAX), GLTAP_ERR_ARGUMENT, "");
    assert_ok(gltap_pin(rig->tap, block + 100, 100));
    assert_refused(gltap_pin(rig->tap, block + 100, 100), GLTAP_ERR_ARGUMENT, "overlap");
    assert_refused(gltap_pin(rig->tap, block, 101), GLTAP_ERR_ARGUMENT, "overlap");
    assert_refused(gltap_pin(rig->tap, block + 199, 2), GLTAP_ERR_ARGUMENT, "overlap");
    assert_refused(gltap_pin(rig->tap, block, 300), GLTAP_ERR_ARGUMENT, "overlap");
    assert_refused(gltap_unpin(rig->tap, NULL), GLTAP_ERR_ARGUMENT, "");
    assert_refused(gltap_unpin(rig->tap, block), GLTAP_ERR_ARGUMENT, "pin");
    assert_refused(gltap_unpin(rig->tap, block + 101), GLTAP_ERR_ARGUMENT, "pin");
    assert_ok(gltap_unpin(rig->tap, block + 100));
    assert_refused(gltap_unpin(rig->tap, block + 100), GLTAP_ERR_ARGUMENT, "pin");
    rig_close(rig);
}

static void unpin_is_busy_while_a_frame_is_on_its_way(void **state) {
    static uint8_t idle[100];
    struct rig *rig = rig_start(state);
    skip_unless(is_on_host(rig) && rig_waits_on_fences(rig), "no frame is on its way to a pin");
    struct batch *batch = batch_of(rig, 2);
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc});
    assert_ok(gltap_pin(rig->tap, batch->data, batch->size));
    assert_ok(gltap_pin(rig->tap, idle, sizeof idle));
    shim.fences = GL_TIMEOUT_EXPIRED;
    assert_ok(batch_submit(batch, rig));
    assert_refused(gltap_unpin(rig->tap, batch->data), GLTAP_ERR_BUSY, "flush");
    assert_ok(gltap_unpin(rig->tap, idle));
    shim.fences = 0;
    assert_ok(gltap_flush(rig->tap));
    assert_ok(gltap_unpin(rig->tap, batch->data));
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, 0)));
    rig_close(rig);
    batch_destroy(batch);
}

static atomic_int wrong_pins;

static void *pin_and_unpin(void *tap) {
    static uint8_t blocks[40][8192];
    for (size_t block = 0; block < TEST_COUNT(blocks); block++)
        wrong_pins += gltap_pin(tap, blocks[block], sizeof *blocks) != GLTAP_OK;
    for (size_t block = 0; block < TEST_COUNT(blocks); block++)
        wrong_pins += gltap_unpin(tap, blocks[block]) != GLTAP_OK;
    return NULL;
}

static void another_thread_may_pin_while_frames_flow(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 2);
    pthread_t thread;
    wrong_pins = 0;
    rig_open(rig, NULL);
    assert_ok(is_on_host(rig) ? gltap_pin(rig->tap, batch->data, batch->size) : GLTAP_OK);
    submit_and_read(batch, rig);
    assert_int_equal(pthread_create(&thread, NULL, pin_and_unpin, rig->tap), 0);
    for (int round = 0; round < 5; round++)
        submit_and_read(batch, rig);
    pthread_join(thread, NULL);
    assert_int_equal(wrong_pins, 0);
    rig_close(rig);
    batch_destroy(batch);
}

static void without_cuda_release_after_is_release(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(!rig->context->nvidia, "this process may run CUDA");
    rig_open(rig, &(gltap_config){.slot_count = 1});
    rig_fill(rig, 1);
    const gltap_frame *frame = rig_take(rig, 0);
    assert_refused(gltap_release_after(NULL, frame, NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_release_after(rig->tap, NULL, NULL), GLTAP_ERR_ARGUMENT, "frame");
    assert_refused(gltap_release_after(rig->tap, frame, rig), GLTAP_ERR_ARGUMENT, "CUDA");
    assert_ok(gltap_retain(rig->tap, frame));
    assert_ok(gltap_release_after(rig->tap, frame, NULL));
    assert_status(rig_submit(rig), GLTAP_DROPPED);
    assert_ok(gltap_release_after(rig->tap, frame, NULL));
    rig_pass(rig);
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    const struct test_route *route = fixture->route;
    return 3 * (route->memory == GLTAP_MEMORY_CUDA) + (route->method == GLTAP_METHOD_READPIXELS) +
           fixture->context->nvidia;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_land_in_across_and_beside_pins),
        cmocka_unit_test(two_taps_may_pin_the_same_memory),
        cmocka_unit_test(bad_pins_are_refused),
        cmocka_unit_test(unpin_is_busy_while_a_frame_is_on_its_way),
        cmocka_unit_test(another_thread_may_pin_while_frames_flow),
        cmocka_unit_test(without_cuda_release_after_is_release),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
