/* Keeps a recording going: its pauses, its clock, its messages and its end. */
#ifndef GLTAP_TOOLS_RECORD_RUN_H
#define GLTAP_TOOLS_RECORD_RUN_H

#include "tools/record/recording.h"

/* Takes the frames that have arrived, and prints errors and progress. */
void run_update(struct recording *recording);

/* Pauses or resumes the hook, the file and the count of --duration, and says so if that is news. */
void run_pause(struct recording *recording, bool paused);

/* Takes the last frames, and tells the encoder to complete the file. */
void run_stop(struct recording *recording);
bool run_is_complete(const struct recording *recording);

/* Waits for the files, removes any that got no frame, and returns whether all went well. */
bool run_finish(struct recording *recording);
void run_close(struct recording *recording);

#endif
