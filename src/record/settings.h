/* A gltap_record_config, checked and with its defaults filled in. */
#ifndef GLTAP_RECORD_SETTINGS_H
#define GLTAP_RECORD_SETTINGS_H

#include "record/address.h"
#include "record/container.h"
#include "record/mjpeg.h"

#include <gltap/record.h>

enum { MAX_SIDE = 32768, MAX_CHANNELS = 8 };

struct settings {
    gltap_record_config config; /* its pointers are the caller's, good until open returns */
    const struct container *container;
    struct mjpeg mjpeg;
    struct address stream; /* if the config has a stream_url */
};

gltap_status gltap_settings_read(const char *path, const gltap_record_config *config,
                                 struct settings *settings);

/* Whether frame n is at time n / rate, whatever time the frame itself carries. */
static inline bool has_fixed_step(const gltap_record_config *config) {
    return config->clock == GLTAP_CLOCK_OFFLINE && !config->use_pts;
}

/* Whether frames are stamped by gltap_now_ns. */
static inline bool has_real_time(const gltap_record_config *config) {
    return config->clock == GLTAP_CLOCK_LIVE && !config->use_pts;
}

/* Whether every frame of the file lasts one step. Y4M and raw files always have a constant rate. */
static inline bool has_constant_rate(const gltap_record_config *config) {
    return has_fixed_step(config) || config->constant_rate;
}

/* Whether a picture that comes too soon waits for its turn, in any container. */
static inline bool thins_frames(const gltap_record_config *config) {
    return !has_fixed_step(config) && (config->cap_rate || config->constant_rate);
}

static inline double frames_a_second(const gltap_record_config *config) {
    return (double)config->rate_numerator / config->rate_denominator;
}

#endif
