/* What the command line asks of the bench. */
#ifndef GLTAP_BENCH_SETTINGS_H
#define GLTAP_BENCH_SETTINGS_H

#include "tools/bench/methods.h"
#include "tools/scene/samples.h"

enum { MAX_SLOTS = 64, MAX_PICTURES = 7 };

/* What a row captures. JPEG's cost depends on the picture, so it has scenes of its own. */
typedef enum bench_scene {
    SCENE_PATTERN,
    SCENE_DEMO,
    SCENE_GRAIN, /* the demo's, with noise */
    SCENE_COUNT
} bench_scene;

typedef enum report_kind {
    REPORT_JSON,
    REPORT_CSV,
    REPORT_HTML,
    REPORT_SVG,
    REPORT_COUNT
} report_kind;

struct settings {
    int width, height;         /* 0 until the renderer is known, unless they were given */
    bool methods[MAX_METHODS]; /* in the order of method_at */
    gltap_format formats[SAMPLES_MAX_FORMATS];
    int format_count;
    int quality; /* 0 if none of the formats is JPEG */
    bool window;
    bool at_once; /* the sweep of sizes, in place of the usual rows */
    int frames, slot_count;
    bool frames_given;
    double load_ms, changed_percent;
    bool delta;
    void *device; /* an EGLDeviceEXT, or NULL for the first GPU */
    const char *paths[REPORT_COUNT];
};

/* Exits after --help, or after saying what is wrong. */
struct settings settings_parse(int argc, char **argv);

#endif
