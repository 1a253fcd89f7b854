/* What the recorder needs of the writer beyond its public calls. */
#ifndef GLTAP_RECORD_WRITER_H
#define GLTAP_RECORD_WRITER_H

#include "record/timeline.h"

#include <gltap/record.h>

/* Refuses a NULL writer, and the child of a fork. */
gltap_status gltap_writer_enter(const gltap_writer *writer);

/* Returns the file's first failure, if any, and makes that this thread's last error. Any thread
 * may call it. */
gltap_status gltap_writer_check(gltap_writer *writer);

/* Undoes gltap_writer_open, and keeps this thread's last error. */
void gltap_writer_abandon(gltap_writer *writer);

/* For a pause at a moment that only the recorder knows. */
struct timeline *gltap_writer_timeline(gltap_writer *writer);

/* For a pause on a clock that only the frames tell: sound that is given meanwhile is left out.
 * At the end of a pause between two pts, `since` is the moment at which it began, and else NEVER.
 */
void gltap_writer_skip_sound(gltap_writer *writer, bool skipping, int64_t since);

#endif
