/* Opens what a recording needs, before the program starts. */
#ifndef GLTAP_TOOLS_RECORD_SETUP_H
#define GLTAP_TOOLS_RECORD_SETUP_H

#include "tools/record/recording.h"

/* Opens the files and the channel. Returns an exit status, and on failure leaves nothing. */
int setup_open(struct recording *recording, const struct request *request);

/* Connects to the sound server, if there is to be sound. That may take seconds, or until `*cancel`
 * is not 0. The recording must be finished even if it fails. */
bool setup_connect(struct recording *recording, const _Atomic int *cancel);

/* For a file that got no frame. One that was there before stays. */
void setup_remove_new_file(const struct recording *recording);

#endif
