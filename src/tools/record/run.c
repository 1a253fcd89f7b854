#include "tools/record/run.h"

#include "platform/system.h"
#include "tools/record/intake.h"
#include "tools/record/setup.h"
#include "tools/record/stream_notes.h"

#include <err.h>
#include <inttypes.h>
#include <unistd.h>

enum { MOST_COMPLAINTS = 5 };

/* A live file must resume with what the window shows by then, so it gets frames in a pause too.
 * Otherwise the hook sends none. An open size lets --paused sit out a splash screen. */
void run_pause(struct recording *recording, bool paused) {
    if (recording->stopped || paused == (recording->limits.paused_ns != 0))
        return;
    const bool live_file = recording_has_live_file(recording);
    if (live_file && paused && !recording->first_ns)
        receiver_open_size(&recording->receiver);
    if (live_file)
        gltap_writer_pause(recording->encoder.writer, paused);
    limits_pause(&recording->limits, paused, gltap_now_ns());
    recording->receiver.channel->paused = paused && !live_file;
    recording->was_paused = true;
    progress_clear(&recording->progress);
    if (paused)
        warnx("paused; `kill -USR2 %ld` goes on", (long)getpid());
    else
        warnx("resumed");
}

static void print_errors(struct recording *recording) {
    text message;
    if (receiver_complaint(&recording->receiver, &message) &&
        recording->complaints < MOST_COMPLAINTS) {
        if (recording->complaints++ == 0)
            recording->trouble_ns = gltap_now_ns();
        progress_clear(&recording->progress);
        warnx("in the program: %s", message.bytes);
    }
    if (pulse_has_just_lost_server(recording->pulse)) {
        progress_clear(&recording->progress);
        warnx("the sound server has gone; the picture is still being recorded");
    }
    if (recording->encoder.failed && !recording->told_of_failure) {
        recording->told_of_failure = true;
        progress_clear(&recording->progress);
        warnx("%s", recording->encoder.error.bytes);
    }
}

/* Nobody should play for an hour, and learn only then that nothing was recorded. */
static void explain_silence(struct recording *recording) {
    if (recording->told_of_silence || recording->stopped || recording->complaints ||
        recording->receiver.channel->takeover_count ||
        gltap_now_ns() - recording->receiver.opened_ns < 3 * SECOND)
        return;
    recording->told_of_silence = true;
    progress_clear(&recording->progress);
    window_notes_explain_silence(&recording->receiver,
                                 "nothing has been captured yet, and gltap keeps waiting");
}

static void show_progress(struct recording *recording) {
    if (!progress_due(&recording->progress) || run_is_complete(recording))
        return;
    if (recording->stopped)
        progress_show(&recording->progress, "gltap: finishing the file");
    else if (recording->limits.paused_ns && recording->progress.terminal)
        progress_show(&recording->progress, "gltap: paused");
    else if (!recording->first_ns && recording->progress.terminal)
        progress_show(&recording->progress, "gltap: waiting for the first frame");
    else if (recording->first_ns && !recording->limits.paused_ns)
        progress_show(&recording->progress,
                      "gltap: %.1f s, %" PRIu64 " frames, %" PRIu64 " dropped, call %.2f ms%s",
                      (double)limits_length_ns(&recording->limits, gltap_now_ns()) / 1e9,
                      recording->frame_log.frames, recording->frame_log.dropped,
                      (double)timings_percentile(&recording->frame_log.calls, 50) / 1e6,
                      recording->encoder.failed ? "; the file has failed" : "");
}

/* Keeps the file up with the clock while the program does not swap. */
static void follow_clock(struct recording *recording) {
    const int64_t now_ns = gltap_now_ns();
    const bool on_show = receiver_has_sender(&recording->receiver);
    if (on_show)
        recording->shown_ns = now_ns;
    /* A swap is counted only once its submit has returned, and a frame may never arrive. With no
     * window, the recording may turn out to have ended already. */
    const uint64_t under_way = intake_frames_under_way(recording);
    const bool calm = on_show && under_way <= recording->lost;
    const int64_t still_ns = now_ns - (calm ? SECOND / 20 : 2 * SECOND);
    if (calm || still_ns > recording->last_ns)
        recording->lost = under_way;
    if (recording->has_file && still_ns > recording->last_ns)
        encoder_advance(&recording->encoder, still_ns);
    recording->full = limits_time_is_up(&recording->limits, still_ns);
}

