#include "routes.h"

#include "capture.h"
#include "driver.h"
#include "random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct test_route test_routes[TEST_JPEG_ROUTES] = {
    {"readpixels", GLTAP_METHOD_READPIXELS, false, GLTAP_MEMORY_HOST},
    {"pbo-copy/cpu", GLTAP_METHOD_PBO_COPY, false, GLTAP_MEMORY_HOST},
    {"pbo-copy/gpu", GLTAP_METHOD_PBO_COPY, true, GLTAP_MEMORY_HOST},
    {"persistent/cpu", GLTAP_METHOD_PERSISTENT, false, GLTAP_MEMORY_HOST},
    {"persistent/gpu", GLTAP_METHOD_PERSISTENT, true, GLTAP_MEMORY_HOST},
    {"cuda-map", GLTAP_METHOD_CUDA_MAP, true, GLTAP_MEMORY_HOST},
    {"cuda-shared", GLTAP_METHOD_CUDA_SHARED, true, GLTAP_MEMORY_HOST},
    {"cuda-map/device", GLTAP_METHOD_CUDA_MAP, true, GLTAP_MEMORY_CUDA},
    {"cuda-shared/device", GLTAP_METHOD_CUDA_SHARED, true, GLTAP_MEMORY_CUDA},
    {"readpixels/gpu", GLTAP_METHOD_READPIXELS, true, GLTAP_MEMORY_HOST},
};

const char *test_route_obstacle(const struct test_route *route,
                                const struct test_context *context) {
    if (route->gpu && !context->compute)
        return "no compute shaders";
    if (route->method == GLTAP_METHOD_PERSISTENT && !context->buffer_storage)
        return "no buffer storage";
    if (route->method != GLTAP_METHOD_CUDA_MAP && route->method != GLTAP_METHOD_CUDA_SHARED)
        return NULL;
#ifdef GLTAP_HAVE_CUDA
    return context->nvidia ? NULL : "not an NVIDIA GPU";
#else
    return "built without CUDA";
#endif
}

gltap_status test_route_create(const struct test_route *route, const gltap_config *config,
                               gltap **tap) {
    gltap_config routed = config ? *config : (gltap_config){0};
    routed.method = route->method;
    routed.memory = route->memory;
    setenv("GLTAP_CONVERT", route->gpu ? "gpu" : "cpu", 1);
    return gltap_create(&routed, tap);
}

static const char *describe_fault(const char *what, const gltap_stats *stats) {
    static char text[1024];
    snprintf(text, sizeof text,
             "%s: %s, %s, %" PRIu64 " of %" PRIu64 " frames converted on the CPU. %s", what,
             gltap_method_name(stats->method), stats->threaded ? "a thread" : "no thread",
             stats->converted_on_cpu, stats->submitted, stats->reason);
    return text;
}

const char *test_route_fault(const struct test_route *route, gltap *tap,
                             struct test_detour detour) {
    gltap_stats stats;
    if (gltap_get_stats(tap, &stats) != GLTAP_OK)
        return gltap_last_error();
    if (stats.method != route->method)
        return describe_fault("the wrong method", &stats);
    /* Only readpixels has a thread that needs no context. */
    bool threaded = !detour.no_thread &&
                    (route->method == GLTAP_METHOD_READPIXELS || !test_driver_has_one_context());
    if (stats.threaded != threaded)
        return describe_fault("the wrong threading", &stats);
    /* A frame that was dropped or failed may not have got as far as being converted. */
    uint64_t least = route->gpu ? detour.on_cpu : stats.delivered + stats.pending;
    uint64_t most = route->gpu ? detour.on_cpu : stats.submitted;
    if (stats.converted_on_cpu < least || stats.converted_on_cpu > most)
        return describe_fault("converted in the wrong place", &stats);
    return NULL;
}

void test_route_close(const struct test_route *route, gltap *tap, struct test_detour detour) {
    const char *fault = tap ? test_route_fault(route, tap, detour) : NULL;
    assert_ok(gltap_destroy(tap));
    if (fault)
        fail_msg("not on the route %s: %s", route->name, fault);
}

bool test_has_enough_routes(const struct test_context *context) {
    uint64_t least = test_setting("GLTAP_TEST_LEAST_ROUTES", 2);
    uint64_t open = 0;
    for (size_t route = 0; route < TEST_ALL_ROUTES; route++)
        open += !test_route_obstacle(&test_routes[route], context);
    if (open < least)
        printf("FAILED: %s takes %" PRIu64 " routes, and GLTAP_TEST_LEAST_ROUTES is %" PRIu64 "\n",
               context->name, open, least);
    return open >= least;
}

