/* What the commands conclude from their figures. All pure. */
#ifndef GLTAP_TOOLS_DEVICE_JUDGEMENT_H
#define GLTAP_TOOLS_DEVICE_JUDGEMENT_H

#include "tools/text.h"

#include <gltap/device.h>

/* What judge_frame_rate gives for frames of one size. */
struct frame_rates {
    int width, height;
    int rgba8, nv12, jpeg, grainy_jpeg;
};

/* A rate that is not known is 0. */
struct symptoms {
    bool software;
    const gltap_device *gl_device;   /* NULL if unknown */
    const gltap_device *cuda_device; /* CUDA's default, number 0; NULL if it has none */
    double ordinary_read_rate, pbo_read_rate, tap_read_rate;
    struct frame_rates fits;
};

struct finding {
    const char *kind;
    text text;
};

enum { MAX_FINDINGS = 4 };

/* Returns how many there are. */
int judge_symptoms(const struct symptoms *symptoms, struct finding findings[MAX_FINDINGS]);

/* What is wrong with a link of this grade, in one sentence; NULL if nothing is. */
const char *judge_link_grade(gltap_grade grade);

/* The greatest of 120, 60 and 30 frames a second that frames taking so long fit; or 0. */
int judge_frame_rate(double frame_ms);

/* The first of the timings, in order of size, with 90% of the greatest rate; NULL if none has a
 * rate. */
const gltap_timing *judge_fill(const gltap_timing *timings, int count);

/* For a reader with no NVIDIA card: a tap's reason, less its sentences about CUDA and NVIDIA. */
text text_without_cuda(const char *reason);

#endif
