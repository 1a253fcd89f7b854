/* Takes the channel's frames into the file and the frame log, up to the requested limits. */
#ifndef GLTAP_TOOLS_RECORD_INTAKE_H
#define GLTAP_TOOLS_RECORD_INTAKE_H

#include "tools/record/recording.h"

void intake_take_reports(struct recording *recording, bool last_call);

/* Swaps that the hook has submitted, and of which no report has come. */
uint64_t intake_frames_under_way(const struct recording *recording);

#endif
