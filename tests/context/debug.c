/* The application's pending error and its debug log. */
#include "hostile.h"
#include "support/objects.h"

#include <stdlib.h>

static void submit_good_sources(gltap *tap, const struct stage *stage) {
    const gltap_source sources[] = {
        {0},
        {.texture = stage->plain},
        {.texture = stage->srgb},
        {.texture = stage->floats},
        {.texture = stage->integers},
        {.texture = stage->depth_stencil},
        {.framebuffer = stage->framebuffer, .attachment = GL_COLOR_ATTACHMENT1},
        {.framebuffer = stage->multisampled, .x = 3},
        {.texture = stage->renderbuffer, .target = GL_RENDERBUFFER},
    };
    int captured = 0;
    for (size_t index = 0; index < TEST_COUNT(sources); index++) {
        gltap_frame *frame = NULL;
        gltap_status status = test_capture(tap, &sources[index], &frame);
        if (status != GLTAP_ERR_UNSUPPORTED)
            assert_ok(status);
        captured += frame != NULL;
        free(frame);
    }
    assert_true(captured > 0);
}

/* Handing any of these to GL unchecked would raise an error. */
static void submit_bad_sources(gltap *tap, const struct stage *stage, GLuint empty_framebuffer) {
    const gltap_source sources[] = {
        {.texture = 999},
        {.framebuffer = 999},
        {.texture = 999, .target = GL_RENDERBUFFER},
        {.texture = stage->plain, .target = GL_ARRAY_BUFFER},
        {.texture = stage->plain, .level = 1},
        {.texture = stage->plain, .level = 99},
        {.texture = stage->plain, .level = -1},
        {.texture = stage->plain, .layer = 1},
        {.texture = stage->plain, .layers = -1},
        {.framebuffer = empty_framebuffer},
        {.framebuffer = stage->framebuffer, .attachment = GL_COLOR_ATTACHMENT3},
        {.framebuffer = stage->framebuffer, .attachment = GL_COLOR_ATTACHMENT31},
        {.framebuffer = stage->framebuffer, .attachment = GL_BACK},
        {.attachment = GL_COLOR_ATTACHMENT1},
        {.attachment = GL_DEPTH},
        {.attachment = GL_TEXTURE_2D},
    };
    for (size_t index = 0; index < TEST_COUNT(sources); index++) {
        gltap_status status = gltap_submit(tap, &sources[index]);
        if (status != GLTAP_ERR_ARGUMENT && status != GLTAP_ERR_UNSUPPORTED)
            fail_msg("bad source %zu gave %s", index, gltap_status_name(status));
    }
}

static struct {
    struct rig *rig;
    struct stage stage;
    GLuint empty_framebuffer;
    atomic_int messages;
} session;

static void begin(void **state) {
    session.rig = rig_start(state);
    stage_create(&session.stage, session.rig);
    session.empty_framebuffer = test_framebuffer(0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glFinish();
}

static void start_debug_output(void) {
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    while (glGetDebugMessageLog(1, 0, NULL, NULL, NULL, NULL, NULL, NULL)) {
    }
    session.messages = 0;
}

static void use_the_library(void) {
    static const gltap_config configs[] = {
        {.delta_transfer = true},
        {.format = GLTAP_FORMAT_I420, .width = 16},
        {.format = GLTAP_FORMAT_RAW},
    };
    struct rig *rig = session.rig;
    for (size_t index = 0; index < TEST_COUNT(configs); index += (size_t)scaled_step()) {
        rig_open(rig, &configs[index]);
        submit_good_sources(rig->tap, &session.stage);
        submit_bad_sources(rig->tap, &session.stage, session.empty_framebuffer);
        assert_ok(gltap_submit(rig->tap, NULL));
        assert_ok(gltap_poll(rig->tap));
        assert_ok(gltap_flush(rig->tap));
        assert_ok(gltap_submit(rig->tap, NULL));
        rig_close(rig);
    }
    glFinish();
}

static void GLAD_API_PTR count_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                       GLsizei length, const GLchar *text, const void *user) {
    (void)length;
    (void)user;
    if (session.messages++ < 5 && source != GL_DEBUG_SOURCE_APPLICATION)
        print_error("debug message %u (type 0x%x, severity 0x%x): %s\n", id, type, severity, text);
}

static void insert_message(void) {
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 1,
                         GL_DEBUG_SEVERITY_HIGH, -1, "the application's own");
}

static void no_error_is_raised_and_a_pending_one_stays(void **state) {
    begin(state);
    use_the_library();
    assert_int_equal(glGetError(), GL_NO_ERROR);
    glLineWidth(-1);
    use_the_library();
    assert_int_equal(glGetError(), GL_INVALID_VALUE);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void the_debug_callback_hears_nothing(void **state) {
    skip_unless(test_has_extension("GL_KHR_debug"), "no GL_KHR_debug");
    begin(state);
    start_debug_output();
    glDebugMessageCallback(count_message, NULL);
    use_the_library();
    assert_int_equal(session.messages, 0);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    insert_message();
    assert_int_equal(session.messages, 1);
}

static GLint logged_messages(void) {
    GLint count = 0;
    glGetIntegerv(GL_DEBUG_LOGGED_MESSAGES, &count);
    return count;
}

static void the_debug_log_is_left_as_it_was(void **state) {
    skip_unless(test_has_extension("GL_KHR_debug"), "no GL_KHR_debug");
    begin(state);
    start_debug_output();
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glLineWidth(-1);
    GLint before = logged_messages();
    assert_true(before > 0);
    use_the_library();
    assert_int_equal(logged_messages(), before);
    insert_message();
    assert_int_equal(logged_messages(), before + 1);
}

static int skip_limit(const struct test_fixture *fixture) {
    (void)fixture;
    return test_has_extension("GL_KHR_debug") ? 0 : 2;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_error_is_raised_and_a_pending_one_stays),
        cmocka_unit_test(the_debug_callback_hears_nothing),
        cmocka_unit_test(the_debug_log_is_left_as_it_was),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.debug = true;
    options.width = RIG_WIDTH;
    options.height = RIG_HEIGHT;
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
