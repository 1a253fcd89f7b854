/* One recording stream from the sound server, which goes into the mix at the time it sounded. */
#ifndef GLTAP_TOOLS_RECORD_PULSE_INPUT_H
#define GLTAP_TOOLS_RECORD_PULSE_INPUT_H

#include "tools/record/mixer.h"

#include <pulse/pulseaudio.h>

enum { PULSE_MEASUREMENTS = 5 };

struct pulse_input {
    pa_stream *stream;  /* NULL if the input is closed */
    uint32_t index;     /* the server's, of the source or the playing stream */
    int64_t frames;     /* read so far */
    int64_t reached_ns; /* its sound up to this time is in the mix */

    struct mixer *mixer;
    struct voice voice;
    bool measuring;
    /* When frame 0 sounded, by each of the last few measurements. */
    int64_t starts_ns[PULSE_MEASUREMENTS];
    int oldest;
};

/* Records the source of that name and index. With no name, `index` is a stream that some program
 * plays. With no mixer, the sound is thrown away. On failure the context has the error. */
bool pulse_input_open(struct pulse_input *input, pa_context *context, struct mixer *mixer,
                      const char *source, uint32_t index);

/* The server ends an input when what it records is removed, or moves to another device. */
bool pulse_input_has_ended(const struct pulse_input *input);

/* Does nothing if it is closed. */
void pulse_input_close(struct pulse_input *input);

#endif
