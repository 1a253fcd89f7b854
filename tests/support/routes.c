#include "routes.h"

#include "random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct test_route test_routes[TEST_ALL_ROUTES] = {
    {"readpixels", GLTAP_METHOD_READPIXELS, false, GLTAP_MEMORY_HOST},
    {"pbo-copy/cpu", GLTAP_METHOD_PBO_COPY, false, GLTAP_MEMORY_HOST},
    {"pbo-copy/gpu", GLTAP_METHOD_PBO_COPY, true, GLTAP_MEMORY_HOST},
    {"persistent/cpu", GLTAP_METHOD_PERSISTENT, false, GLTAP_MEMORY_HOST},
    {"persistent/gpu", GLTAP_METHOD_PERSISTENT, true, GLTAP_MEMORY_HOST},
    {"cuda-map", GLTAP_METHOD_CUDA_MAP, true, GLTAP_MEMORY_HOST},
    {"cuda-shared", GLTAP_METHOD_CUDA_SHARED, true, GLTAP_MEMORY_HOST},
    {"cuda-map/device", GLTAP_METHOD_CUDA_MAP, true, GLTAP_MEMORY_CUDA},
    {"cuda-shared/device", GLTAP_METHOD_CUDA_SHARED, true, GLTAP_MEMORY_CUDA},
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

struct routed_test {
    struct test_fixture fixture;
    const struct test_context_options *options;
    CMUnitTestFunction function;
    const char *obstacle;
    char name[160];
};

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
        skip();
    else
        test->function(&fixture);
}

static int tear_down(void **state) {
    struct routed_test *test = *state;
    test_context_destroy(test->fixture.context);
    return 0;
}

/* With few routes to a test, cuda-shared is always one, and the others take turns. */
static bool has_turn(size_t test, size_t route, size_t route_count) {
    enum { CUDA_SHARED = 6 };
    uint64_t each = test_setting("GLTAP_TEST_ROUTES", 0);
    if (!each || each >= route_count || route_count <= CUDA_SHARED || route == CUDA_SHARED)
        return true;
    size_t others = route_count - 1;
    size_t first = (test * (each - 1) + test_setting("GLTAP_TEST_SEED", 1)) % others;
    return (route - (route > CUDA_SHARED) + others - first) % others < each - 1;
}

int test_run_on_routes(const struct CMUnitTest *tests, size_t count, size_t route_count,
                       const struct test_context_options *options) {
    struct test_context *probe = test_context_create(options);
    if (!probe)
        return (int)(count * route_count);
    printf("%s\n", probe->name);
    struct routed_test *routed = calloc(count * route_count, sizeof *routed);
    struct CMUnitTest *units = calloc(count * route_count, sizeof *units);
    if (!routed || !units)
        abort();
    const char *only = getenv("GLTAP_TEST_ONLY");
    size_t kept = 0;
    for (size_t index = 0; index < count * route_count; index++) {
        const struct CMUnitTest *unit = &tests[index / route_count];
        const struct test_route *route = &test_routes[index % route_count];
        struct routed_test *test = &routed[kept];
        *test = (struct routed_test){.fixture.route = route,
                                     .options = options,
                                     .function = unit->test_func,
                                     .obstacle = test_route_obstacle(route, probe)};
        snprintf(test->name, sizeof test->name, "%s [%s]", unit->name, route->name);
        if ((!only || strstr(test->name, only)) &&
            has_turn(index / route_count, index % route_count, route_count))
            units[kept++] = (struct CMUnitTest){test->name, run, set_up, tear_down, test};
    }
    test_context_destroy(probe);
    /* cmocka's macro takes only an array of fixed size. */
    int failed = _cmocka_run_group_tests("routes", units, kept, NULL, NULL);
    free(units);
    free(routed);
    return failed;
}
