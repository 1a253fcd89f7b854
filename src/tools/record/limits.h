/* Says when --frames or --duration has been reached. Pauses do not count. The writer cuts the file
 * to the same limits, exactly; this decides when to stop taking frames. */
#ifndef GLTAP_TOOLS_RECORD_LIMITS_H
#define GLTAP_TOOLS_RECORD_LIMITS_H

#include "tools/record/request.h"

struct limits {
    int64_t most_frames, most_ns; /* 0 if there is no limit */
    int64_t frames;
    int64_t start_ns;         /* of the first frame, moved on by the pauses since; or 0 */
    int64_t paused_ns;        /* when the present pause began; or 0 */
    int64_t last_pause_ns[2]; /* when the one before began and ended */
};

/* `by_steps`: the live file has a frame for each step of the rate, whatever the program does. */
struct limits limits_of(const struct request *request, bool by_steps);

void limits_pause(struct limits *limits, bool paused, int64_t now_ns);
bool limits_is_in_pause(const struct limits *limits, int64_t moment_ns);

/* How long the recording is at this moment. */
int64_t limits_length_ns(const struct limits *limits, int64_t moment_ns);
bool limits_time_is_up(const struct limits *limits, int64_t moment_ns);

/* Notes a frame, and returns whether it is the last. */
bool limits_add_frame(struct limits *limits, int64_t moment_ns);

#endif
