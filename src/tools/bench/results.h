/* What a run measured, and the figures worked out from it. Nothing here needs GL, so the reports
 * can be made from any results. A figure that was not measured is NAN. */
#ifndef GLTAP_BENCH_RESULTS_H
#define GLTAP_BENCH_RESULTS_H

#include "tools/bench/settings.h"
#include "tools/bench/statistics.h"
#include "tools/text.h"

enum { FEWEST_ROUNDS = 3, MAX_ROWS = 2 * MAX_METHODS * SAMPLES_MAX_FORMATS };

typedef struct footprint {
    double create_ms, host_mib, device_mib;
} footprint;

typedef enum row_state { ROW_MEASURED, ROW_UNAVAILABLE, ROW_FAILED, ROW_WRONG } row_state;

/* A JPEG row beside a reference's row of the same format and scene. */
typedef struct comparison {
    double speed_ratio, bytes_ratio, psnr_difference_db;
} comparison;

/* All doubles, counts too, so that one table of offsets can print any of them. */
typedef struct figures {
    spread added_ms, frames_per_second;
    percentiles call_ms, latency_ms, busy_call_ms;
    estimate cpu_ms;
    double handover_ms, dropped, late;
    double transferred_bytes, gigabytes_per_second, percent_of_limit;
    double read_gigabytes_per_second, checked;
    footprint start;
    double file_bytes, psnr_db; /* of JPEG, over all the scene's pictures */
    comparison against_nvjpeg, against_libjpeg;
} figures;

struct row {
    char name[48];
    const struct method *method, *method_used; /* they differ only for auto */
    gltap_format format;
    bench_scene scene;
    int quality; /* 0 unless it is JPEG */
    bool delta;
    bool asked_for; /* the link's limit is measured even if it was not */
    row_state state;
    text reason; /* why it has no figures, or else why gltap chose its method */

    frame_log paced, busy;
    series added_ms, frames_per_second, cpu_ms, handover_ms, read_gigabytes_per_second;
    int64_t unpaced_frames, unpaced_bytes;
    int64_t frame_bytes, dropped, late, checked;
    footprint start;
    struct {
        double bytes, squared_error;
    } files[MAX_PICTURES]; /* the JPEG of each picture that was checked last */

    figures figures;
    bool blocks;   /* a read that should have been asynchronous held the render thread */
    bool unsteady; /* its rounds disagree too much for its added frame time to be trusted */
};

enum { MAX_WARNINGS = 9 };

struct results {
    struct settings settings;
    text renderer, vendor, version;
    bool software, interrupted;
    bool nvidia_unused;  /* the machine has an NVIDIA card, and GL runs on something else */
    bool jpeg_unchecked; /* this build cannot decode JPEG */
    int picture_count;   /* in each of JPEG's scenes */
    int changed_rows, rounds, rounds_planned;
    double seconds, cpu_clock_step_ms;
    footprint cuda_start;
    series scene_ms, scene_cpu_ms; /* with no capture: the busy scene, and the one at 60 Hz */
    int row_count;
    struct row rows[MAX_ROWS];

    int warning_count;
    text warnings[MAX_WARNINGS], advice;
    const struct row *recommended; /* NULL if none of gltap's methods was measured */
};

/* Makes an empty row for all that `settings` asks for. NULL if memory runs out. */
struct results *results_create(const struct settings *settings);
void results_destroy(struct results *results);

/* Works out the `figures` of every row. */
void results_compute_figures(struct results *results);

/* The row of the reference with this name, or NULL if that was not measured. */
const struct row *results_reference(const struct results *results, const char *name);

/* The row whose rate is the link's limit, or NULL if that was not measured. */
const struct row *results_link_limit(const struct results *results);

/* Whether something that was asked for was measured, and nothing failed. */
bool results_are_sound(const struct results *results);

const char *row_state_name(row_state state);
const char *scene_name(bench_scene scene);

/* The busy scene runs this many frames for each one at 60 Hz. */
enum { BUSY_FACTOR = 2 };

#endif
