/* Applications shut down in every order. Each order gets a process, with a tap on every route. */
#include "api/rig.h"

#include <EGL/egl.h>
#include <X11/Xlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct test_context_options options;
static struct test_context *context;
enum { TAPS = 2 * TEST_ALL_ROUTES }; /* each route with a thread, then without */
static gltap *taps[TAPS];
static const gltap_frame *held[TAPS];

/* Leaves each tap with a frame that has arrived and, with luck, some still in flight. */
static void start_taps(bool hold) {
    struct scene scene;
    context = test_context_create(&options);
    assert_non_null(context);
    scene_create(&scene, 320, 200);
    gltap_source source = scene_paint(&scene, 0);
    for (size_t tap = 0; tap < TAPS; tap++) {
        const struct test_route *route = &test_routes[tap / 2];
        bool has_turn = tap % (size_t)scaled_step() == 0 ||
                        (route->method == GLTAP_METHOD_CUDA_SHARED && tap % 2 == 0);
        if (!has_turn || test_route_obstacle(route, context))
            continue;
        assert_ok(test_route_create(route, &(gltap_config){.no_thread = tap % 2}, &taps[tap]));
        assert_ok(gltap_submit(taps[tap], &source));
        assert_ok(gltap_flush(taps[tap]));
        const char *fault =
            test_route_fault(route, taps[tap], (struct test_detour){.no_thread = tap % 2});
        if (fault)
            fail_msg("not on the route %s: %s", route->name, fault);
        /* Without a thread there is no second context to keep a mapping alive. */
        if (hold && tap % 2 == 0)
            assert_ok(gltap_acquire(taps[tap], 0, &held[tap]));
    }
    for (size_t turn = 0; turn < 2 * TAPS; turn++)
        if (taps[turn / 2])
            assert_ok(gltap_submit(taps[turn / 2], &source));
}

static int destroy_taps(void) {
    for (size_t tap = 0; tap < TAPS; tap++) {
        if (!taps[tap])
            continue;
        printf("%s%s\n", test_routes[tap / 2].name, tap % 2 ? ", no thread" : "");
        if (held[tap]) {
            assert_true(scene_matches(held[tap]));
            assert_ok(gltap_release(taps[tap], held[tap]));
        }
        assert_status(gltap_submit(taps[tap], NULL), GLTAP_ERR_CONTEXT);
        assert_ok(gltap_destroy(taps[tap]));
    }
    return 0;
}

static int release_then_destroy(void *user) {
    (void)user;
    start_taps(true);
    test_context_release();
    return destroy_taps();
}

static int lose_context_then_destroy(void *user) {
    (void)user;
    start_taps(true);
    test_context_destroy(context);
    return destroy_taps();
}

/* As glfwTerminate and SDL_Quit do. */
static int lose_display_then_destroy(void *user) {
    (void)user;
    start_taps(false);
    void *display = context->display;
    test_context_destroy(context);
    if (options.platform == TEST_GLX)
        XCloseDisplay(display);
    else
        eglTerminate(display);
    return destroy_taps();
}

static int exit_without_destroying(void *user) {
    (void)user;
    start_taps(true);
    exit(0);
}

/* Leaves at once, since it runs among the driver's own exit handlers. */
static void drain_taps(void) {
    int missing = 0;
    for (size_t tap = 0; tap < TAPS; tap += 2) {
        const gltap_frame *frame = NULL;
        for (int turn = 0; taps[tap] && turn < 3; turn++)
            missing += gltap_acquire(taps[tap], 0, &frame) != GLTAP_OK;
    }
    _exit(missing);
}

static int exit_then_drain(void *user) {
    (void)user;
    atexit(drain_taps);
    start_taps(false);
    exit(1);
}

static void in_child(int (*body)(void *user)) {
    assert_int_equal(child_wait(child_start(body, NULL)), 0);
}

static void destroy_works_with_no_context_current(void **state) {
    (void)state;
    in_child(release_then_destroy);
}

static void destroy_works_after_the_context_has_gone(void **state) {
    (void)state;
    in_child(lose_context_then_destroy);
}

static void destroy_works_after_the_display_has_gone(void **state) {
    (void)state;
    in_child(lose_display_then_destroy);
}

static void the_process_may_exit_with_taps_running(void **state) {
    (void)state;
    in_child(exit_without_destroying);
}

static void an_earlier_exit_handler_still_gets_every_frame(void **state) {
    (void)state;
    in_child(exit_then_drain);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(destroy_works_with_no_context_current),
        cmocka_unit_test(destroy_works_after_the_context_has_gone),
        cmocka_unit_test(destroy_works_after_the_display_has_gone),
        cmocka_unit_test(the_process_may_exit_with_taps_running),
        cmocka_unit_test(an_earlier_exit_handler_still_gets_every_frame),
    };
    options = rig_options(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
