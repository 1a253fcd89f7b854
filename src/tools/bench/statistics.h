/* From samples to figures. With no sample, every figure is NAN. */
#ifndef GLTAP_BENCH_STATISTICS_H
#define GLTAP_BENCH_STATISTICS_H

#include "tools/bench/results.h"

/* A full series stays as it is. */
void series_add(series *values, double value);

spread series_spread(const series *values);

/* The mean of `with` less that of `without`. The error needs two values in each. */
estimate series_difference(const series *with, const series *without);

/* In milliseconds, over the frames that were not dropped. */
percentiles log_call_ms(const frame_log *log);
percentiles log_latency_ms(const frame_log *log);

#endif
