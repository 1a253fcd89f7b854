#include "tools/bench/blocks.h"

#include "tools/bench/machine.h"
#include "tools/bench/statistics.h"

#include <math.h>

enum { PERIOD_NS = 1000000000 / 60 };

static bool goes_on(const runner *run) {
    return !run || runner_is_going(run);
}

/* Some systems charge CPU time by looking at who runs every 10 ms. Strict 60 Hz would show them
 * the same five moments of a frame for ever, so each frame is put off by up to a fifth of its
 * period, in a sequence that covers that span evenly. */
static int64_t delay_of(uint32_t number) {
    const double golden_ratio = 0.6180339887498949;
    return (int64_t)(fmod(number * golden_ratio, 1) * PERIOD_NS / 5);
}

double block_paced(stage *scene, runner *run, int frames) {
    row *result = run ? run->way.result : NULL;
    runner_begin(run);
    int64_t beat_ns = gltap_now_ns(), cpu_ns = 0;
    /* Frame -1 leads in, and is not counted. */
    for (int frame = -1; frame < frames && goes_on(run); frame++, beat_ns += PERIOD_NS) {
        if (frame >= 0) {
            const int64_t due_ns = beat_ns + delay_of(scene->number);
            runner_collect(run, due_ns);
            machine_sleep_until(due_ns);
        }
        if (frame == 0)
            cpu_ns = machine_cpu_ns();
        stage_draw(scene, false);
        glFinish();
        runner_submit(run, result && frame >= 0 ? &result->paced : NULL, true, frame == frames - 1);
        /* After a late frame, go on from now: a burst to catch up would overrun the ring. */
        const int64_t overrun_ns = gltap_now_ns() - (beat_ns + PERIOD_NS);
        beat_ns += overrun_ns > 0 ? overrun_ns : 0;
        if (result && frame >= 0 && overrun_ns > 0)
            result->late++;
    }
    runner_drain(run);
    const double cpu_ms = (double)(machine_cpu_ns() - cpu_ns) / 1e6 / frames;
    runner_end(run);
    if (result && run->handovers_ms.count > 0)
        series_add(&result->handover_ms, series_spread(&run->handovers_ms).median);
    return cpu_ms;
}

/* Like a swap chain, fences let the CPU run AHEAD frames before the GPU and no more. The clock is
 * read where the loop has waited for one, once the queue has settled and `frames` frames later, so
 * filling and draining the queue are left out. */
double block_busy(stage *scene, runner *run, int frames) {
    enum { AHEAD = 2, LEAD_IN = AHEAD + 2 };
    frame_log *log = run ? &run->way.result->busy : NULL;
    GLsync fences[AHEAD] = {0};
    int64_t start_ns = 0, end_ns = 0;
    runner_begin(run);
    for (int frame = -LEAD_IN; frame <= frames && goes_on(run); frame++) {
        GLsync *fence = &fences[(frame + LEAD_IN) % AHEAD];
        if (*fence)
            glClientWaitSync(*fence, 0, PATIENCE_NS);
        end_ns = gltap_now_ns();
        if (frame == 0)
            start_ns = end_ns;
        if (frame == frames)
            break;
        glDeleteSync(*fence);
        stage_draw(scene, true);
        runner_collect(run, 0);
        runner_make_room(run);
        runner_submit(run, frame >= 0 ? log : NULL, false, frame == frames - 1);
        *fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
    }
    runner_drain(run);
    runner_end(run);
    for (int i = 0; i < AHEAD; i++)
        glDeleteSync(fences[i]);
    return (double)(end_ns - start_ns) / 1e6 / frames;
}

static int64_t bytes_moved(runner *run, int64_t frames) {
    contender *way = &run->way;
    return way->calls->transferred ? way->calls->transferred(way)
                                   : frames * way->result->frame_bytes;
}

void block_unpaced(stage *scene, runner *run, int64_t duration_ns) {
    enum { FEWEST_FRAMES = 4 };
    row *result = run->way.result;
    runner_begin(run);
    glFinish();
    const int64_t bytes_before = bytes_moved(run, 0), dropped_before = result->dropped;
    const int64_t start_ns = gltap_now_ns();
    int64_t frames = 0;
    for (bool last = false; !last && runner_is_going(run);) {
        last = ++frames >= FEWEST_FRAMES && gltap_now_ns() - start_ns >= duration_ns;
        if (!run->way.calls->load)
            stage_draw(scene, false);
        runner_make_room(run);
        runner_submit(run, NULL, false, last);
    }
    runner_drain(run);
    const double seconds = (double)(gltap_now_ns() - start_ns) / 1e9;
    runner_end(run);
    frames -= result->dropped - dropped_before;
    series_add(&result->frames_per_second, (double)frames / seconds);
    result->unpaced_frames += frames;
    result->unpaced_bytes += bytes_moved(run, frames) - bytes_before;
}
