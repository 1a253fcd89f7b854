/* What the figures mean, in words. Both calls need every row's figures. */
#ifndef GLTAP_BENCH_ADVICE_H
#define GLTAP_BENCH_ADVICE_H

#include "tools/bench/results.h"

/* Fills in `warnings`, and each row's `blocks`. */
void advice_warn(results *all);

/* Fills in `recommended` and `advice`. */
void advice_recommend(results *all);

#endif
