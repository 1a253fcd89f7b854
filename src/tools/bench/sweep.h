/* gltap bench --at-once: what a frame costs when it is needed at once, at several sizes, and what
 * a tap costs to start. A figure that was not measured is NAN. */
#ifndef GLTAP_BENCH_SWEEP_H
#define GLTAP_BENCH_SWEEP_H

#include "tools/bench/way.h"

enum { SWEEP_MAX_SIZES = 6, SWEEP_SMALL_WIDTH = 96, SWEEP_SMALL_HEIGHT = 64 };

struct sweep_size {
    int width, height;
};

struct sweep_row {
    struct way way;
    double median_ms[SWEEP_MAX_SIZES];
    series frames_per_second; /* unpaced, at the small size; only for a way that submits */
};

/* At the last size, on AUTO. */
struct sweep_start {
    struct way way;
    double first_ms; /* create and one submit, for the first tap of the process */
    series later_ms; /* the same, for taps that find their shaders cached */
    double prepare_ms, submit_median_ms, submit_worst_ms;
};

struct sweep {
    text renderer, vendor, version;
    bool software;
    int slot_count, size_count;
    double seconds;
    struct sweep_size sizes[SWEEP_MAX_SIZES];
    struct sweep_row rows[WAY_COUNT]; /* the first is bare glReadPixels */
    struct sweep_start start;
};

/* False, after saying why, if there can be no run. */
bool sweep_measure(struct sweep *sweep, const struct settings *settings);

/* The row's time at that one of the sizes, divided by bare glReadPixels'. */
double sweep_ratio(const struct sweep *sweep, const struct sweep_row *row, int size);

/* Whether gltap was measured, and nothing failed. */
bool sweep_is_sound(const struct sweep *sweep);

#endif
