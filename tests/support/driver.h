/* Which GL driver a test is really on. Mesa falls back to another in silence. */
#ifndef TEST_DRIVER_H
#define TEST_DRIVER_H

#include <stdbool.h>

/* Takes note of the current context's driver. If $GLTAP_TEST_DRIVER is set, it is a shell pattern
 * that "RENDERER, VERSION" must match, and the program fails at once otherwise. While Mesa's
 * glthread runs, that text ends in ", glthread". */
void test_driver_note(const char *renderer, const char *version);

/* Whether gltap must do without a second context on the driver that was noted last. */
bool test_driver_has_one_context(void);

#endif
