/* Moves frames through one contender, and keeps account of every one. After a failure the row says
 * what happened, and every call does nothing. */
#ifndef GLTAP_BENCH_RUNNER_H
#define GLTAP_BENCH_RUNNER_H

#include "tools/bench/checker.h"

typedef struct pending_frame {
    uint32_t number;
    int64_t submit_ns;
    frame_time *entry; /* to get its latency, or NULL */
    bool kept;
} pending_frame;

struct runner {
    struct contender contender;
    const struct checker *checker;
    int64_t origin_ns;
    pending_frame pending[MAX_SLOTS];
    int oldest, in_flight;
    uint32_t loaded; /* the frame that `load` last took */
    bool holding;
    struct arrival held;
    series handovers_ms; /* of this block's first timed frames */
};

/* Opens the contender, warms every slot up, checks those frames, and measures what all that took.
 * Close it whatever happens. */
void runner_open(struct runner *runner, struct row *row, struct stage *stage,
                 const struct checker *checker, int slot_count);
void runner_close(struct runner *runner);

/* Whether the row is still being measured. A NULL runner stands for the scene without capture, and
 * gives false. */
bool runner_is_measuring(const struct runner *runner);

/* For a block of frames, call runner_begin, runner_submit for each frame, runner_drain and
 * runner_end. Keep the last frame. Time only the submits and the drain. */
void runner_begin(struct runner *runner);

/* Submits the stage's last frame. With a `log`, adds the frame to it; its latency too if `timed`.
 * A `kept` frame is held when it arrives, for runner_end to check. */
void runner_submit(struct runner *runner, frame_log *log, bool timed, bool kept);

/* Takes the frames that arrive before `deadline_ns`; returns early if none is left in flight. */
void runner_collect(struct runner *runner, int64_t deadline_ns);

/* Waits until a slot is free, so that the next submit cannot be dropped. */
void runner_make_room(struct runner *runner);

/* Waits for every frame. */
void runner_drain(struct runner *runner);

void runner_end(struct runner *runner);

#endif
