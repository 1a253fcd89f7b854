/* A gltap_record_config, checked and with its defaults filled in. */
#ifndef GLTAP_RECORD_SETTINGS_H
#define GLTAP_RECORD_SETTINGS_H

#include "record/container.h"
#include "record/mjpeg.h"

#include <gltap/record.h>

enum { MAX_SIDE = 32768 };

struct settings {
    gltap_record_config config; /* its pointers are the caller's, good until open returns */
    const struct container *container;
    struct mjpeg mjpeg;
};

gltap_status gltap_settings_read(const char *path, const gltap_record_config *config,
                                 struct settings *settings);

/* Whether frame n is at time n / rate, whatever time the frame itself carries. */
static inline bool has_fixed_step(const gltap_record_config *config) {
    return config->clock == GLTAP_CLOCK_OFFLINE && !config->use_pts;
}

static inline double frames_a_second(const gltap_record_config *config) {
    return (double)config->rate_numerator / config->rate_denominator;
}

#endif
