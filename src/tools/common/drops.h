/* Says why a recording dropped frames, and what would keep up on this machine. */
#ifndef GLTAP_COMMON_DROPS_H
#define GLTAP_COMMON_DROPS_H

#include <gltap/record.h>

#include <stdio.h>

struct drop_evidence {
    const gltap_record_stats *stats; /* of the closed file; its `tap` is not read */
    uint64_t dropped;
    double frames_a_second; /* that the program drew, the dropped ones included */
    gltap_format format;    /* of the frames */
    bool converted_on_cpu;
    bool software;    /* the renderer is */
    bool beyond_jpeg; /* the recording was lossless or 10-bit, or had alpha */
    bool has_context; /* one is current and GL is loaded; otherwise a trial makes its own */
};

/* Prints nothing if no frame was dropped. Each line starts with a label of `label_width`. */
void drops_explain(FILE *report, int label_width, const struct drop_evidence *evidence);

#endif
