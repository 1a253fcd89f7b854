/* --out: the frames go to a file, by way of the consumer that times them. */
#ifndef GLTAP_DEMO_RECORDING_H
#define GLTAP_DEMO_RECORDING_H

#include "arguments.h"
#include "consumer.h"

#include <gltap/record.h>

#include <stdio.h>

/* Zeroed, it is closed. */
typedef struct recording {
    gltap_recorder *recorder;
    const arguments *asked;
    consumer *sink;
    /* These are for after it is closed. */
    gltap_format format;
    gltap_record_stats stats;
    char reason[1024];
} recording;

/* `tap` is the one that the demo would make otherwise, with its consumer as `user`. */
gltap_status recording_open(recording *film, const arguments *asked, gltap_config tap);

/* The source's `pts` is the frame's number in the animation. */
gltap_status recording_submit(const recording *film, gltap_source source);

/* May be repeated. */
gltap_status recording_close(recording *film);

void recording_summarise(const recording *film, FILE *report);

#endif
