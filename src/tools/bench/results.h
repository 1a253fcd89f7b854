/* What a run measured, and the figures worked out from it. Nothing here needs GL, so the reports
 * can be made from any results. A figure that was not measured is NAN. */
#ifndef GLTAP_BENCH_RESULTS_H
#define GLTAP_BENCH_RESULTS_H

#include "tools/bench/settings.h"
#include "tools/frame_csv.h"
#include "tools/text.h"

enum { FEWEST_ROUNDS = 3, MAX_ROUNDS = 10, MAX_ROWS = 2 * METHOD_COUNT * COLOUR_FORMAT_COUNT };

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

typedef struct footprint {
    double create_ms, host_mib, device_mib;
} footprint;

typedef enum row_state { ROW_MEASURED, ROW_UNAVAILABLE, ROW_FAILED, ROW_WRONG } row_state;

/* All doubles, counts too, so that one table of offsets can print any of them. */
typedef struct figures {
    spread added_ms, frames_per_second;
    percentiles call_ms, latency_ms, busy_call_ms;
    estimate cpu_ms;
    double handover_ms, dropped, late;
    double transferred_bytes, gigabytes_per_second, percent_of_limit;
    double read_gigabytes_per_second, checked;
    footprint start;
} figures;

typedef struct row {
    char name[48];
    int method, method_used; /* they differ only for auto */
    gltap_format format;
    bool delta;
    row_state state;
    text reason; /* why it has no figures, or else why gltap chose its method */

    frame_log paced, busy;
    series added_ms, frames_per_second, cpu_ms, handover_ms, read_gigabytes_per_second;
    int64_t unpaced_frames, unpaced_bytes;
    int64_t frame_bytes, dropped, late, checked;
    footprint start;

    figures figures;
    bool blocks; /* a read that should have been asynchronous held the render thread */
} row;

enum { MAX_WARNINGS = 6 };

typedef struct results {
    settings asked;
    text renderer, vendor, version;
    bool software, interrupted;
    int changed_rows, rounds, rounds_planned;
    double seconds, cpu_clock_step_ms;
    footprint cuda_start;
    series scene_ms, scene_cpu_ms; /* with no capture: the busy scene, and the one at 60 Hz */
    int row_count;
    row rows[MAX_ROWS];

    int warning_count;
    text warnings[MAX_WARNINGS], advice;
    const row *recommended; /* NULL if none of gltap's methods was measured */
} results;

/* Makes an empty row for all that `asked` asks for. NULL if memory runs out. */
results *results_create(const settings *asked);
void results_destroy(results *all);

/* Works out the figures, the warnings and the advice. */
void results_conclude(results *all);

/* The measured row of this kind, or NULL. */
const row *results_find(const results *all, int method, gltap_format format, bool delta);

/* Whether something that was asked for was measured, and nothing failed. */
bool results_are_sound(const results *all);

const char *row_state_name(row_state state);

/* The busy scene runs this many frames for each one at 60 Hz. */
enum { BUSY_FACTOR = 2 };

#endif
