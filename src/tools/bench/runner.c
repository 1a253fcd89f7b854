#include "tools/bench/runner.h"

#include "tools/bench/machine.h"
#include "tools/bench/statistics.h"
#include "tools/common/memory.h"

#include "tools/scene/samples.h"

#include <inttypes.h>

bool runner_is_going(const runner *run) {
    return run && run->way.result->state == ROW_MEASURED;
}

/* Returns where to say why. */
static text *stop(runner *run, row_state state) {
    row *result = run->way.result;
    result->state = state;
    result->reason.bytes[0] = '\0';
    return &result->reason;
}

static bool succeeded(runner *run, gltap_status status) {
    if (status >= 0)
        return true;
    /* Frame memory comes with the first submit, so a refusal there is no fault either. */
    const bool refused = run->way.result->checked == 0 &&
                         (status == GLTAP_ERR_UNSUPPORTED || status == GLTAP_ERR_MEMORY ||
                          status == GLTAP_ERR_ARGUMENT);
    text_add(stop(run, refused ? ROW_UNAVAILABLE : ROW_FAILED), "%s", run->way.error.bytes);
    return false;
}

static void release(runner *run, const arrival *got) {
    if (run->way.calls->release)
        run->way.calls->release(&run->way, got);
}

/* Returns whether a frame came. */
static bool receive(runner *run, int64_t timeout_ns) {
    arrival got;
    const gltap_status status = run->way.calls->receive(&run->way, timeout_ns, &got);
    const int64_t received_ns = gltap_now_ns();
    if (!succeeded(run, status) || status != GLTAP_OK)
        return false;
    const flight due = run->flights[run->oldest];
    run->oldest = (run->oldest + 1) % MAX_SLOTS;
    run->in_flight--;
    if (got.number != due.number)
        text_add(stop(run, ROW_FAILED), "frame %" PRIu32 " came when %" PRIu32 " was due",
                 got.number, due.number);
    if (due.entry) {
        due.entry->latency_ns = got.ready_ns - due.submit_ns;
        series_add(&run->handovers_ms, (double)(received_ns - got.ready_ns) / 1e6);
    }
    run->holding = due.kept;
    if (due.kept)
        run->held = got;
    else
        release(run, &got);
    return true;
}

static void await_frame(runner *run) {
    if (!receive(run, PATIENCE_NS) && runner_is_going(run))
        text_add(stop(run, ROW_FAILED), "frame %" PRIu32 " did not arrive within %d s",
                 run->flights[run->oldest].number, (int)(PATIENCE_NS / 1000000000));
}

void runner_collect(runner *run, int64_t deadline_ns) {
    while (runner_is_going(run) && run->in_flight > 0) {
        const int64_t left_ns = deadline_ns > 0 ? deadline_ns - gltap_now_ns() : 0;
        if (!receive(run, left_ns > 0 ? left_ns : 0))
            return;
    }
}

void runner_make_room(runner *run) {
    if (runner_is_going(run) && run->in_flight == run->way.slot_count)
        await_frame(run);
}

void runner_drain(runner *run) {
    while (runner_is_going(run) && run->in_flight > 0)
        await_frame(run);
}

void runner_submit(runner *run, frame_log *log, bool timed, bool kept) {
    if (!runner_is_going(run))
        return;
    contender *way = &run->way;
    const int64_t submit_ns = gltap_now_ns();
    const gltap_status status = way->calls->submit(way);
    const int64_t call_ns = gltap_now_ns() - submit_ns;
    if (!succeeded(run, status))
        return;
    frame_time *entry = log ? &log->frames[log->count] : NULL;
    if (entry)
        *entry =
            (frame_time){log->count++, submit_ns - run->origin_ns, call_ns, -1, status != GLTAP_OK};
    if (status != GLTAP_OK) {
        way->result->dropped++;
        return;
    }
    const uint32_t number = way->calls->load ? run->loaded : way->scene->number;
    run->flights[(run->oldest + run->in_flight++) % MAX_SLOTS] =
        (flight){number, submit_ns, timed ? entry : NULL, kept};
}

