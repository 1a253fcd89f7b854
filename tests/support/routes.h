/* Every way that pixels can travel: method x conversion x memory. */
#ifndef TEST_ROUTES_H
#define TEST_ROUTES_H

#include "context.h"
#include "unit.h"

#include <gltap/gltap.h>

struct test_route {
    const char *name;
    gltap_method method;
    bool gpu; /* converts with a compute shader */
    gltap_memory memory;
};

/* The routes to host memory come first, then those to GLTAP_MEMORY_CUDA. */
enum { TEST_HOST_ROUTES = 7, TEST_ALL_ROUTES = 9 };
extern const struct test_route test_routes[TEST_ALL_ROUTES];

/* Why the context cannot take the route. If this is NULL, gltap_create must succeed. */
const char *test_route_obstacle(const struct test_route *route, const struct test_context *context);

/* gltap_create with the route's method and memory. `config` may be NULL. Sets $GLTAP_CONVERT, so
 * no other thread may be reading the environment. */
gltap_status test_route_create(const struct test_route *route, const gltap_config *config,
                               gltap **tap);

/* What `*state` points to in a test that test_run_on_routes runs. */
struct test_fixture {
    struct test_context *context; /* current, and new for each test */
    const struct test_route *route;
};

/* Runs each cmocka_unit_test on the first `route_count` routes, as "NAME [ROUTE]", skipping the
 * routes that the context cannot take. $GLTAP_TEST_ONLY keeps the names that contain it.
 * $GLTAP_TEST_ROUTES=N keeps N routes for each test: cuda-shared, and others that change with the
 * test and with $GLTAP_TEST_SEED.
 * Returns how many failed; all of them if there is no such context. */
int test_run_on_routes(const struct CMUnitTest *tests, size_t count, size_t route_count,
                       const struct test_context_options *options);

#endif
