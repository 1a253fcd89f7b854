/* A machine where libjpeg does not load, or a build without it. */
#include "api/rig.h"
#include "support/objects.h"
#include "wrapped.h"

#include <stdlib.h>

static const gltap_config jpeg = {.format = GLTAP_FORMAT_JPEG};

static void the_shader_makes_the_jpeg_or_create_says_why_not(void **state) {
    struct rig *rig = rig_start(state);
    if (!rig->context->compute) {
        assert_refused(rig_try_open(rig, &jpeg), GLTAP_ERR_UNSUPPORTED, "libjpeg");
        assert_mentions(gltap_last_error(), "compute shaders");
        return;
    }
    rig_open(rig, &jpeg);
    rig_pass(rig);
    assert_int_equal(rig_stats(rig).converted_on_cpu, 0);
    rig_close(rig);
}

static void asking_for_the_cpu_is_refused_and_leaks_nothing(void **state) {
    struct rig *rig = rig_start(state);
    long heap_bytes = wrapped.heap_bytes;
    setenv("GLTAP_CONVERT", "cpu", 1);
    assert_refused(rig_try_open(rig, &jpeg), GLTAP_ERR_UNSUPPORTED, "libjpeg");
    assert_mentions(gltap_last_error(), "GLTAP_CONVERT");
    assert_int_equal(wrapped.heap_bytes, heap_bytes);
    rig_open(rig, NULL);
    rig_pass(rig);
    rig_close(rig);
}

static void a_frame_that_needs_the_cpu_is_refused_and_loses_no_other(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig->context->compute, "no compute shaders");
    rig_open(rig, &jpeg);
    rig_fill(rig, 1);
    glDeleteProgram(test_program(NULL, "out vec4 colour; void main() { colour = vec4(0); }\n"));
    assert_refused(rig_submit(rig), GLTAP_ERR_UNSUPPORTED, "libjpeg");
    assert_mentions(gltap_last_error(), "glUseProgram(0)");
    glUseProgram(0);
    rig_fill(rig, 1);
    rig_drain(rig, 0, 2);
    assert_counts(rig, .submitted = 2, .delivered = 2);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shader_makes_the_jpeg_or_create_says_why_not),
        cmocka_unit_test(asking_for_the_cpu_is_refused_and_leaks_nothing),
        cmocka_unit_test(a_frame_that_needs_the_cpu_is_refused_and_loses_no_other),
    };
    struct test_context_options options = rig_options(argc, argv);
    wrapped.hide_libjpeg = true;
    return rig_run_once(tests, &options) != 0;
}
