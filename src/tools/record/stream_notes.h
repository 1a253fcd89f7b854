/* What `gltap record` says about its stream. */
#ifndef GLTAP_TOOLS_RECORD_STREAM_NOTES_H
#define GLTAP_TOOLS_RECORD_STREAM_NOTES_H

#include "tools/common/progress.h"

#include <gltap/record.h>

/* Says so when the server has been lost or found since the last call. `*lost` starts as false. */
void stream_notes_update(gltap_writer *writer, bool *lost, const progress *line);

void stream_notes_summarise(const gltap_record_stats *stats);

#endif
