/* The command line of `gltap record`. */
#ifndef GLTAP_TOOLS_RECORD_REQUEST_H
#define GLTAP_TOOLS_RECORD_REQUEST_H

#include "tools/common/options.h"

#include <gltap/record.h>

enum { MOST_ENCODER_OPTIONS = 64 };

struct request {
    const char *video_path, *csv_path; /* either may be NULL */
    const char *audio;                 /* "program", "desktop" or a source; NULL for no sound */
    gltap_record_config video;
    const char *encoder_options[MOST_ENCODER_OPTIONS + 1];
    gltap_method method;
    gltap_format format; /* with no video */
    frame_rate rate;     /* 0 if there is no cap */
    int64_t frames;      /* 0 if there is no limit */
    int64_t duration_ns; /* likewise */
    const char *title;   /* what the window's title must hold; may be NULL */
    bool any_window, paused, keep_running;
    char **command;
};

/* Whether frames go to a file, a stream or a replay, and are not only measured. */
static inline bool request_has_output(const struct request *request) {
    return request->video_path || request->video.stream_url || request->video.replay_ns;
}

/* Exits on --help and on a bad command line. */
void request_parse(struct request *request, int argc, char **argv);

#endif
