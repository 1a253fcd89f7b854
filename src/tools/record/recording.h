/* The state of one `gltap record`. setup.h, intake.h, run.h and summary.h work on it. */
#ifndef GLTAP_TOOLS_RECORD_RECORDING_H
#define GLTAP_TOOLS_RECORD_RECORDING_H

#include "tools/common/progress.h"
#include "tools/output.h"
#include "tools/record/encoder.h"
#include "tools/record/frame_log.h"
#include "tools/record/limits.h"
#include "tools/record/pulse.h"
#include "tools/record/replays.h"
#include "tools/record/window_notes.h"

struct recording {
    const struct request *request;
    struct receiver receiver;
    struct encoder encoder;
    struct replays replays;
    bool stream_is_lost;
    struct pulse *pulse; /* NULL without --audio */
    output csv;
    struct frame_log frame_log;
    struct window_notes window_notes;
    progress progress;
    bool has_file, file_is_new, has_standard_output;
    bool numbered; /* each frame is a file */
    bool by_steps; /* the file's frames are the steps of a rate, not the swaps */

    struct limits limits;
    int64_t first_ns, last_ns; /* of the frames taken; 0 before the first */
    int64_t shown_ns;          /* when a window was last known to be there */
    int64_t trouble_ns;        /* when the hook first complained; or 0 */
    bool full;                 /* a limit was reached */
    bool stopped, was_paused;
    /* The latest picture of a pause before the first frame; NULL if there is none. */
    struct parcel *opening;
    struct channel_report opening_report;
    uint64_t lost;
    uint64_t refused;   /* of the dropped frames */
    uint64_t uncounted; /* swaps in a pause */
    int complaints;
    bool told_of_failure, told_of_silence;
};

static inline bool recording_is_live(const struct recording *recording) {
    return recording->request->video.clock == GLTAP_CLOCK_LIVE;
}

static inline bool recording_has_live_file(const struct recording *recording) {
    return recording->has_file && recording_is_live(recording);
}

static inline double recording_step_ns(const struct recording *recording) {
    return 1e9 * recording->request->video.rate_denominator /
           recording->request->video.rate_numerator;
}

#endif
