/* What `gltap record` says of a recording that has ended. */
#ifndef GLTAP_TOOLS_RECORD_SUMMARY_H
#define GLTAP_TOOLS_RECORD_SUMMARY_H

#include "tools/record/recording.h"

/* Prints the figures on standard error, or else why nothing was captured. */
void summary_print(const struct recording *recording);

#endif
