/* The three ways that frames are paced. Each call times one block of frames, and adds what it
 * finds to the runner's row. With no runner it times the scene alone. */
#ifndef GLTAP_BENCH_BLOCKS_H
#define GLTAP_BENCH_BLOCKS_H

#include "tools/bench/runner.h"

/* At 60 Hz, with each frame fully drawn before its submit. Returns the process's CPU time a frame,
 * in milliseconds. */
double block_paced(struct stage *stage, struct runner *runner, int frames);

/* With the GPU kept busy. Returns the time from one frame to the next, in milliseconds. */
double block_busy(struct stage *stage, struct runner *runner, int frames);

/* As fast as frames come, for about `duration_ns`. */
void block_unpaced(struct stage *stage, struct runner *runner, int64_t duration_ns);

#endif