static bool writer_has_its_frames(const struct recording *recording) {
    gltap_record_stats stats;
    return recording->encoder.step_ns && recording->request->frames &&
           gltap_writer_get_stats(recording->encoder.writer, &stats) == GLTAP_OK &&
           (recording->encoder.failed ? recording->frame_log.frames : stats.written) >=
               (uint64_t)recording->request->frames;
}

/* Whether --duration has passed, and the program could never be captured. */
static bool is_overdue(const struct recording *recording) {
    return recording->request->duration_ns && !recording->first_ns && recording->trouble_ns &&
           gltap_now_ns() - recording->trouble_ns > recording->request->duration_ns + SECOND / 2;
}

static void mark_stretch(struct recording *recording) {
    const struct limits *limits = &recording->limits;
    const int64_t resumed_ns = limits->last_pause_ns[1];
    if (recording->first_ns)
        pulse_set_stretch(recording->pulse,
                          resumed_ns > recording->first_ns ? resumed_ns : recording->first_ns,
                          limits->paused_ns ? limits->paused_ns : NEVER);
}

void run_update(struct recording *recording) {
    if (!recording->stopped) {
        intake_take_reports(recording, false);
        mark_stretch(recording);
        if (!recording->full && recording->first_ns && recording_is_live(recording))
            follow_clock(recording);
        recording->full |= is_overdue(recording) || writer_has_its_frames(recording);
    }
    print_errors(recording);
    replays_update(&recording->replays, &recording->progress);
    if (recording->request->video.stream_url && !recording->stopped)
        stream_notes_update(recording->encoder.writer, &recording->stream_is_lost,
                            &recording->progress);
    /* After the file has failed, go on counting frames if a CSV or a limit still needs them. */
    if (recording->encoder.failed && !recording->csv.file && !recording->request->frames &&
        !recording->request->duration_ns)
        run_stop(recording);
    explain_silence(recording);
    show_progress(recording);
}

void run_stop(struct recording *recording) {
    if (recording->stopped)
        return;
    recording->stopped = true;
    if (recording->full || receiver_has_sender(&recording->receiver))
        recording->shown_ns = gltap_now_ns();
    recording->receiver.channel->stopped = true;
    intake_take_reports(recording, true);
    if (!recording->full)
        recording->lost = intake_frames_under_way(recording);
    if (!recording->has_file)
        return;
    replays_end(&recording->replays, &recording->progress);
    encoder_advance(&recording->encoder, recording->shown_ns);
    pulse_stop(recording->pulse);
    encoder_end(&recording->encoder);
}

bool run_is_complete(const struct recording *recording) {
    return recording->stopped && (!recording->has_file || recording->encoder.done);
}

bool run_finish(struct recording *recording) {
    run_stop(recording);
    if (recording->has_file)
        encoder_join(&recording->encoder);
    print_errors(recording);
    progress_clear(&recording->progress);
    frame_log_flush(&recording->frame_log);
    bool succeeded =
        !recording->encoder.failed &&
        (recording->frame_log.frames || !(recording->complaints || recording->receiver.refused));
    /* A stream beside a file never fails the recording. */
    const bool only_streams = recording->request->video.stream_url &&
                              !recording->request->video_path &&
                              !recording->request->video.replay_ns;
    if (recording->replays.failed ||
        (only_streams && recording->frame_log.frames && !recording->encoder.stats.stream_sent))
        succeeded = false;
    if (!recording->frame_log.frames)
        setup_remove_new_file(recording);
    if (!recording->frame_log.frames && !recording->frame_log.dropped)
        output_abandon(&recording->csv);
    else if (recording->request->csv_path)
        succeeded = recording->frame_log.csv && output_end(&recording->csv) && succeeded;
    return succeeded;
}

void run_close(struct recording *recording) {
    pulse_close(recording->pulse);
    receiver_close(&recording->receiver);
}
