/* What the command line asks of the bench. */
#ifndef GLTAP_BENCH_SETTINGS_H
#define GLTAP_BENCH_SETTINGS_H

#include <gltap/gltap.h>

/* A bench method is a gltap_method or one of these references. */
enum {
    METHOD_BARE_READPIXELS = GLTAP_METHOD_CUDA_SHARED + 1,
    METHOD_LIBPLACEBO,
    METHOD_BARE_BLIT,
    METHOD_MEMCPY_PAGEABLE,
    METHOD_MEMCPY_PINNED,
    METHOD_COUNT,
};

enum { COLOUR_FORMAT_COUNT = GLTAP_FORMAT_RGBA32F + 1, MAX_SLOTS = 64 };

typedef enum report_kind {
    REPORT_JSON,
    REPORT_CSV,
    REPORT_HTML,
    REPORT_SVG,
    REPORT_COUNT
} report_kind;

typedef struct settings {
    int width, height; /* 0 until the renderer is known, unless they were given */
    bool methods[METHOD_COUNT];
    gltap_format formats[COLOUR_FORMAT_COUNT];
    int format_count;
    bool window;
    int frames, slot_count;
    bool frames_given;
    double load_ms, changed_percent;
    bool delta;
    void *device; /* an EGLDeviceEXT, or NULL for the first GPU */
    const char *paths[REPORT_COUNT];
} settings;

/* Exits after --help, or after saying what is wrong. */
settings settings_parse(int argc, char **argv);

/* "unknown" past the last. */
const char *method_name(int method);

static inline bool method_is_gltap(int method) {
    return method < METHOD_BARE_READPIXELS;
}

#endif
