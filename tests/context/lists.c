/* Calls that come between glNewList and glEndList, as a hooked swap may. */
#include "api/rig.h"

/* Calling the list would bring back whatever gltap had saved and restored inside it. */
static void assert_list_is_empty(GLuint list) {
    GLfloat scale = 0;
    glPixelTransferf(GL_GREEN_SCALE, 1);
    glDisable(GL_DEBUG_OUTPUT);
    glCallList(list);
    glGetFloatv(GL_GREEN_SCALE, &scale);
    assert_true(scale == 1);
    assert_false(glIsEnabled(GL_DEBUG_OUTPUT));
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void nothing_of_ours_goes_into_an_open_list(void **state) {
    static const GLenum modes[] = {GL_COMPILE, GL_COMPILE_AND_EXECUTE};
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(modes); index++) {
        rig_open(rig, NULL);
        rig_fill(rig, 1);
        const gltap_source source = scene_paint(&rig->scene, 1);
        glPixelTransferf(GL_GREEN_SCALE, 0.5F);
        glEnable(GL_DEBUG_OUTPUT);

        const GLuint list = glGenLists(1);
        gltap *another;
        glNewList(list, modes[index]);
        assert_refused(gltap_submit(rig->tap, &source), GLTAP_ERR_BUSY, "display list");
        assert_refused(gltap_create(NULL, &another), GLTAP_ERR_BUSY, "display list");
        assert_ok(gltap_poll(rig->tap));
        assert_ok(gltap_flush(rig->tap));
        rig_drain(rig, 0, 1);
        glEndList();
        assert_list_is_empty(list);

        rig_pass(rig);
        assert_counts(rig, .submitted = 2, .delivered = 2);
        glEnable(GL_DEBUG_OUTPUT);
        glNewList(list, modes[index]);
        rig_close(rig);
        glEndList();
        assert_list_is_empty(list);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_of_ours_goes_into_an_open_list)};
    struct test_context_options options = rig_options(argc, argv);
    options.api = TEST_GL_COMPATIBILITY;
    return test_exit_status(rig_run(tests, NULL, &options));
}
