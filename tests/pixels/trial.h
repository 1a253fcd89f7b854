/* One case of the conformance suite: random sources, captured by one of the calls, and judged. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "paint.h"
#include "support/routes.h"

struct subject {
    gltap *tap;
    gltap_config config;
    const struct test_route *route;
    struct painter *painter; /* of the tap's context, which is current */
};

enum verdict { PASSED, REFUSED, SKIPPED, FAILED };

/* Tallies the case. After FAILED, the tap is in no known state, so this destroys it. */
enum verdict trial_run(struct subject *subject, uint64_t number, struct test_random *random);

/* Tallies a failure if the tap cannot be destroyed. No tap is fine. */
void subject_close(struct subject *subject);

#endif
