#include "tools/bench/runner.h"

#include "tools/bench/machine.h"
#include "tools/common/memory.h"

#include <inttypes.h>
#include <math.h>

bool runner_is_measuring(const struct runner *runner) {
    return runner && runner->contender.row->state == ROW_MEASURED;
}

/* Ends the measuring of this row. Returns its `reason`, emptied, for the caller to fill in. */
static text *stop(struct runner *runner, row_state state) {
    struct row *row = runner->contender.row;
    row->state = state;
    row->reason.bytes[0] = '\0';
    return &row->reason;
}

static bool succeeded(struct runner *runner, gltap_status status) {
    if (status >= 0)
        return true;
    /* The first submit allocates the frames. A refusal up to then means that it cannot run here. */
    const bool refused = runner->contender.row->checked == 0 &&
                         (status == GLTAP_ERR_UNSUPPORTED || status == GLTAP_ERR_MEMORY ||
                          status == GLTAP_ERR_ARGUMENT);
    text_add(stop(runner, refused ? ROW_UNAVAILABLE : ROW_FAILED), "%s",
             runner->contender.error.bytes);
    return false;
}

static void release(struct runner *runner, const struct arrival *arrival) {
    if (runner->contender.calls->release)
        runner->contender.calls->release(&runner->contender, arrival);
}

/* Returns whether a frame came. */
static bool receive(struct runner *runner, int64_t timeout_ns) {
    struct arrival arrival;
    const gltap_status status =
        runner->contender.calls->receive(&runner->contender, timeout_ns, &arrival);
    const int64_t received_ns = gltap_now_ns();
    if (!succeeded(runner, status) || status != GLTAP_OK)
        return false;
    const pending_frame due = runner->pending[runner->oldest];
    runner->oldest = (runner->oldest + 1) % MAX_SLOTS;
    runner->in_flight--;
    if (arrival.number != due.number)
        text_add(stop(runner, ROW_FAILED), "frame %" PRIu32 " came when %" PRIu32 " was due",
                 arrival.number, due.number);
    if (due.entry) {
        due.entry->latency_ns = arrival.ready_ns - due.submit_ns;
        series_add(&runner->handovers_ms, (double)(received_ns - arrival.ready_ns) / 1e6);
    }
    runner->holding = due.kept;
    if (due.kept)
        runner->held = arrival;
    else
        release(runner, &arrival);
    return true;
}

static void await_frame(struct runner *runner) {
    if (!receive(runner, TIMEOUT_NS) && runner_is_measuring(runner))
        text_add(stop(runner, ROW_FAILED), "frame %" PRIu32 " did not arrive within %d s",
                 runner->pending[runner->oldest].number, (int)(TIMEOUT_NS / 1000000000));
}

void runner_collect(struct runner *runner, int64_t deadline_ns) {
    while (runner_is_measuring(runner) && runner->in_flight > 0) {
        const int64_t left_ns = deadline_ns > 0 ? deadline_ns - gltap_now_ns() : 0;
        if (!receive(runner, left_ns > 0 ? left_ns : 0))
            return;
    }
}

void runner_make_room(struct runner *runner) {
    if (runner_is_measuring(runner) && runner->in_flight == runner->contender.slot_count)
        await_frame(runner);
}

void runner_drain(struct runner *runner) {
    while (runner_is_measuring(runner) && runner->in_flight > 0)
        await_frame(runner);
}

void runner_submit(struct runner *runner, frame_log *log, bool timed, bool kept) {
    if (!runner_is_measuring(runner))
        return;
    struct contender *contender = &runner->contender;
    const int64_t submit_ns = gltap_now_ns();
    const gltap_status status = contender->calls->submit(contender);
    const int64_t call_ns = gltap_now_ns() - submit_ns;
    if (!succeeded(runner, status))
        return;
    frame_time *entry = log ? &log->frames[log->count] : NULL;
    if (entry)
        *entry = (frame_time){log->count++, submit_ns - runner->origin_ns, call_ns, -1,
                              status != GLTAP_OK};
    if (status != GLTAP_OK) {
        contender->row->dropped++;
        return;
    }
    const uint32_t number = contender->calls->load ? runner->loaded : contender->stage->number;
    runner->pending[(runner->oldest + runner->in_flight++) % MAX_SLOTS] =
        (pending_frame){number, submit_ns, timed ? entry : NULL, kept};
}

void runner_begin(struct runner *runner) {
    if (!runner_is_measuring(runner))
        return;
    runner->handovers_ms.count = 0;
    runner->contender.stage->scene = runner->contender.row->scene;
    if (runner->contender.calls->load) {
        stage_draw(runner->contender.stage, false);
        runner->loaded = runner->contender.stage->number;
        succeeded(runner, runner->contender.calls->load(&runner->contender));
    }
}

