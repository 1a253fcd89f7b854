/* From samples to figures. With no sample, every figure is NAN. */
#ifndef GLTAP_BENCH_STATISTICS_H
#define GLTAP_BENCH_STATISTICS_H

#include "tools/frame_csv.h"

enum { MAX_ROUNDS = 10 };

/* One value from each round. */
typedef struct series {
    int count;
    double values[MAX_ROUNDS];
} series;

typedef struct frame_log {
    int count;
    frame_time *frames;
} frame_log;

typedef struct spread {
    double median, least, most;
} spread;

typedef struct percentiles {
    double median, p95, p99, worst;
} percentiles;

typedef struct estimate {
    double mean, error; /* the standard error of that mean */
} estimate;

/* Does nothing to a series that is full. */
void series_add(series *values, double value);

spread series_spread(const series *values);

/* The mean of `with` minus the mean of `without`. The error needs two values in each. */
estimate series_difference(const series *with, const series *without);

/* The peak signal-to-noise ratio of 8-bit samples with this mean squared error. */
double psnr_db(double squared_error);

/* In milliseconds, over the frames that were not dropped. */
percentiles log_call_ms(const frame_log *log);
percentiles log_latency_ms(const frame_log *log);

#endif
