/* What the figures mean, in words. */
#ifndef GLTAP_BENCH_ADVICE_H
#define GLTAP_BENCH_ADVICE_H

#include "tools/bench/results.h"

/* Fills in `warnings`, `recommended` and `advice`, and each row's `blocks` and `unsteady`. Call it
 * after results_compute_figures. */
void advice_add(struct results *results);

#endif
