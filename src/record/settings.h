/* A gltap_record_config, checked and with its defaults filled in. */
#ifndef GLTAP_RECORD_SETTINGS_H
#define GLTAP_RECORD_SETTINGS_H

#include <gltap/record.h>

enum { MAX_SIDE = 32768 };

enum family { FAMILY_FFMPEG, FAMILY_Y4M, FAMILY_RAW, FAMILY_PNG };

struct container {
    const char *name;
    enum family family;
    gltap_format format; /* of FAMILY_RAW */
};

struct settings {
    gltap_record_config config; /* its pointers are the caller's, good until open returns */
    const struct container *container;
};

gltap_status gltap_settings_read(const char *path, const gltap_record_config *config,
                                 struct settings *settings);

/* The path's last dot, if that is in the file's own name; else the path's end. */
const char *gltap_path_extension(const char *path);

/* Cuts the text to fit. Unlike tolower, it ignores the locale. */
void gltap_lower_case(char *to, size_t size, const char *text);

/* Whether frame n is at n / rate, whatever it says itself. */
static inline bool has_fixed_step(const gltap_record_config *config) {
    return config->clock == GLTAP_CLOCK_OFFLINE && !config->use_pts;
}

static inline double frames_a_second(const gltap_record_config *config) {
    return (double)config->rate_numerator / config->rate_denominator;
}

static inline bool format_is_yuv(gltap_format format) {
    return format >= GLTAP_FORMAT_NV12 && format <= GLTAP_FORMAT_P010;
}

#endif
