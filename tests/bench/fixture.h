/* Made-up results of a GPU, in round numbers that the tests can do sums on. */
#ifndef TEST_BENCH_FIXTURE_H
#define TEST_BENCH_FIXTURE_H

#include "support/unit.h"
#include "tools/bench/results.h"

#include <math.h>

enum { FIXTURE_FRAMES = 200 };

/* Every method but bare-blit, at 1000x1000 in RGBA8, not yet concluded. cuda-map is unavailable.
 * In each row, frame k at 60 Hz has a latency of (1 + k / 1000) times the row's base. */
int fixture_create(void **state);
int fixture_destroy(void **state);
#define WITH_RESULTS(test) cmocka_unit_test_setup_teardown(test, fixture_create, fixture_destroy)

struct row *fixture_row(struct results *results, const char *name);

/* Works out the figures and the advice, as the bench does before its reports. */
void fixture_conclude(struct results *results);

/* cmocka's own compares floats, and lets NAN pass. */
#define assert_near(got, wanted, tolerance)                                                        \
    do {                                                                                           \
        if (!(fabs((got) - (wanted)) <= (tolerance)))                                              \
            fail_msg("%s is %.9g, not %.9g", #got, (double)(got), (double)(wanted));               \
    } while (0)

#endif
