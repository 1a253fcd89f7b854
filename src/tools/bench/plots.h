/* The plots, each one <svg> element. */
#ifndef GLTAP_BENCH_PLOTS_H
#define GLTAP_BENCH_PLOTS_H

#include "tools/bench/results.h"

/* Added frame time, and frames a second against the link's limit. With `captioned` it also names
 * the machine and the conditions, to stand alone. */
void plot_methods(FILE *out, const struct results *results, bool captioned);

/* Whether there is anything for the next two to draw. */
bool plot_has_latency(const struct results *results);
void plot_latency_by_frame(FILE *out, const struct results *results);
void plot_latency_distribution(FILE *out, const struct results *results);

#endif