static void check_held(struct runner *runner, bool time_reading) {
    if (!runner->holding)
        return;
    struct row *row = runner->contender.row;
    const struct arrival *arrival = &runner->held;
    if (runner->contender.calls->fetch)
        runner->contender.calls->fetch(&runner->contender);
    else if (time_reading)
        series_add(&row->read_gigabytes_per_second,
                   memory_read_gigabytes_per_second(arrival->data, arrival->size));
    text fault = {""};
    if (runner_is_measuring(runner) && !checker_accepts(runner->checker, row, arrival, &fault))
        text_add(stop(runner, ROW_WRONG), "frame %" PRIu32 ": %s", arrival->number, fault.bytes);
    row->frame_bytes = (int64_t)arrival->size;
    row->checked++;
    release(runner, arrival);
    runner->holding = false;
}

void runner_end(struct runner *runner) {
    glFinish();
    if (runner)
        check_held(runner, false);
    /* Cleared even after a failure, or the next row would get the blame. */
    const GLenum error = glGetError();
    if (error != GL_NO_ERROR && runner_is_measuring(runner))
        text_add(stop(runner, ROW_FAILED), "OpenGL reported error 0x%x", error);
}

/* Goes twice round a full ring, so that each slot is used and then used again. It checks every
 * frame, mostly while later ones are still in flight. */
static void warm_up(struct runner *runner) {
    const int slot_count = runner->contender.slot_count;
    for (int left = 2 * slot_count; runner_is_measuring(runner) && left + runner->in_flight > 0;) {
        if (left > 0 && runner->in_flight < slot_count) {
            runner_begin(runner);
            stage_draw(runner->contender.stage, false);
            runner_submit(runner, NULL, false, true);
            left--;
        } else {
            await_frame(runner);
            check_held(runner, true);
        }
    }
}

static double slot_bytes(const struct stage *stage, const struct row *row) {
    if (row->scene == SCENE_PATTERN)
        return (double)stage_bytes(stage) * (double)samples_layout(row->format).sample_bytes;
    gltap_frame largest = {0};
    gltap_frame_layout(&(gltap_config){.format = row->format, .quality = row->quality},
                       stage->width, stage->height, NULL, &largest);
    return fmax((double)largest.size, (double)stage_bytes(stage));
}

/* Running out of memory would end the process, and lose every row. */
static gltap_status check_room(struct contender *contender) {
    const struct method *method = contender->row->method;
    /* Each slot of a ring may hold its frame twice. */
    const int copies = !method->reference || method->reads_into_pbo ? 2 * contender->slot_count : 1;
    const double bytes = slot_bytes(contender->stage, contender->row) * copies;
    if (memory_has_room(bytes))
        return GLTAP_OK;
    return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY,
                          "it may take %.0f MiB, which is more than is free; lower --size or "
                          "--slot-count, or name fewer methods",
                          bytes / 1048576);
}

void runner_open(struct runner *runner, struct row *row, struct stage *stage,
                 const struct checker *checker, int slot_count) {
    static const contender_calls *const calls[] = {
        [CONTENDER_GLTAP] = &contender_gltap,     [CONTENDER_READPIXELS] = &contender_readpixels,
        [CONTENDER_PLACEBO] = &contender_placebo, [CONTENDER_BLIT] = &contender_blit,
        [CONTENDER_MEMCPY] = &contender_memcpy,   [CONTENDER_NVJPEG] = &contender_nvjpeg,
        [CONTENDER_LIBJPEG] = &contender_libjpeg,
    };
    runner->contender = (struct contender){.calls = calls[row->method->contender],
                                           .stage = stage,
                                           .row = row,
                                           .slot_count = slot_count};
    runner->checker = checker;
    stage->scene = row->scene;
    stage_draw(stage, false);
    glFinish();
    const footprint before = machine_memory();
    if (!succeeded(runner, check_room(&runner->contender)))
        return;
    const int64_t start_ns = gltap_now_ns();
    succeeded(runner, runner->contender.calls->open(&runner->contender));
    runner_begin(runner);
    runner_submit(runner, NULL, false, true);
    runner_drain(runner);
    const int64_t end_ns = gltap_now_ns();
    runner_end(runner);
    warm_up(runner);
    runner_end(runner);
    if (runner_is_measuring(runner))
        row->start = machine_footprint(before, start_ns, end_ns);
    else if (row->state == ROW_UNAVAILABLE)
        runner_close(runner);
}

void runner_close(struct runner *runner) {
    if (runner->contender.state)
        runner->contender.calls->close(&runner->contender);
    runner->contender.state = NULL;
}
