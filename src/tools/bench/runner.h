/* Moves frames through one contender, and keeps account of every one. After a failure the row says
 * what happened, and every call does nothing. */
#ifndef GLTAP_BENCH_RUNNER_H
#define GLTAP_BENCH_RUNNER_H

#include "tools/bench/checker.h"

typedef struct flight {
    uint32_t number;
    int64_t submit_ns;
    frame_time *entry; /* to get its latency, or NULL */
    bool kept;
} flight;

typedef struct runner {
    contender way;
    const checker *check;
    int64_t origin_ns;
    flight flights[MAX_SLOTS];
    int oldest, in_flight;
    uint32_t loaded; /* the frame that `load` last took */
    bool holding;
    arrival held;
    series handovers_ms; /* of this block's first timed frames */
} runner;

/* Opens the contender, warms every slot up, checks those frames, and measures what all that took.
 * Close it whatever happens. */
void runner_open(runner *run, row *result, stage *scene, const checker *check, int slot_count);
void runner_close(runner *run);

/* False for NULL, which stands for the scene alone. */
bool runner_is_going(const runner *run);

/* A block of frames is: begin; submits, of which the last is `kept`; drain; end. Only the submits
 * and the drain are meant to be timed. */
void runner_begin(runner *run);

/* Submits the stage's last frame. With a `log`, adds the frame to it; its latency too if `timed`.
 * A `kept` frame is held when it arrives, for runner_end to check. */
void runner_submit(runner *run, frame_log *log, bool timed, bool kept);

/* Takes the frames that arrive before `deadline_ns`; returns early if none is left in flight. */
void runner_collect(runner *run, int64_t deadline_ns);

/* Waits until a slot is free, so that the next submit cannot be dropped. */
void runner_make_room(runner *run);

/* Waits for every frame. */
void runner_drain(runner *run);

void runner_end(runner *run);

#endif
