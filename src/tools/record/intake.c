#include "tools/record/intake.h"

#include "platform/system.h"
#include "tools/frame_csv.h"

#include <math.h>

/* Returns whether a frame of this moment is within the limits. */
static bool admit(struct recording *recording, int64_t submit_ns) {
    if (!recording->first_ns)
        recording->first_ns = submit_ns;
    recording->last_ns = submit_ns;
    window_notes_add_frame(
        &recording->window_notes, &recording->receiver, submit_ns,
        recording_is_live(recording)
            ? limits_length_ns(&recording->limits, submit_ns)
            : llround((double)recording->limits.frames * recording_step_ns(recording)));
    const bool too_late = limits_time_is_up(&recording->limits, submit_ns);
    recording->full = too_late || limits_add_frame(&recording->limits, submit_ns);
    return !too_late;
}

/* An old CSV stays until there is a line to put in its place. */
static void begin_csv(struct recording *recording) {
    if (!recording->csv.file || recording->frame_log.csv)
        return;
    if (output_begin(&recording->csv)) {
        recording->frame_log.csv = recording->csv.file;
        frame_csv_write_header(recording->csv.file);
    } else {
        output_abandon(&recording->csv);
    }
}

/* Returns whether the frame is within the limits. One from a pause is for the writer alone. */
static bool count(struct recording *recording, const struct channel_report *report) {
    if (recording->first_ns && recording_is_live(recording) &&
        limits_is_in_pause(&recording->limits, report->submit_ns)) {
        recording->uncounted++;
        recording->last_ns = report->dropped ? recording->last_ns : report->submit_ns;
        return true;
    }
    if (!report->dropped && !admit(recording, report->submit_ns))
        return false;
    recording->refused += report->dropped && report->refused;
    frame_log_add(&recording->frame_log, report);
    return true;
}

static void set_opening(struct recording *recording, struct parcel *parcel) {
    if (recording->opening)
        receiver_release(recording->opening);
    recording->opening = parcel;
}

/* Begins the file, at the end of the pause, with the picture that was on show then. */
static void use_opening(struct recording *recording) {
    struct parcel *parcel = recording->opening;
    if (!parcel || recording->limits.paused_ns)
        return;
    if (!receiver_fix_size(&recording->receiver, parcel)) {
        set_opening(recording, NULL);
        return;
    }
    recording->opening = NULL;
    recording->uncounted--;
    parcel->frame.submit_ns = recording->limits.last_pause_ns[1];
    admit(recording, parcel->frame.submit_ns);
    begin_csv(recording);
    frame_log_add(&recording->frame_log, &recording->opening_report);
    encoder_add(&recording->encoder, parcel);
}

/* Returns whether a swap is dealt with, because it comes before a live file's first frame. */
static bool precedes_file(struct recording *recording, const struct channel_report *report,
                          struct parcel *parcel) {
    if (recording->first_ns || !recording_has_live_file(recording))
        return false;
    if (!limits_is_in_pause(&recording->limits, report->submit_ns)) {
        use_opening(recording);
        if (!parcel || receiver_fix_size(&recording->receiver, parcel))
            return false;
    }
    recording->uncounted++;
    if (parcel) {
        set_opening(recording, parcel);
        recording->opening_report = *report;
    }
    return true;
}

static void take(struct recording *recording, struct channel_report *report,
                 struct parcel *parcel) {
    if (precedes_file(recording, report, parcel))
        return;
    if (recording->full) { /* the opening picture was the only frame wanted */
        if (parcel)
            receiver_release(parcel);
        return;
    }
    begin_csv(recording);
    /* A window's last frame may arrive after its successor's first. */
    report->dropped |= report->submit_ns < recording->last_ns;
    const bool in_time = count(recording, report);
    if (!parcel)
        return;
    parcel->frame.submit_ns = report->submit_ns;
    if (report->dropped || !in_time || recording->encoder.failed)
        receiver_release(parcel);
    else
        encoder_add(&recording->encoder, parcel);
}

uint64_t intake_frames_under_way(const struct recording *recording) {
    const uint64_t submitted = recording->receiver.channel->submitted;
    const uint64_t known =
        recording->frame_log.frames + recording->frame_log.dropped + recording->uncounted;
    return submitted > known ? submitted - known : 0;
}

/* After a pause, a still window sends no frame that would begin the file. The pause's last frames
 * get a moment to arrive. */
static void begin_still(struct recording *recording) {
    if (recording->first_ns || recording->limits.paused_ns)
        return;
    if (!receiver_has_sender(&recording->receiver))
        set_opening(recording, NULL);
    else if (recording->stopped || !intake_frames_under_way(recording) ||
             gltap_now_ns() - recording->limits.last_pause_ns[1] > SECOND / 2)
        use_opening(recording);
}

void intake_take_reports(struct recording *recording, bool last_call) {
    struct channel_report report;
    struct parcel *parcel;
    for (int i = 0; i < CHANNEL_REPORTS && !recording->full; i++) {
        if (!receiver_take(&recording->receiver, last_call, &report, &parcel))
            break;
        receiver_renderer(&recording->receiver, &recording->frame_log.renderer);
        recording->frame_log.format = recording->receiver.order.taps[report.tap].format;
        if (recording->has_file && report.dropped && report.crowded)
            gltap_writer_count_drop(recording->encoder.writer);
        take(recording, &report, parcel);
    }
    begin_still(recording);
    if (last_call)
        set_opening(recording, NULL);
}
