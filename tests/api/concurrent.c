/* Several taps at once: on one context, and on several contexts and threads. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 40, THREADS = 3 };

static struct test_context_options options;

static void taps_on_every_route_share_one_context(void **state) {
    static gltap *taps[TEST_ALL_ROUTES];
    static struct consumer consumers[TEST_ALL_ROUTES];
    struct rig *rig = rig_start(state);
    const gltap_config config = {.when_full = GLTAP_FULL_BLOCK, .no_thread = rig->no_thread};
    const struct test_route *routes[TEST_ALL_ROUTES];
    int count = 0;
    for (size_t route = 0; route < TEST_ALL_ROUTES; route++)
        if (!test_route_obstacle(&test_routes[route], rig->context))
            routes[count++] = &test_routes[route];
    for (int tap = 0; tap < count; tap++)
        assert_ok(test_route_create(routes[tap], &config, &taps[tap]));
    for (int tap = 0; tap < count; tap++)
        consumer_start(&consumers[tap], taps[tap], scene_matches);
    /* They leave one by one, and none may take anything of the others' with it. */
    for (int first = 0; first < count; first++) {
        for (int frame = 0; frame < FRAMES / 4; frame++)
            for (int tap = first; tap < count; tap++) {
                gltap_source source = scene_paint(&rig->scene, rig->serial++);
                assert_ok(gltap_submit(taps[tap], &source));
            }
        assert_ok(gltap_finish(taps[first]));
        consumer_join(&consumers[first]);
        assert_int_equal(consumers[first].wrong, 0);
        assert_int_equal(consumers[first].frames, (first + 1) * (FRAMES / 4));
        test_route_close(routes[first], taps[first],
                         (struct test_detour){.no_thread = rig->no_thread});
    }
}

struct renderer {
    struct test_context *context;
    gltap_config config;
    uint64_t first_serial;
    bool right;
};

static bool render_stream(const struct renderer *renderer, const struct scene *scene) {
    gltap *tap = NULL;
    struct consumer consumer;
    if (gltap_create(&renderer->config, &tap) != GLTAP_OK)
        return false;
    consumer_start(&consumer, tap, scene_matches);
    gltap_status status = GLTAP_OK;
    for (int frame = 0; frame < FRAMES && status == GLTAP_OK; frame++) {
        gltap_source source = scene_paint(scene, renderer->first_serial + (uint64_t)frame);
        status = gltap_submit(tap, &source);
    }
    if (gltap_finish(tap) != GLTAP_OK)
        gltap_cancel(tap);
    consumer_join(&consumer);
    return gltap_destroy(tap) == GLTAP_OK && consumer.frames == FRAMES && !consumer.wrong;
}

static void *render(void *user) {
    struct renderer *renderer = user;
    struct scene scene;
    test_context_make_current(renderer->context);
    scene_create(&scene, RIG_WIDTH, RIG_HEIGHT);
    renderer->right = true;
    for (int stream = 0; stream < 2 && renderer->right; stream++)
        renderer->right = render_stream(renderer, &scene);
    if (!renderer->right)
        fprintf(stderr, "a renderer failed. Last error: %s\n", gltap_last_error());
    scene_destroy(&scene);
    test_context_release();
    return NULL;
}

/* The first shares its objects with the test's context; the others use the same names apart. */
static void contexts_on_several_threads_capture_at_once(void **state) {
    struct rig *rig = rig_start(state);
    struct renderer renderers[THREADS];
    pthread_t threads[THREADS];
    setenv("GLTAP_CONVERT", rig->route->gpu ? "gpu" : "cpu", 1);
    for (int thread = 0; thread < THREADS; thread++) {
        struct test_context_options own = options;
        own.share = thread ? NULL : rig->context;
        renderers[thread] = (struct renderer){.context = test_context_create(&own),
                                              .config = {.method = rig->route->method,
                                                         .memory = rig->route->memory,
                                                         .no_thread = rig->no_thread,
                                                         .when_full = GLTAP_FULL_BLOCK},
                                              .first_serial = 1000 * (uint64_t)thread};
        assert_non_null(renderers[thread].context);
    }
    test_context_release();
    for (int thread = 0; thread < THREADS; thread++)
        assert_int_equal(pthread_create(&threads[thread], NULL, render, &renderers[thread]), 0);
    for (int thread = 0; thread < THREADS; thread++)
        pthread_join(threads[thread], NULL);
    for (int thread = 0; thread < THREADS; thread++) {
        test_context_destroy(renderers[thread].context);
        assert_true(renderers[thread].right);
    }
}

static void several_consumers_share_one_stream(void **state) {
    static struct consumer consumers[THREADS];
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.when_full = GLTAP_FULL_BLOCK});
    for (int thread = 0; thread < THREADS; thread++)
        consumer_start(&consumers[thread], rig->tap, scene_matches);
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_resize(&rig->scene, RIG_WIDTH + frame / 8 % 2 * 100, RIG_HEIGHT);
        rig_fill(rig, 1);
        assert_int_equal(rig_stats(rig).submitted, frame + 1);
    }
    assert_ok(gltap_finish(rig->tap));
    int frames = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        consumer_join(&consumers[thread]);
        assert_status(consumers[thread].end, GLTAP_END);
        assert_int_equal(consumers[thread].wrong, 0);
        frames += consumers[thread].frames;
    }
    assert_int_equal(frames, FRAMES);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest together[] = {cmocka_unit_test(taps_on_every_route_share_one_context)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contexts_on_several_threads_capture_at_once),
        cmocka_unit_test(several_consumers_share_one_stream),
    };
    options = rig_options(argc, argv);
    return test_exit_status(rig_run_once(together, &options) + rig_run(tests, NULL, &options));
}
