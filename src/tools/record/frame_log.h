/* What became of each swap: the counts, the percentiles and the CSV. */
#ifndef GLTAP_TOOLS_RECORD_FRAME_LOG_H
#define GLTAP_TOOLS_RECORD_FRAME_LOG_H

#include "tools/common/timings.h"
#include "tools/hook/channel.h"
#include "tools/text.h"

enum { FRAME_LOG_WAITING = 1024 };
enum { FRAME_LOG_LABEL_WIDTH = 9 }; /* of each line of the summary */

struct frame_log {
    FILE *csv; /* may be NULL */
    text program;
    gltap_format format;
    int64_t start_ns;
    text renderer;

    uint64_t frames, dropped;
    timings calls, latencies;
    struct channel_report last;

    /* A drop is reported before earlier frames have arrived, so lines wait here for their turn. */
    struct channel_report waiting[FRAME_LOG_WAITING];
    uint64_t next_number;
};

void frame_log_add(struct frame_log *frame_log, const struct channel_report *report);

/* Writes the lines that still wait. */
void frame_log_flush(struct frame_log *frame_log);

/* Prints the counts and times on standard error. */
void frame_log_summarise(const struct frame_log *frame_log, uint64_t lost);

#endif