struct routed_test {
    struct test_fixture fixture;
    const struct test_context_options *options;
    CMUnitTestFunction function;
    const char *obstacle;
    char name[160];
    bool completed;
};

static int completed_in_process;

static int set_up(void **state) {
    struct routed_test *test = *state;
    if (test->obstacle)
        return 0;
    test->fixture.context = test_context_create(test->options);
    return test->fixture.context ? 0 : -1;
}

static void run(void **state) {
    struct routed_test *test = *state;
    void *fixture = &test->fixture;
    if (test->obstacle)
        skip_because(test->obstacle);
    test->function(&fixture);
    test->completed = true;
    completed_in_process++;
}

static int tear_down(void **state) {
    struct routed_test *test = *state;
    test_context_destroy(test->fixture.context);
    return 0;
}

/* With few routes to a test, cuda-shared is always one, and the others take turns. */
static bool has_turn(size_t test, size_t route, size_t routes) {
    enum { CUDA_SHARED = 6 };
    size_t others = routes - 1;
    uint64_t each = test_setting("GLTAP_TEST_ROUTES", 0);
    if (!each || each >= routes || route == CUDA_SHARED)
        return true;
    size_t first = (test * (each - 1) + test_setting("GLTAP_TEST_SEED", 1)) % others;
    return (route - (route > CUDA_SHARED) + others - first) % others < each - 1;
}

/* Counts the routes on which fewer tests ran to their end than had to. */
static int count_shortfalls(const struct routed_test *tests, size_t count, const int *may_skip) {
    int shortfalls = 0;
    for (size_t route = 0; route < TEST_JPEG_ROUTES; route++) {
        int least = -may_skip[route];
        int completed = 0;
        for (const struct routed_test *test = tests; test < tests + count; test++) {
            bool due = test->fixture.route == &test_routes[route] && !test->obstacle;
            least += due;
            completed += due && test->completed;
        }
        if (completed < least)
            printf("FAILED: %d tests passed on %s, and at least %d must\n", completed,
                   test_routes[route].name, least);
        shortfalls += completed < least;
    }
    return shortfalls;
}

static int run_on_routes(size_t routes, const struct CMUnitTest *tests, size_t count,
                         test_skip_limit *skip_limit, const struct test_context_options *options) {
    struct test_context *probe = test_context_create(options);
    if (!probe)
        return (int)(count * routes);
    printf("%s\n", probe->name);
    struct routed_test *routed = calloc(count * routes, sizeof *routed);
    struct CMUnitTest *units = calloc(count * routes, sizeof *units);
    if (!routed || !units)
        abort();
    const char *only = getenv("GLTAP_TEST_ONLY");
    size_t kept = 0;
    for (size_t index = 0; index < count * routes; index++) {
        const struct CMUnitTest *unit = &tests[index / routes];
        const struct test_route *route = &test_routes[index % routes];
        struct routed_test *test = &routed[kept];
        *test = (struct routed_test){.fixture.route = route,
                                     .options = options,
                                     .function = unit->test_func,
                                     .obstacle = test_route_obstacle(route, probe)};
        snprintf(test->name, sizeof test->name, "%s [%s]", unit->name, route->name);
        if ((!only || strstr(test->name, only)) && has_turn(index / routes, index % routes, routes))
            units[kept++] = (struct CMUnitTest){test->name, run, set_up, tear_down, test};
    }
    int may_skip[TEST_JPEG_ROUTES] = {0};
    for (size_t route = 0; skip_limit && route < routes; route++)
        may_skip[route] = skip_limit(&(struct test_fixture){probe, &test_routes[route]});
    int failed = !test_has_enough_routes(probe);
    test_context_destroy(probe);
    /* cmocka's macro takes only an array of fixed size. */
    failed += _cmocka_run_group_tests("routes", units, kept, NULL, NULL);
    failed += count_shortfalls(routed, kept, may_skip);
    free(units);
    free(routed);
    return failed;
}

int test_run_on_routes(const struct CMUnitTest *tests, size_t count, test_skip_limit *skip_limit,
                       const struct test_context_options *options) {
    return run_on_routes(TEST_ALL_ROUTES, tests, count, skip_limit, options);
}

int test_run_on_jpeg_routes(const struct CMUnitTest *tests, size_t count,
                            test_skip_limit *skip_limit,
                            const struct test_context_options *options) {
    return run_on_routes(TEST_JPEG_ROUTES, tests, count, skip_limit, options);
}

int test_exit_status(int failed) {
    if (failed)
        return EXIT_FAILURE;
    if (completed_in_process)
        return EXIT_SUCCESS;
    puts("skipped: no test ran on any route");
    return TEST_EXIT_SKIP;
}
