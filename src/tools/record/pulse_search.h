/* Keeps an input open for each thing on the sound server that is to be recorded. Whenever anything
 * changes there, it reads the server's lists again. */
#ifndef GLTAP_TOOLS_RECORD_PULSE_SEARCH_H
#define GLTAP_TOOLS_RECORD_PULSE_SEARCH_H

#include "tools/record/process_tree.h"
#include "tools/record/pulse_input.h"
#include "tools/text.h"

enum { PULSE_MOST_STREAMS = 64 };

struct pulse_search {
    pa_context *context;
    struct mixer *mixer;
    const char *source_name;         /* NULL for the default output's monitor */
    bool program;                    /* record the streams of `tree`, and not that source */
    const struct process_tree *tree; /* NULL until the program runs */

    struct pulse_input source, streams[PULSE_MOST_STREAMS];
    bool source_listed, stream_listed[PULSE_MOST_STREAMS];
    uint32_t clients[4 * PULSE_MOST_STREAMS]; /* the program's connections to the server */
    size_t client_count;
    char default_sink[256];
    text sources; /* their names, for messages */

    bool stale, under_way;
    int64_t not_before_ns;
    int refusal;         /* the server's last reason not to record something, or PA_OK */
    bool source_missing; /* from the last whole list */
    bool crowded;        /* the program had more than PULSE_MOST_STREAMS at once */
};

/* Set `context`, which must be ready, and the next three fields first. Zero the rest. */
void pulse_search_begin(struct pulse_search *search);

/* Call it after each turn of the main loop. */
void pulse_search_update(struct pulse_search *search);

/* The time up to which every input has given its sound. NEVER if there is none. */
int64_t pulse_search_reached_ns(const struct pulse_search *search);

void pulse_search_end(struct pulse_search *search);

#endif
