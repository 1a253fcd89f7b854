/* The one description of each format. All other code asks this table, and never compares format
 * numbers. A new format is a row here, a branch in shaders/pixels.glsl and a kernel in cpu/. */
#ifndef GLTAP_FRAME_FORMAT_H
#define GLTAP_FRAME_FORMAT_H

#include <gltap/gltap.h>

/* What a format's samples mean. */
enum model {
    MODEL_RGB,
    MODEL_YUV,
    MODEL_JPEG, /* a file, whose length is known only once it has been made */
    MODEL_DEPTH,
    MODEL_RAW, /* whatever the source stores, in the source's own samples */
};

/* The samples of one pixel in one plane. */
struct samples {
    int channels, bytes;
    gltap_sample type;
};

struct format {
    const char *name;
    enum model model;
    struct samples samples; /* of the first plane */
    bool blue_first;
    bool subsampled; /* chroma has half the width and half the height */
    /* MODEL_YUV only. With one chroma plane, Cb and Cr take turns in it. */
    int chroma_planes;
    int code_bits; /* they lie at the top of each sample */
};

/* NULL for a value that the enum lacks. */
const struct format *gltap_format_find(gltap_format format);
int gltap_format_count(void);

/* Colours are averaged when scaled. Depth and RAW never are: a mean of two ids is no id. */
static inline bool format_is_colour(const struct format *format) {
    return format->model != MODEL_DEPTH && format->model != MODEL_RAW;
}

static inline bool format_has_alpha(const struct format *format) {
    return format->model == MODEL_RGB && format->samples.channels == 4;
}

#endif
