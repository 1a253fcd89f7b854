/* Takes the channel's frames into the file and the ledger, up to the limits that were asked for. */
#ifndef GLTAP_TOOLS_RECORD_RECORDING_H
#define GLTAP_TOOLS_RECORD_RECORDING_H

#include "tools/common/progress.h"
#include "tools/output.h"
#include "tools/record/encoder.h"
#include "tools/record/ledger.h"
#include "tools/record/request.h"

typedef struct recording {
    const request *asked;
    receiver end;
    encoder file;
    output csv;
    ledger book;
    progress line;
    bool has_file, file_is_new, has_standard_output;
    bool numbered; /* each frame is a file */
    bool by_steps; /* the file's frames are the steps of a rate, not the swaps */

    int64_t frame_limit;       /* of the file's frames; or 0 */
    int64_t first_ns, last_ns; /* of the frames taken; 0 before the first */
    int64_t trouble_ns;        /* when the hook first complained; or 0 */
    bool full;                 /* a limit was reached */
    bool stopped;
    uint64_t lost;
    int complaints;
    bool told_of_failure;
} recording;

/* Opens the files and the channel. Returns an exit status, and on failure leaves nothing. */
int recording_open(recording *run, const request *asked);

/* Takes what has come, and shows how things stand. */
void recording_update(recording *run);

/* Takes the last frames, and has the file completed. */
void recording_stop(recording *run);
bool recording_is_complete(const recording *run);

/* Waits for the file, sums up if the program `ran`, and returns whether all went well. */
bool recording_close(recording *run, bool ran);

#endif
