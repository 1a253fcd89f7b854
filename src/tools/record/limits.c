#include "tools/record/limits.h"

#include <math.h>

static int64_t tighter(int64_t one, int64_t other) {
    return !one || (other && other < one) ? other : one;
}

struct limits limits_of(const struct request *request, bool by_steps) {
    const gltap_record_config *video = &request->video;
    const double step_ns = 1e9 * video->rate_denominator / video->rate_numerator;
    struct limits limits = {.most_frames = request->frames, .most_ns = request->duration_ns};
    if (by_steps) {
        const int64_t frames_ns = llround(fmin((double)request->frames * step_ns, 1e18));
        return (struct limits){.most_ns = tighter(limits.most_ns, frames_ns)};
    }
    if (video->clock == GLTAP_CLOCK_OFFLINE && limits.most_ns) {
        const int64_t steps = llround(fmax((double)limits.most_ns / step_ns, 1));
        return (struct limits){.most_frames = tighter(limits.most_frames, steps)};
    }
    return limits;
}

void limits_pause(struct limits *limits, bool paused, int64_t now_ns) {
    if (paused == (limits->paused_ns != 0))
        return;
    if (!paused && limits->start_ns)
        limits->start_ns = now_ns - limits_length_ns(limits, now_ns);
    if (!paused) {
        limits->last_pause_ns[0] = limits->paused_ns;
        limits->last_pause_ns[1] = now_ns;
    }
    limits->paused_ns = paused ? now_ns : 0;
}

bool limits_is_in_pause(const struct limits *limits, int64_t moment_ns) {
    return (limits->paused_ns && moment_ns >= limits->paused_ns) ||
           (moment_ns >= limits->last_pause_ns[0] && moment_ns < limits->last_pause_ns[1]);
}

int64_t limits_length_ns(const struct limits *limits, int64_t moment_ns) {
    if (limits->paused_ns && moment_ns > limits->paused_ns)
        moment_ns = limits->paused_ns;
    return limits->start_ns && moment_ns > limits->start_ns ? moment_ns - limits->start_ns : 0;
}

bool limits_time_is_up(const struct limits *limits, int64_t moment_ns) {
    return limits->most_ns && limits_length_ns(limits, moment_ns) >= limits->most_ns;
}

bool limits_add_frame(struct limits *limits, int64_t moment_ns) {
    if (!limits->start_ns)
        limits->start_ns = moment_ns;
    return ++limits->frames == limits->most_frames;
}
