/* One run of the bench: all rows are opened, and then measured one after another in several
 * rounds. A change in the machine's speed then affects them all alike. */
#ifndef GLTAP_BENCH_SESSION_H
#define GLTAP_BENCH_SESSION_H

#include "tools/bench/results.h"

struct session;

/* Opens the context, and describes it in `results`. NULL, after saying why, if there can be no run.
 */
struct session *session_open(struct results *results);

/* Measures every row. Ctrl-C ends it early, with what has been measured by then. */
void session_measure(struct session *session);

/* Call it after writing the reports, because a driver may hang while it closes. */
void session_close(struct session *session);

#endif
