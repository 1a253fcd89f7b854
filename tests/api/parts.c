/* gltap_submit_parts: several pictures as one capture, and the caller's memory that they borrow. */
#include "batch.h"

#include <stdlib.h>

static void use_the_ring(gltap_part *part) {
    part->memory = NULL;
    part->size = 0;
}

static void pass(struct batch *batch, struct rig *rig) {
    assert_ok(batch_submit(batch, rig));
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, rig->serial - 1)));
}

static void any_number_of_parts_is_one_capture_in_one_slot(void **state) {
    static const int counts[] = {1, 3, GLTAP_MAX_PARTS, 2};
    struct rig *rig = rig_start(state);
    /* The tap's own format is none of the parts'. */
    rig_open(rig, &(gltap_config){.slot_count = 1, .format = GLTAP_FORMAT_NV12});
    for (size_t turn = 0; turn < TEST_COUNT(counts); turn++) {
        struct batch *batch = batch_of(rig, counts[turn]);
        pass(batch, rig);
        /* Every other part in the ring's memory, then all of them. */
        for (int first = 0; first < 2; first++) {
            for (int number = first; number < batch->count; number += 2)
                use_the_ring(&batch->parts[number]);
            batch_blank(batch);
            pass(batch, rig);
        }
        batch_destroy(batch);
    }
    assert_counts(rig, .submitted = 12, .delivered = 12);
    rig_close(rig);
}

static void captures_of_every_kind_queue_up_in_order(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *first = batch_of(rig, 4);
    struct batch *second = batch_of(rig, 2);
    rig_open(rig, NULL);
    for (uint64_t index = 0; index < 9; index += 3) {
        assert_ok(batch_submit(first, rig));
        rig_fill(rig, 1);
        assert_ok(batch_submit(second, rig));
        const gltap_frame *held = batch_take(first, rig, index);
        const gltap_frame *plain = rig_take(rig, index + 1);
        assert_null(plain->next);
        assert_ok(gltap_release(rig->tap, batch_take(second, rig, index + 2)));
        assert_ok(gltap_release(rig->tap, plain));
        assert_ok(gltap_release(rig->tap, held));
    }
    rig_close(rig);
    batch_destroy(first);
    batch_destroy(second);
}

static void only_the_first_part_is_retained_and_released(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 2);
    use_the_ring(&batch->parts[1]);
    rig_open(rig, &(gltap_config){.slot_count = 2});
    assert_ok(batch_submit(batch, rig));
    const gltap_frame *frame = batch_take(batch, rig, 0);
    assert_refused(gltap_release(rig->tap, frame->next), GLTAP_ERR_ARGUMENT, "frame");
    assert_refused(gltap_retain(rig->tap, frame->next), GLTAP_ERR_ARGUMENT, "frame");
    assert_ok(gltap_retain(rig->tap, frame));
    assert_ok(gltap_release(rig->tap, frame));
    for (int round = 0; round < 3; round++)
        rig_pass(rig);
    batch_check_frame(batch, 1, frame->next);
    assert_ok(gltap_release(rig->tap, frame));
    rig_close(rig);
    batch_destroy(batch);
}

static void expect_what_a_tap_of_that_format_gives(const struct rig *rig, gltap_config config,
                                                   const gltap_part *part,
                                                   const gltap_frame *frame) {
    config.format = part->format;
    gltap_frame *alone = test_capture_once(rig->route, &config, &part->source);
    gltap_frame *copy = test_frame_copy(frame);
    assert_int_equal(copy->format, part->format);
    assert_int_equal(copy->plane_count, alone->plane_count);
    for (int plane = 0; plane < copy->plane_count; plane++) {
        assert_int_equal(copy->planes[plane].stride, alone->planes[plane].stride);
        assert_int_equal(copy->planes[plane].data - copy->data,
                         alone->planes[plane].data - alone->data);
    }
    assert_int_equal(copy->size, alone->size);
    assert_memory_equal(copy->data, alone->data, alone->size);
    free(alone);
    free(copy);
}

static void scaling_and_row_order_are_the_taps_and_the_format_is_the_parts(void **state) {
    const gltap_config config = {.width = 20, .bottom_up = true, .row_align = 256};
    struct rig *rig = rig_start(state);
    gltap_source source = scene_paint(&rig->scene, 0);
    struct batch *array = batch_create(rig->route->memory, 1 << 16);
    const gltap_part parts[] = {
        {.source = source, .format = GLTAP_FORMAT_I420, .memory = array->data + 1, .size = 30000},
        {.source = source, .format = GLTAP_FORMAT_RGB8},
        {.source = source, .format = GLTAP_FORMAT_P010},
        {.source = source,
         .format = GLTAP_FORMAT_RGBA32F,
         .memory = array->data + 30003,
         .size = 30000},
    };
    const gltap_frame *first = NULL;
    rig_open(rig, &config);
    assert_ok(gltap_submit_parts(rig->tap, parts, TEST_COUNT(parts)));
    assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &first));
    const gltap_frame *frame = first;
    for (size_t number = 0; number < TEST_COUNT(parts); number++, frame = frame->next) {
        assert_true(frame->width == 20 && frame->bottom_up);
        assert_true(parts[number].memory || (uintptr_t)frame->data % 256 == 0);
        expect_what_a_tap_of_that_format_gives(rig, config, &parts[number], frame);
    }
    assert_null(frame);
    assert_ok(gltap_release(rig->tap, first));
    rig_close(rig);
    batch_destroy(array);
}

