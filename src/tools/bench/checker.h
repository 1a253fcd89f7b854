/* Checks every sample of a delivered frame against what the stage drew. */
#ifndef GLTAP_BENCH_CHECKER_H
#define GLTAP_BENCH_CHECKER_H

#include "tools/bench/contender.h"
#include "tools/bench/jpeg_checker.h"
#include "tools/scene/pattern.h"

struct checker {
    const struct stage *stage;
    pattern *still[SAMPLES_MAX_FORMATS], *changed[SAMPLES_MAX_FORMATS];
    struct jpeg_checker *jpeg[SAMPLES_MAX_FORMATS];
    uint8_t *upright; /* a reference's frame, turned as gltap would deliver it */
};

/* For RGBA8 and the formats asked for. False if memory runs out; close it either way. */
bool checker_open(struct checker *checker, const struct stage *stage,
                  const struct settings *settings);
void checker_close(struct checker *checker);

/* If the frame is wrong, says how in `fault`. A JPEG's size and error go into the row. */
bool checker_accepts(const struct checker *checker, struct row *row, const struct arrival *arrival,
                     text *fault);

#endif
