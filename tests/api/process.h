/* Time, watchdogs and child processes. */
#ifndef TEST_PROCESS_H
#define TEST_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

void nap(int64_t duration_ns);

/* Ends the process unless it is called again within $GLTAP_TEST_WATCHDOG seconds (default 120). */
void watchdog_feed(void);

/* `count` times $GLTAP_TEST_PERCENT (default 100), and at least 2. */
int scaled_count(int count);
/* Going through a list in steps of this size takes about that share of it. */
int scaled_step(void);

/* Waits until the process has none of the library's threads. False if that takes too long. */
bool await_no_tap_threads(void);

/* Runs `body` in a forked child under a watchdog. The child exits with what `body` returns, running
 * no exit handlers. */
pid_t child_start(int (*body)(void *user), void *user);
/* The exit status, or 128 plus the signal that ended it. -1 waits for whichever child ends next. */
int child_wait(pid_t child);

#endif
