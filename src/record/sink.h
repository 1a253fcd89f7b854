/* A sink writes one kind of container. The writer checks every argument, so a sink checks none. */
#ifndef GLTAP_RECORD_SINK_H
#define GLTAP_RECORD_SINK_H

#include "record/output.h"
#include "record/picture.h"
#include "record/settings.h"
#include "record/timeline.h"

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
    struct outputs *outputs; /* of packets: see ffmpeg/outputs.h. NULL in the other sinks */
    struct sound *sound;     /* see sound.h. NULL if there is none */
    struct timeline timeline;
    gltap_record_stats stats; /* the sink fills in the size, the names and the count of copies */
    void *state;
};

struct sink_type {
    size_t state_size; /* the writer allocates it, zeroed */
    /* Makes every check that does not need the size, and then opens the output. */
    gltap_status (*open)(struct sink *sink, const char *path);
    /* Called once, with the size in `stats`; it may make that smaller. The size is 0 by 0 if no
     * frame ever came. */
    gltap_status (*start)(struct sink *sink);
    /* These three are the timeline's screen. To hold the pixels after the call, a sink takes the
     * picture's loan and leaves a zeroed one. `write` is `keep` and then `show`, but it need not
     * keep a picture that the timeline's rules will never repeat. */
    gltap_status (*write)(struct sink *sink, struct picture *picture);
    gltap_status (*keep)(struct sink *sink, struct picture *picture);
    gltap_status (*show)(struct sink *sink, int64_t time_ns);
    /* Optional. Not called after a failure. */
    gltap_status (*finish)(struct sink *sink);
    /* Ends every loan. It is always called, even if `open` failed. */
    void (*close)(struct sink *sink);
};

extern const struct sink_type gltap_sink_bare, gltap_sink_stills, gltap_sink_ffmpeg;
/* It has no `open`. It replaces gltap_sink_ffmpeg before `start`, if the frames are JPEG. */
extern const struct sink_type gltap_sink_passthrough;

/* Any thread may call these three. The first two need that output to exist; the third takes NULL.
 */
gltap_status gltap_outputs_save_replay(struct outputs *outputs, const char *path);
gltap_status gltap_outputs_check_stream(struct outputs *outputs);
void gltap_outputs_count(struct outputs *outputs, gltap_record_stats *stats);
/* Leaves the last counts in the sink's stats. It takes NULL too. */
void gltap_outputs_close(struct outputs *outputs);

/* The size of a file that must state one although it has no frame. */
enum { NOMINAL_WIDTH = 1280, NOMINAL_HEIGHT = 720 };

/* Puts the names of the container, the encoder and the pixel format in `stats`. */
void gltap_sink_describe(struct sink *sink, const char *encoder, const char *pixel_format);
/* Sets the duration to `steps` of the rate after `time_ns`. */
void gltap_sink_reach(struct sink *sink, int64_t time_ns, uint64_t steps);

#endif
