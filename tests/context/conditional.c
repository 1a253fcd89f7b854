/* Conditional rendering discards blits and dispatches in silence. A frame submitted under it has
 * the right pixels or counts as failed: it is never stale, and nothing hangs. */
#include "api/rig.h"
#include "support/objects.h"

#include <string.h>

static struct {
    GLuint query; /* that no sample passed */
    GLuint renderbuffer, framebuffer;
} objects;

static struct rig *begin(void **state) {
    struct rig *rig = rig_start(state);
    objects.renderbuffer = test_renderbuffer(GL_RGBA8, RIG_WIDTH, RIG_HEIGHT, 0);
    objects.framebuffer = test_framebuffer(0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              objects.renderbuffer);
    GLuint passed = 1;
    glGenQueries(1, &objects.query);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, objects.query);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(objects.query, GL_QUERY_RESULT, &passed);
    assert_false(passed);
    return rig;
}

static bool has_conditions(const struct test_context *context) {
    return !context->gles || test_has_extension("GL_NV_conditional_render");
}

static bool inverts_conditions(const struct test_context *context) {
    return !context->gles && context->version >= 45;
}

static void begin_condition(const struct rig *rig, GLenum mode) {
    (rig->context->gles ? glBeginConditionalRenderNV : glBeginConditionalRender)(objects.query,
                                                                                 mode);
}

/* Ending it is an error if the library has done so already. */
static void end_condition(const struct rig *rig) {
    (rig->context->gles ? glEndConditionalRenderNV : glEndConditionalRender)();
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

enum { KINDS = 4 };

/* Puts a new picture in a source of the given kind. */
static gltap_source paint(struct rig *rig, int kind) {
    const gltap_source sources[KINDS] = {
        {.texture = rig->scene.texture},
        {.framebuffer = rig->scene.framebuffer},
        {.texture = objects.renderbuffer, .target = GL_RENDERBUFFER},
        {0},
    };
    gltap_source source = sources[kind];
    source.tag = scene_paint(&rig->scene, rig->serial++).tag;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, rig->scene.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, kind == 2 ? objects.framebuffer : 0);
    glBlitFramebuffer(0, 0, RIG_WIDTH, RIG_HEIGHT, 0, 0, RIG_WIDTH, RIG_HEIGHT, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    return source;
}

static void expect_right_or_failed(struct rig *rig, uint64_t failed_before) {
    assert_ok(gltap_flush(rig->tap));
    if (rig_stats(rig).failed == failed_before)
        rig_drain(rig, rig->serial - 1, rig->serial);
    assert_int_equal(rig_stats(rig).pending, 0);
    assert_int_equal(rig_stats(rig).submitted, rig->serial);
}

static void submit_each_kind(struct rig *rig, GLenum mode) {
    for (int kind = 0; kind < KINDS; kind++) {
        /* An ordinary frame first, whose pixels stay behind in every buffer on the way. */
        gltap_source source = paint(rig, kind);
        assert_ok(gltap_submit(rig->tap, &source));
        rig_drain(rig, rig->serial - 1, rig->serial);

        uint64_t failed = rig_stats(rig).failed;
        source = paint(rig, kind);
        begin_condition(rig, mode);
        assert_ok(gltap_submit(rig->tap, &source));
        end_condition(rig);
        expect_right_or_failed(rig, failed);
    }
}

static void a_submit_under_a_false_condition_is_right_or_failed(void **state) {
    struct rig *rig = begin(state);
    skip_unless(has_conditions(rig->context), "no conditional rendering");
    for (int delta = 0; delta < 2; delta++) {
        rig_open(rig, &(gltap_config){.timeout_ns = 10 * SECOND, .delta_transfer = delta});
        submit_each_kind(rig, delta ? GL_QUERY_BY_REGION_NO_WAIT : GL_QUERY_WAIT);
        rig_pass(rig);
        rig_close(rig);
    }
}

static void a_submit_under_a_true_condition_is_delivered(void **state) {
    struct rig *rig = begin(state);
    skip_unless(inverts_conditions(rig->context), "inverted conditions need GL 4.5");
    rig_open(rig, &(gltap_config){.timeout_ns = 10 * SECOND});
    submit_each_kind(rig, GL_QUERY_WAIT_INVERTED);
    assert_int_equal(rig_stats(rig).failed, 0);
    rig_close(rig);
}

static void lost_frames_in_a_busy_stream_take_no_others_with_them(void **state) {
    enum { FRAMES = 24 };
    struct rig *rig = begin(state);
    skip_unless(has_conditions(rig->context), "no conditional rendering");
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_BLOCK, .timeout_ns = 10 * SECOND});
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    for (int frame = 0; frame < FRAMES; frame++) {
        gltap_source source = paint(rig, frame % KINDS);
        if (frame % 3)
            begin_condition(rig, GL_QUERY_WAIT);
        assert_ok(gltap_submit(rig->tap, &source));
        if (frame % 3)
            end_condition(rig);
    }
    assert_ok(gltap_flush(rig->tap));
    uint64_t failed = rig_stats(rig).failed;
    assert_in_range(failed, 0, FRAMES / 3 * 2);
    rig_finish_consumer(rig, FRAMES - (int)failed);
    rig_close(rig);
}

static void a_taps_whole_life_may_pass_under_a_false_condition(void **state) {
    struct rig *rig = begin(state);
    skip_unless(has_conditions(rig->context), "no conditional rendering");
    gltap_source source = paint(rig, 2);
    begin_condition(rig, GL_QUERY_WAIT);
    rig_open(rig, &(gltap_config){.timeout_ns = 10 * SECOND});
    assert_ok(gltap_submit(rig->tap, &source));
    rig->serial++;
    expect_right_or_failed(rig, 0);
    assert_ok(gltap_submit(rig->tap, &source));
    rig_close(rig);
    end_condition(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    const struct test_context *context = fixture->context;
    return 3 * !has_conditions(context) + !inverts_conditions(context);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submit_under_a_false_condition_is_right_or_failed),
        cmocka_unit_test(a_submit_under_a_true_condition_is_delivered),
        cmocka_unit_test(lost_frames_in_a_busy_stream_take_no_others_with_them),
        cmocka_unit_test(a_taps_whole_life_may_pass_under_a_false_condition),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.width = RIG_WIDTH;
    options.height = RIG_HEIGHT;
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
