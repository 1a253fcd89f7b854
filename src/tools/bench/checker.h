/* Checks every sample of a delivered frame against what the stage drew. */
#ifndef GLTAP_BENCH_CHECKER_H
#define GLTAP_BENCH_CHECKER_H

#include "tools/bench/contender.h"

#include "tools/scene/pattern.h"

typedef struct checker {
    const stage *scene;
    pattern *still[COLOUR_FORMAT_COUNT], *changed[COLOUR_FORMAT_COUNT];
    uint8_t *upright; /* a reference's frame, turned as gltap would deliver it */
} checker;

/* For RGBA8 and the formats asked for. False if memory runs out; close it either way. */
bool checker_open(checker *check, const stage *scene, const settings *asked);
void checker_close(checker *check);

/* If the frame is wrong, says how in `fault`. */
bool checker_accepts(const checker *check, gltap_format format, const arrival *got, text *fault);

#endif
