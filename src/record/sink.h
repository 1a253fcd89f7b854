/* A family of files. The writer checks every argument, so these check none. */
#ifndef GLTAP_RECORD_SINK_H
#define GLTAP_RECORD_SINK_H

#include "record/output.h"
#include "record/picture.h"
#include "record/settings.h"

/* The frames that a sink takes. */
struct wants {
    gltap_format format;
    gltap_matrix matrix;
    bool full_range;
    int row_align;
    int frames_held;
};

struct sink {
    struct settings settings;
    struct wants wants;
    struct output output;
    gltap_record_stats stats; /* a sink keeps all but `bytes` */
    void *state;
};

struct sink_type {
    size_t state_size; /* the writer allocates it, zeroed */
    /* Refuses all that can be refused before the size is known, and then opens the output. */
    gltap_status (*open)(struct sink *sink, const char *path);
    /* Once, with the size in `stats`, which it may make smaller. 0 by 0: no frame ever came. */
    gltap_status (*start)(struct sink *sink);
    /* To keep the pixels, it takes the picture's loan and leaves a zeroed one. */
    gltap_status (*write)(struct sink *sink, struct picture *picture);
    /* Optional. Not called after a failure. */
    gltap_status (*finish)(struct sink *sink);
    /* Ends every loan. Called whatever came before. */
    void (*close)(struct sink *sink);
};

extern const struct sink_type gltap_sink_bare, gltap_sink_stills, gltap_sink_ffmpeg;

/* For a file that must have a size although no frame gave it one. */
enum { NOMINAL_WIDTH = 1280, NOMINAL_HEIGHT = 720 };

/* For `stats`. */
void gltap_sink_describe(struct sink *sink, const char *encoder, const char *pixel_format);
/* Sets the duration to `steps` of the rate after `time_ns`. */
void gltap_sink_reach(struct sink *sink, int64_t time_ns, uint64_t steps);

#endif