static void mix_jpegs_and_pixels(struct rig *rig, const gltap_config *config) {
    enum { ROOM = 1 << 17 };
    skip_unless(rig_route_compresses(rig->route), "built without libjpeg");
    struct batch *array = batch_create(rig->route->memory, 2 * ROOM);
    gltap_part parts[] = {
        {.format = GLTAP_FORMAT_JPEG},
        {.format = GLTAP_FORMAT_RGBA8},
        {.format = GLTAP_FORMAT_JPEG444, .memory = array->data + 3, .size = ROOM},
        {.memory = array->data + 3 + ROOM, .size = ROOM - 3},
        {.format = GLTAP_FORMAT_JPEG},
    };
    rig_open(rig, config);
    for (uint64_t serial = 0; serial < 3; serial++) {
        const gltap_frame *first = NULL;
        for (size_t number = 0; number < TEST_COUNT(parts); number++)
            parts[number].source = scene_paint(&rig->scene, serial);
        assert_ok(gltap_submit_parts(rig->tap, parts, TEST_COUNT(parts)));
        assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &first));
        const gltap_frame *frame = first;
        for (size_t number = 0; number < TEST_COUNT(parts); number++, frame = frame->next) {
            assert_int_equal(frame->format, parts[number].format);
            assert_int_equal(frame->tag, serial);
            assert_true(!parts[number].memory || frame->data == parts[number].memory);
            assert_true(scene_matches(frame));
        }
        assert_null(frame);
        assert_ok(gltap_release(rig->tap, first));
    }
    rig_close(rig);
    batch_destroy(array);
}

static void jpegs_and_pixels_go_together(void **state) {
    mix_jpegs_and_pixels(rig_start(state), &(gltap_config){.slot_count = 1});
}

static void jpeg_parts_ignore_what_is_meant_for_pixels(void **state) {
    mix_jpegs_and_pixels(rig_start(state), &(gltap_config){.slot_count = 1,
                                                           .delta_transfer = true,
                                                           .row_align = 16,
                                                           .matrix = GLTAP_MATRIX_BT2020});
}

static void a_dropped_capture_writes_nothing_and_borrows_nothing(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 3);
    rig_open(rig, &(gltap_config){.slot_count = 1});
    rig_fill(rig, 1);
    assert_status(batch_submit(batch, rig), GLTAP_DROPPED);
    rig_drain(rig, 0, 1);
    assert_true(batch_is_blank(batch));
    pass(batch, rig);
    assert_counts(rig, .submitted = 3, .delivered = 2, .dropped = 1);
    rig_close(rig);
    batch_destroy(batch);
}

static void captures_in_the_ring_are_evicted_whole(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 3);
    for (int number = 0; number < batch->count; number++)
        use_the_ring(&batch->parts[number]);
    rig_open(rig, &(gltap_config){.slot_count = 1, .when_full = GLTAP_FULL_DROP_OLDEST});
    for (int round = 0; round < 3; round++) {
        assert_ok(batch_submit(batch, rig));
        assert_ok(gltap_flush(rig->tap));
    }
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, 2)));
    assert_counts(rig, .submitted = 3, .delivered = 1, .dropped = 2);
    rig_close(rig);
    batch_destroy(batch);
}

static void a_capture_that_gl_discards_fails_whole_and_gives_its_memory_back(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig->route->gpu, "only a shader's frame can be made to fail");
    struct batch *batch = batch_of(rig, 3);
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .slot_count = 1});
    pass(batch, rig);
    shim.discard = true;
    assert_ok(batch_submit(batch, rig));
    assert_ok(gltap_flush(rig->tap));
    shim.discard = false;
    assert_status(rig_acquire_none(rig, 0), GLTAP_AGAIN);
    pass(batch, rig);
    assert_counts(rig, .submitted = 3, .delivered = 2, .failed = 1);
    rig_close(rig);
    batch_destroy(batch);
}

static struct {
    const struct batch *batch;
    atomic_int right;
} told;

static void check_array(const gltap_frame *frame, void *user) {
    (void)user;
    told.right += scene_matches(frame) && frame->next && !frame->next->next &&
                  frame->next->data == told.batch->parts[1].memory;
}

static void on_frame_gets_a_capture_once(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 2);
    told.batch = batch;
    told.right = 0;
    rig_open(rig, &(gltap_config){.on_frame = check_array});
    for (int round = 1; round <= 3; round++) {
        assert_ok(batch_submit(batch, rig));
        assert_ok(gltap_flush(rig->tap));
        assert_int_equal(told.right, round);
        assert_true(batch_is_right(batch));
    }
    rig_close(rig);
    batch_destroy(batch);
}

