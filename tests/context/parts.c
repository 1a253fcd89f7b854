/* Parts, reads, describe, prepare and close leave the application's context as they found it. */
#include "api/batch.h"
#include "hostile.h"
#include "support/objects.h"

#include <stdlib.h>

static struct stage stage;

static struct batch *begin(struct rig *rig) {
    stage_create(&stage, rig);
    struct batch *batch = batch_of(rig, 4);
    batch_paint(batch, rig);
    glBindTexture(GL_TEXTURE_2D, 0);
    batch->parts[1].source.texture = 0;
    batch->parts[1].source.framebuffer = stage.framebuffer;
    return batch;
}

/* Paints nothing, since the state may not allow it. */
static void make_every_call(struct rig *rig, const struct batch *batch) {
    const gltap_part mixed[] = {
        {.source.framebuffer = stage.multisampled, .format = GLTAP_FORMAT_I420},
        {.source.texture = stage.integers, .format = GLTAP_FORMAT_RAW},
        {.format = rig_route_compresses(rig->route) ? GLTAP_FORMAT_JPEG : GLTAP_FORMAT_RGB8},
        {.source.texture = stage.depth_stencil,
         .format = GLTAP_FORMAT_DEPTH32F,
         .depth_near = 1,
         .depth_far = 9},
        {.source.texture = 999},
    };
    gltap_frame described;
    rig_open(rig, NULL);
    assert_ok(gltap_prepare(rig->tap, NULL));
    assert_ok(gltap_describe(rig->tap, mixed, &described));
    assert_status(gltap_describe(rig->tap, &mixed[4], &described), GLTAP_ERR_ARGUMENT);
    assert_status(gltap_submit_parts(rig->tap, mixed, 5), GLTAP_ERR_ARGUMENT);
    /* A read of one part may take a shorter way than a read of several. */
    batch_blank(batch);
    for (int number = 0; number < batch->count; number++)
        assert_ok(gltap_read(rig->tap, &batch->parts[number], 1, NULL));
    assert_true(batch_is_right(batch));
    batch_blank(batch);
    assert_ok(gltap_read(rig->tap, batch->parts, batch->count, NULL));
    assert_true(batch_is_right(batch));
    batch_blank(batch);
    assert_ok(gltap_submit_parts(rig->tap, batch->parts, batch->count));
    assert_ok(gltap_submit_parts(rig->tap, mixed, 4));
    assert_ok(gltap_release(rig->tap, batch_take(batch, rig, 0)));
    gltap_close(rig->tap);
    rig->tap = NULL;
}

static void set_hostile_states(bool on) {
    for (size_t index = 0; index < hostile_state_count; index++)
        hostile_states[index].set(&stage, on);
    hostile_programs[0].set(&stage, on);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void hostile_state_changes_no_pixel_and_stays(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = begin(rig);
    /* A dump provokes errors, which would fill the log. */
    glDisable(GL_DEBUG_OUTPUT);
    for (int hostile = 0; hostile < 2; hostile++) {
        if (hostile)
            set_hostile_states(true);
        struct dump *before = dump_take(&stage.objects);
        make_every_call(rig, batch);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        assert_int_equal(dump_count_changes(before, &stage.objects), 0);
        free(before);
    }
    set_hostile_states(false);
    batch_destroy(batch);
}

static GLint logged_messages(void) {
    GLint count = 0;
    glGetIntegerv(GL_DEBUG_LOGGED_MESSAGES, &count);
    return count;
}

static void a_pending_error_and_the_debug_log_stay(void **state) {
    skip_unless(test_has_extension("GL_KHR_debug"), "no GL_KHR_debug");
    struct rig *rig = rig_start(state);
    struct batch *batch = begin(rig);
    glFinish();
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    while (glGetDebugMessageLog(1, 0, NULL, NULL, NULL, NULL, NULL, NULL)) {
    }
    glLineWidth(-1);
    GLint before = logged_messages();
    assert_true(before > 0);
    make_every_call(rig, batch);
    assert_int_equal(logged_messages(), before);
    assert_int_equal(glGetError(), GL_INVALID_VALUE);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    batch_destroy(batch);
}

/* Puts the batch's next picture in a renderbuffer too, which a texture's way does not serve. */
static void paint_both(struct batch *batch, struct rig *rig, GLuint framebuffer) {
    batch_paint(batch, rig);
    rig->serial++;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, rig->scene.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glBlitFramebuffer(0, 0, RIG_WIDTH, RIG_HEIGHT, 0, 0, RIG_WIDTH, RIG_HEIGHT, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
}

static void under_a_false_condition_every_part_is_right_or_the_capture_fails(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_of(rig, 3);
    /* Only the middle part needs a resolve, which the condition may discard alone. */
    gltap_source *middle = &batch->parts[1].source;
    middle->texture = test_renderbuffer(GL_RGBA8, RIG_WIDTH, RIG_HEIGHT, 4);
    middle->target = GL_RENDERBUFFER;
    GLuint framebuffer = test_framebuffer(0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              middle->texture);
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    rig_open(rig, &(gltap_config){.slot_count = 1, .timeout_ns = 10 * SECOND});
    for (uint64_t round = 0; round < 4; round++) {
        bool conditional = round % 2;
        uint64_t failed = rig_stats(rig).failed;
        paint_both(batch, rig, framebuffer);
        if (conditional)
            glBeginConditionalRender(query, GL_QUERY_WAIT);
        gltap_status read = gltap_read(rig->tap, batch->parts, batch->count, NULL);
        assert_status(read, conditional && read != GLTAP_OK ? GLTAP_ERR_DEVICE : GLTAP_OK);
        assert_true(read != GLTAP_OK || batch_is_right(batch));
        assert_ok(gltap_prepare(rig->tap, middle));
        assert_ok(gltap_submit_parts(rig->tap, batch->parts, batch->count));
        if (conditional)
            glEndConditionalRender();
        assert_ok(gltap_flush(rig->tap));
        if (!conditional || rig_stats(rig).failed == failed)
            assert_ok(gltap_release(rig->tap, batch_take(batch, rig, round)));
        assert_int_equal(rig_stats(rig).pending, 0);
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
    rig_close(rig);
    batch_destroy(batch);
}

static int skip_limit(const struct test_fixture *fixture) {
    (void)fixture;
    return !test_has_extension("GL_KHR_debug");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_state_changes_no_pixel_and_stays),
        cmocka_unit_test(a_pending_error_and_the_debug_log_stay),
        cmocka_unit_test(under_a_false_condition_every_part_is_right_or_the_capture_fails),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.debug = true;
    options.width = RIG_WIDTH;
    options.height = RIG_HEIGHT;
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
