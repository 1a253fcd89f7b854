/* What became of each swap: the counts, the percentiles and the CSV. */
#ifndef GLTAP_TOOLS_RECORD_LEDGER_H
#define GLTAP_TOOLS_RECORD_LEDGER_H

#include "tools/common/timings.h"
#include "tools/hook/channel.h"
#include "tools/text.h"

enum { LEDGER_WAITING = 1024 };

typedef struct ledger {
    FILE *csv; /* may be NULL */
    const char *program;
    gltap_format format;
    int64_t start_ns;
    text renderer;

    uint64_t frames, dropped;
    timings calls, latencies;
    struct channel_report last;

    /* A drop is reported before the frames that were on their way; lines wait here to be in order.
     */
    struct channel_report waiting[LEDGER_WAITING];
    uint64_t next_number;
} ledger;

void ledger_add(ledger *book, const struct channel_report *report);

/* Writes the lines that still wait. */
void ledger_flush(ledger *book);

/* Counts and times, on standard error. */
void ledger_summarise(const ledger *book, uint64_t lost);

#endif
