/* gltap_describe and gltap_prepare, which look at a source and deliver nothing. */
#include "batch.h"
#include "support/objects.h"

#include <string.h>

static void describe_gives_the_layout_and_no_pixels(void **state) {
    struct rig *rig = rig_start(state);
    gltap_frame frame;
    gltap_part part = {.source = {.texture = rig->scene.texture, .x = 2, .pts = 7, .tag = 8},
                       .format = GLTAP_FORMAT_NV12,
                       .memory = &frame,
                       .size = 1};
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .row_align = 16});
    int allocations = shim.allocations;
    assert_ok(gltap_describe(rig->tap, &part, &frame));
    assert_true(frame.width == 35 && frame.height == 23 && frame.layers == 1);
    assert_int_equal(frame.format, GLTAP_FORMAT_NV12);
    assert_int_equal(frame.memory, rig->route->memory);
    assert_int_equal(frame.plane_count, 2);
    assert_true(frame.planes[0].row_bytes == 35 && frame.planes[1].row_bytes == 36);
    assert_int_equal(frame.size, 48 * (23 + 12));
    assert_true(!frame.data && !frame.planes[0].data && !frame.planes[1].data && !frame.next);

    part.source.texture = test_texture(GL_RG16UI, 10, 3, GL_RG_INTEGER, GL_UNSIGNED_SHORT, NULL);
    part.format = GLTAP_FORMAT_RAW;
    assert_ok(gltap_describe(rig->tap, &part, &frame));
    assert_true(frame.planes[0].channels == 2 && frame.planes[0].sample_bytes == 2);
    assert_int_equal(frame.size, 8 * 4 * 3);
    assert_int_equal(shim.allocations, allocations);
    assert_counts(rig, .submitted = 0);
    rig_close(rig);
}

static void describe_follows_the_window_and_the_taps_scaling(void **state) {
    struct rig *rig = rig_start(state);
    gltap_frame frame;
    rig_open(rig, &(gltap_config){.width = 20});
    assert_ok(gltap_describe(rig->tap, &(gltap_part){0}, &frame));
    assert_true(frame.width == 20 && frame.height == 10 && frame.size == 800);
    test_context_resize(rig->context, 40, 80);
    assert_ok(gltap_describe(rig->tap, &(gltap_part){0}, &frame));
    assert_true(frame.width == 20 && frame.height == 40 && frame.size == 3200);
    rig_close(rig);
}

static void a_refusal_zeroes_the_frame(void **state) {
    static const gltap_frame zero;
    struct rig *rig = rig_start(state);
    const gltap_part part = {.source.texture = 999};
    gltap_frame frame;
    rig_open(rig, NULL);
    for (int fault = 0; fault < 3; fault++) {
        memset(&frame, 1, sizeof frame);
        assert_refused(
            gltap_describe(fault == 0 ? NULL : rig->tap, fault == 1 ? NULL : &part, &frame),
            GLTAP_ERR_ARGUMENT, fault < 2 ? "NULL" : "999");
        assert_memory_equal(&frame, &zero, sizeof zero);
    }
    assert_refused(gltap_describe(rig->tap, &(gltap_part){0}, NULL), GLTAP_ERR_ARGUMENT, "frame");
    assert_refused(gltap_prepare(NULL, NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_prepare(rig->tap, &part.source), GLTAP_ERR_ARGUMENT, "999");
    rig_pass(rig);
    rig_close(rig);
}

static atomic_int frames_told;

static void count_frame(const gltap_frame *frame, void *user) {
    (void)user;
    frames_told += frame->index == 0 && scene_matches(frame) ? 1 : 100;
}

static void prepare_delivers_nothing_and_counts_nothing(void **state) {
    struct rig *rig = rig_start(state);
    frames_told = 0;
    rig_open(rig, &(gltap_config){.on_frame = count_frame});
    gltap_source source = scene_paint(&rig->scene, 99);
    assert_ok(gltap_prepare(rig->tap, &source));
    assert_ok(gltap_prepare(rig->tap, NULL));
    assert_counts(rig, .submitted = 0);
    assert_int_equal(rig_stats(rig).bytes_transferred, 0);
    assert_int_equal(rig_stats(rig).converted_on_cpu, 0);
    rig_fill(rig, 1);
    rig_close(rig);
    assert_int_equal(frames_told, 1);
}

static void prepare_spares_held_and_pending_frames(void **state) {
    struct rig *rig = rig_start(state);
    for (int when_full = 0; when_full <= GLTAP_FULL_BLOCK; when_full++) {
        rig_open(rig, &(gltap_config){.slot_count = 3, .when_full = (gltap_when_full)when_full});
        rig_fill(rig, 2);
        const gltap_frame *held = rig_take(rig, 0);
        assert_ok(gltap_prepare(rig->tap, NULL));
        rig_fill(rig, 1);
        /* Now no slot is free. */
        assert_ok(gltap_prepare(rig->tap, NULL));
        assert_counts(rig, .submitted = 3, .delivered = 1, .pending = 2);
        assert_true(scene_matches(held));
        assert_ok(gltap_release(rig->tap, held));
        rig_drain(rig, 1, 3);
        assert_status(rig_acquire_none(rig, 0), GLTAP_AGAIN);
        rig_close(rig);
    }
}

static void a_prepare_that_times_out_leaves_the_tap_working(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "the frame is never in flight");
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .timeout_ns = 20 * MILLISECOND});
    shim.fences = GL_TIMEOUT_EXPIRED;
    assert_status(gltap_prepare(rig->tap, NULL), GLTAP_ERR_TIMEOUT);
    assert_counts(rig, .submitted = 0);
    shim.fences = 0;
    while (gltap_flush(rig->tap) == GLTAP_ERR_TIMEOUT) {
    }
    rig_fill(rig, 4);
    rig_drain(rig, 0, 4);
    assert_counts(rig, .submitted = 4, .delivered = 4);
    rig_close(rig);
}

static void resize_applies_to_later_captures_only(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){0});
    assert_ok(gltap_submit(rig->tap, NULL));
    assert_ok(gltap_resize(rig->tap, 16, 0));
    assert_refused(gltap_resize(rig->tap, 8, -1), GLTAP_ERR_ARGUMENT, "height");
    assert_ok(gltap_submit(rig->tap, NULL));
    static const int sizes[][2] = {{64, 32}, {16, 8}};
    for (size_t index = 0; index < TEST_COUNT(sizes); index++) {
        const gltap_frame *frame;
        assert_ok(gltap_acquire(rig->tap, GLTAP_FOREVER, &frame));
        assert_int_equal(frame->width, sizes[index][0]);
        assert_int_equal(frame->height, sizes[index][1]);
        assert_ok(gltap_release(rig->tap, frame));
    }
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    return fixture->route->method == GLTAP_METHOD_READPIXELS;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describe_gives_the_layout_and_no_pixels),
        cmocka_unit_test(describe_follows_the_window_and_the_taps_scaling),
        cmocka_unit_test(resize_applies_to_later_captures_only),
        cmocka_unit_test(a_refusal_zeroes_the_frame),
        cmocka_unit_test(prepare_delivers_nothing_and_counts_nothing),
        cmocka_unit_test(prepare_spares_held_and_pending_frames),
        cmocka_unit_test(a_prepare_that_times_out_leaves_the_tap_working),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.width = 64;
    options.height = 32;
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
