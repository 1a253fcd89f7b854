/* One run of the bench: every row is opened, and then they take turns, round after round, so that
 * a change in the machine's speed falls on all alike. */
#ifndef GLTAP_BENCH_SESSION_H
#define GLTAP_BENCH_SESSION_H

#include "tools/bench/results.h"

typedef struct session session;

/* Opens the context, and describes it in `all`. NULL, after saying why, if there can be no run. */
session *session_open(results *all);

/* Measures every row. Ctrl-C ends it early, with what has been measured by then. */
void session_measure(session *run);

/* Apart from measuring, so that the reports are out before a driver can hang in here. */
void session_close(session *run);

#endif
