/* Carries out what a sink's timeline decides, and counts the frames. */
#ifndef GLTAP_RECORD_PACER_H
#define GLTAP_RECORD_PACER_H

#include "record/sink.h"

struct pacer {
    const struct sink_type *type;
    struct sink *sink;
    struct picture *picture; /* the one that is being added, if any */
};

/* The sink is open. */
struct timeline_rules gltap_pacer_rules(const struct sink *sink);

/* It points to `pacer`. */
struct screen gltap_pacer_screen(struct pacer *pacer);

#endif