void runner_begin(runner *run) {
    if (!runner_is_going(run))
        return;
    run->handovers_ms.count = 0;
    if (run->way.calls->load) {
        stage_draw(run->way.scene, false);
        run->loaded = run->way.scene->number;
        succeeded(run, run->way.calls->load(&run->way));
    }
}

static void check_held(runner *run, bool time_reading) {
    if (!run->holding)
        return;
    row *result = run->way.result;
    const arrival *got = &run->held;
    if (run->way.calls->fetch)
        run->way.calls->fetch(&run->way);
    else if (time_reading)
        series_add(&result->read_gigabytes_per_second,
                   memory_read_gigabytes_per_second(got->data, got->size));
    text fault = {""};
    if (runner_is_going(run) && !checker_accepts(run->check, result->format, got, &fault))
        text_add(stop(run, ROW_WRONG), "frame %" PRIu32 ": %s", got->number, fault.bytes);
    result->frame_bytes = (int64_t)got->size;
    result->checked++;
    release(run, got);
    run->holding = false;
}

void runner_end(runner *run) {
    glFinish();
    if (run)
        check_held(run, false);
    /* Cleared even after a failure, or the next row would get the blame. */
    const GLenum error = glGetError();
    if (error != GL_NO_ERROR && runner_is_going(run))
        text_add(stop(run, ROW_FAILED), "OpenGL reported error 0x%x", error);
}

/* Twice round a full ring, so that each slot is used and then used again. Every frame is checked,
 * most of them with later ones on the way. */
static void warm_up(runner *run) {
    const int slot_count = run->way.slot_count;
    for (int left = 2 * slot_count; runner_is_going(run) && left + run->in_flight > 0;) {
        if (left > 0 && run->in_flight < slot_count) {
            runner_begin(run);
            stage_draw(run->way.scene, false);
            runner_submit(run, NULL, false, true);
            left--;
        } else {
            await_frame(run);
            check_held(run, true);
        }
    }
}

static const contender_calls *calls_for(int method) {
    if (method_is_gltap(method))
        return &contender_gltap;
    if (method == METHOD_BARE_READPIXELS)
        return &contender_readpixels;
    if (method == METHOD_BARE_BLIT)
        return &contender_blit;
    return method == METHOD_LIBPLACEBO ? &contender_placebo : &contender_memcpy;
}

/* Running out of memory would end the process, and lose every row. A slot may hold its frame
 * twice. */
static gltap_status check_room(contender *way) {
    const size_t sample_bytes = samples_layout(way->result->format)->sample_bytes;
    const int method = way->result->method;
    const int copies =
        method_is_gltap(method) || method == METHOD_LIBPLACEBO ? 2 * way->slot_count : 1;
    const double bytes = (double)stage_bytes(way->scene) * (double)sample_bytes * copies;
    if (memory_has_room(bytes))
        return GLTAP_OK;
    return CONTENDER_FAIL(way, GLTAP_ERR_MEMORY,
                          "it may take %.0f MiB, which is more than is free; lower --size or "
                          "--slot-count, or name fewer methods",
                          bytes / 1048576);
}

void runner_open(runner *run, row *result, stage *scene, const checker *check, int slot_count) {
    run->way = (contender){.calls = calls_for(result->method),
                           .scene = scene,
                           .result = result,
                           .slot_count = slot_count};
    run->check = check;
    stage_draw(scene, false);
    glFinish();
    const footprint before = machine_memory();
    if (!succeeded(run, check_room(&run->way)))
        return;
    const int64_t start_ns = gltap_now_ns();
    succeeded(run, run->way.calls->open(&run->way));
    runner_begin(run);
    runner_submit(run, NULL, false, true);
    runner_drain(run);
    const int64_t end_ns = gltap_now_ns();
    runner_end(run);
    warm_up(run);
    runner_end(run);
    if (runner_is_going(run))
        result->start = machine_footprint(before, start_ns, end_ns);
    else if (result->state == ROW_UNAVAILABLE)
        runner_close(run);
}

void runner_close(runner *run) {
    if (run->way.own)
        run->way.calls->close(&run->way);
    run->way.own = NULL;
}
