/* Takes the channel's frames into the file and the frame log, up to the requested limits. */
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

/* Opens the files and the channel. Returns an exit status, and on failure leaves nothing. */
int recording_open(struct recording *recording, const struct request *request);

/* Connects to the sound server, if there is to be sound. That may take seconds, or until `*cancel`
 * is not 0. The recording must be finished even if it fails. */
bool recording_connect(struct recording *recording, const _Atomic int *cancel);

/* Takes the frames that have arrived, and prints errors and progress. */
void recording_update(struct recording *recording);

/* Pauses or resumes the hook, the file and the count of --duration, and says so if that is news. */
void recording_pause(struct recording *recording, bool paused);

/* Takes the last frames, and tells the encoder to complete the file. */
void recording_stop(struct recording *recording);
bool recording_is_complete(const struct recording *recording);

/* Waits for the files, removes any that got no frame, and returns whether all went well. */
bool recording_finish(struct recording *recording);
void recording_close(struct recording *recording);

#endif
