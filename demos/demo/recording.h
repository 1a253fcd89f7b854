/* --out: the frames go to a file, by way of the consumer that times them. */
#ifndef GLTAP_DEMO_RECORDING_H
#define GLTAP_DEMO_RECORDING_H

#include "arguments.h"
#include "consumer.h"

#include <gltap/record.h>

#include <stdio.h>

/* Zeroed, it is closed. */
struct recording {
    gltap_recorder *recorder;
    const struct arguments *arguments;
    struct consumer *consumer;
    int64_t tone_count; /* samples given so far */
    /* These are for after it is closed. */
    gltap_format format;
    int64_t first_ns;
    double frames_a_second; /* that were drawn, up to the last one that was delivered */
    gltap_record_stats stats;
    char reason[1024];
};

/* `tap` is the one that the demo would make otherwise, with its consumer as `user`. */
gltap_status recording_open(struct recording *recording, const struct arguments *arguments,
                            gltap_config tap);

/* The source's `pts` is the frame's number in the animation. */
gltap_status recording_submit(struct recording *recording, gltap_source source);

/* May be repeated. */
gltap_status recording_close(struct recording *recording);

void recording_summarise(const struct recording *recording, FILE *report);

#endif
