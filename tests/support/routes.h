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

/* Every format has the first nine. A JPEG has one more, since readpixels runs its shader too. */
enum { TEST_ALL_ROUTES = 9, TEST_JPEG_ROUTES };
extern const struct test_route test_routes[TEST_JPEG_ROUTES];

/* Why the context cannot take the route. If this is NULL, gltap_create must succeed. */
const char *test_route_obstacle(const struct test_route *route, const struct test_context *context);

/* gltap_create with the route's method and memory. `config` may be NULL. Sets $GLTAP_CONVERT, so
 * no other thread may be reading the environment. */
gltap_status test_route_create(const struct test_route *route, const gltap_config *config,
                               gltap **tap);

/* Where a test expects a tap to differ from its route. All zero: nowhere. */
struct test_detour {
    bool no_thread;
    uint64_t on_cpu; /* the frames of a GPU route that the CPU converts after all */
};

/* How the tap has left the route so far, going by its stats, or NULL. The library falls back in
 * silence, so right pixels alone do not show that the route works. */
const char *test_route_fault(const struct test_route *route, gltap *tap, struct test_detour detour);

/* Destroys the tap. Fails the test unless that works and the tap kept to the route. NULL is fine.
 */
void test_route_close(const struct test_route *route, gltap *tap, struct test_detour detour);

/* False, with the cause printed, if the context takes fewer routes than $GLTAP_TEST_LEAST_ROUTES.
 */
bool test_has_enough_routes(const struct test_context *context);

/* What `*state` points to in a test that test_run_on_routes runs. */
struct test_fixture {
    struct test_context *context; /* current, and new for each test */
    const struct test_route *route;
};

/* How many of a suite's tests may skip themselves on this route and context. */
typedef int test_skip_limit(const struct test_fixture *fixture);

/* Runs each cmocka_unit_test on each route, as "NAME [ROUTE]", skipping the routes that the context
 * cannot take. On the others every test must run, but for `skip_limit`, which may be NULL.
 * $GLTAP_TEST_ONLY keeps the names that contain it.
 * $GLTAP_TEST_ROUTES=N keeps N routes for each test: cuda-shared, and others that change with the
 * test and with $GLTAP_TEST_SEED.
 * Returns how many failed; all of them if there is no such context. */
int test_run_on_routes(const struct CMUnitTest *tests, size_t count, test_skip_limit *skip_limit,
                       const struct test_context_options *options);
/* The same for tests whose taps all make JPEGs. */
int test_run_on_jpeg_routes(const struct CMUnitTest *tests, size_t count,
                            test_skip_limit *skip_limit,
                            const struct test_context_options *options);

/* For main, after test_run_on_routes: a failure, a success, or a skip if no test ran. */
int test_exit_status(int failed);

#endif