/* ---- Getting the memory back ---- */

/* The caller writes to its memory, and whatever the tap still does must leave that alone. */
static void expect_given_back(struct rig *rig, const struct batch *batch) {
    const gltap_frame *frame = NULL;
    batch_blank(batch);
    shim.fences = 0;
    glFinish();
    nap(3 * MILLISECOND);
    if (rig->tap && gltap_acquire(rig->tap, 0, &frame) == GLTAP_OK)
        assert_ok(gltap_release(rig->tap, frame));
    rig_close(rig);
    assert_true(batch_is_blank(batch));
}

static void flush_finish_and_destroy_give_the_memory_back(void **state) {
    gltap_status (*const calls[])(gltap * tap) = {gltap_flush, gltap_finish, gltap_destroy};
    struct rig *rig = rig_start(state);
    scene_resize(&rig->scene, 300, 200);
    struct batch *batch = batch_of(rig, 2);
    for (size_t turn = 0; turn < 2 * TEST_COUNT(calls); turn++) {
        bool cancel = turn % 2;
        rig_open(rig, NULL);
        assert_ok(batch_submit(batch, rig));
        assert_ok(cancel ? gltap_cancel(rig->tap) : GLTAP_OK);
        assert_ok(calls[turn / 2](rig->tap));
        if (calls[turn / 2] == gltap_destroy)
            rig->tap = NULL;
        assert_true(cancel || batch_is_right(batch));
        expect_given_back(rig, batch);
    }
    batch_destroy(batch);
}

static void close_gives_the_memory_back_even_if_the_gpu_is_stuck(void **state) {
    struct rig *rig = rig_start(state);
    scene_resize(&rig->scene, 300, 200);
    struct batch *batch = batch_of(rig, 2);
    for (int stuck = 0; stuck < 2; stuck++) {
        rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .timeout_ns = 20 * MILLISECOND});
        shim.fences = stuck ? GL_TIMEOUT_EXPIRED : 0;
        assert_ok(batch_submit(batch, rig));
        gltap_close(rig->tap);
        rig->tap = NULL;
        expect_given_back(rig, batch);
    }
    batch_destroy(batch);
}

static void a_flush_that_times_out_keeps_the_memory_and_loses_nothing(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "the frame is never in flight");
    struct batch *batch = batch_of(rig, 2);
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .timeout_ns = 20 * MILLISECOND});
    shim.fences = GL_TIMEOUT_EXPIRED;
    assert_ok(batch_submit(batch, rig));
    assert_status(gltap_flush(rig->tap), GLTAP_ERR_TIMEOUT);
    assert_refused(gltap_submit_parts(rig->tap, batch->parts, 1), GLTAP_ERR_ARGUMENT, "overlap");
    shim.fences = 0;
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, 0)));
    rig_close(rig);
    batch_destroy(batch);
}

static void memory_may_be_lent_again_once_handed_out_or_flushed(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 2);
    rig_open(rig, NULL);
    assert_ok(batch_submit(batch, rig));
    const gltap_frame *held = batch_take(batch, rig, 0);
    pass(batch, rig);
    assert_ok(gltap_release(rig->tap, held));
    for (int round = 0; round < 2; round++) {
        assert_ok(batch_submit(batch, rig));
        assert_ok(gltap_flush(rig->tap));
        assert_true(batch_is_right(batch));
    }
    rig_close(rig);
    batch_destroy(batch);
}

static int skip_limit(const struct test_fixture *fixture) {
    return !fixture->route->gpu + 2 * !rig_route_compresses(fixture->route) +
           (fixture->route->method == GLTAP_METHOD_READPIXELS);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_parts_is_one_capture_in_one_slot),
        cmocka_unit_test(captures_of_every_kind_queue_up_in_order),
        cmocka_unit_test(only_the_first_part_is_retained_and_released),
        cmocka_unit_test(scaling_and_row_order_are_the_taps_and_the_format_is_the_parts),
        cmocka_unit_test(jpegs_and_pixels_go_together),
        cmocka_unit_test(jpeg_parts_ignore_what_is_meant_for_pixels),
        cmocka_unit_test(a_dropped_capture_writes_nothing_and_borrows_nothing),
        cmocka_unit_test(captures_in_the_ring_are_evicted_whole),
        cmocka_unit_test(a_capture_that_gl_discards_fails_whole_and_gives_its_memory_back),
        cmocka_unit_test(on_frame_gets_a_capture_once),
        cmocka_unit_test(flush_finish_and_destroy_give_the_memory_back),
        cmocka_unit_test(close_gives_the_memory_back_even_if_the_gpu_is_stuck),
        cmocka_unit_test(a_flush_that_times_out_keeps_the_memory_and_loses_nothing),
        cmocka_unit_test(memory_may_be_lent_again_once_handed_out_or_flushed),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
