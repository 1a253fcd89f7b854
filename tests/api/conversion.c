/* gltap_stats.converted_on_cpu, on which every other suite relies to know its route. */
#include "rig.h"
#include "support/objects.h"

static void it_counts_each_frame_of_a_cpu_route_and_none_of_a_gpu_route(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    for (uint64_t frames = 0; frames < 6; frames++) {
        assert_int_equal(rig_stats(rig).converted_on_cpu, rig->route->gpu ? 0 : frames);
        rig_pass(rig);
    }
    rig_close(rig);
}

static void a_frame_that_is_refused_or_finds_no_slot_is_not_counted(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.slot_count = 2});
    assert_status(gltap_submit(rig->tap, &(gltap_source){.texture = 999}), GLTAP_ERR_ARGUMENT);
    rig_fill(rig, 2);
    assert_status(rig_submit(rig), GLTAP_DROPPED);
    assert_int_equal(rig_stats(rig).converted_on_cpu, rig->route->gpu ? 0 : 2);
    rig_close(rig);
}

static bool can_fall_back(const struct test_route *route) {
    return route->gpu && route->memory == GLTAP_MEMORY_HOST;
}

/* A deleted program would not survive a switch to the shader's. */
static void it_counts_the_frames_that_fall_back_and_no_others(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(can_fall_back(rig->route), "this route has nothing to fall back from, or to");
    rig_open(rig, NULL);
    rig_pass(rig);
    gltap_source source = scene_paint(&rig->scene, rig->serial++);
    glDeleteProgram(test_program(NULL, "out vec4 colour; void main() { colour = vec4(1); }\n"));
    assert_ok(gltap_submit(rig->tap, &source));
    glUseProgram(0);
    rig_drain(rig, 1, 2);
    rig_pass(rig);
    assert_int_equal(rig_stats(rig).converted_on_cpu, 1);
    assert_int_equal(rig->logged[GLTAP_LOG_WARNING], 1);
    assert_non_null(test_route_fault(rig->route, rig->tap, rig->detour));
    rig->detour.on_cpu = 1;
    rig_close(rig);
}

static void another_method_or_threading_is_a_fault_too(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, NULL);
    struct test_route other = *rig->route;
    other.method =
        other.method == GLTAP_METHOD_READPIXELS ? GLTAP_METHOD_PBO_COPY : GLTAP_METHOD_READPIXELS;
    assert_non_null(test_route_fault(&other, rig->tap, rig->detour));
    assert_non_null(
        test_route_fault(rig->route, rig->tap, (struct test_detour){.no_thread = !rig->no_thread}));
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    return !can_fall_back(fixture->route);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_counts_each_frame_of_a_cpu_route_and_none_of_a_gpu_route),
        cmocka_unit_test(a_frame_that_is_refused_or_finds_no_slot_is_not_counted),
        cmocka_unit_test(it_counts_the_frames_that_fall_back_and_no_others),
        cmocka_unit_test(another_method_or_threading_is_a_fault_too),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
