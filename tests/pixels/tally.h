/* The counts and the output of a run of numbered cases. */
#ifndef TEST_TALLY_H
#define TEST_TALLY_H

#include <stdint.h>

enum { TALLY_TEXT_SIZE = 2048 }; /* of a case's description */

/* From here on a crash or a case that hangs is named before the process ends.
 * `command` is what runs the program again. */
void tally_start(const char *command, uint64_t seed);

/* Says which case is running; again as more is known of it. `route` must outlast the case. */
void tally_case(uint64_t number, const char *route, const char *context, const char *description);

void tally_pass(void);
void tally_skip(const char *reason);
/* `kind` groups failures: only the first few of each group are printed in full. */
void tally_fail(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the counts, and gives the exit status. */
int tally_finish(void);

#endif
