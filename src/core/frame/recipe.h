/* How one source becomes one frame. The CPU kernels and the shaders both work from this, which is
 * why they agree. docs/frames.md defines the arithmetic. */
#ifndef GLTAP_FRAME_RECIPE_H
#define GLTAP_FRAME_RECIPE_H

#include "core/frame/format.h"

/* What glReadPixels left in memory. */
enum encoding {
    ENCODING_UNORM8,      /* R, G, B, A bytes */
    ENCODING_UNORM10,     /* one 32-bit word: R in the low 10 bits, then G, B, and 2 bits of A */
    ENCODING_UNORM16,     /* R, G, B, A as 16-bit integers */
    ENCODING_SNORM8,      /* R, G, B, A as signed bytes: max(k / 127, -1) */
    ENCODING_SNORM16,     /* likewise, max(k / 32767, -1) */
    ENCODING_HALF,        /* R, G, B, A as 16-bit floats */
    ENCODING_FLOAT,       /* R, G, B, A as floats */
    ENCODING_DEPTH_UNORM, /* one 2- or 4-byte sample, the depth in its top bits[0] bits */
    ENCODING_DEPTH_FLOAT, /* one float */
    /* For GLTAP_FORMAT_RAW. The frame takes a pixel's first channels, and each one's low bytes:
     * GLES may widen both. */
    ENCODING_RAW,
    ENCODING_RAW_WIDENED_HALF, /* likewise, but 16-bit floats that were read as floats */
};

/* Read pixels: rows in GL's order, row 0 first, then the next layer's with no gap. */
struct pixels {
    enum encoding encoding;
    int width, height;
    int channels, sample_bytes; /* a pixel takes their product */
    size_t stride;              /* a multiple of sample_bytes */
    bool top_down;              /* row 0 is the picture's top */
    /* UNORM encodings: what the source really stores. A sample that the read widened (RGB565 to
     * bytes) is rounded back to these bits first, since drivers widen in different ways. */
    int bits[4];
    /* RAW with 4-byte samples: the bits of the last channel that GL defines; the rest become 0. */
    uint32_t last_channel_mask;
};

struct rectangle {
    int x, y, width, height;
};

/* A perspective camera's planes. If `far_plane` is 0, depth stays as the buffer holds it. */
struct camera {
    float near_plane, far_plane;
    bool reversed;
};

struct recipe {
    struct camera camera; /* set with `source`, before the layout */
    struct pixels source;
    /* Where the picture lies in the frame, from the top left. It is scaled if its size is not the
     * source's, and bars fill the rest. */
    struct rectangle picture;
    bool opaque;        /* deliver alpha as 1 */
    bool unpremultiply; /* only ever for a format with alpha, and never with `opaque` */
    int quality;        /* of a JPEG */
    /* Rows of weights for R, G, B in 0..1 and an offset, which give Y, Cb and Cr in codes. */
    float yuv[3][4];
    gltap_frame frame; /* size, format, layers, row order and planes, with no pointers yet */
    size_t plane_offsets[4];
};

static inline size_t pixel_bytes_of(const struct pixels *pixels) {
    return (size_t)pixels->channels * (size_t)pixels->sample_bytes;
}

static inline const struct format *recipe_format(const struct recipe *recipe) {
    return gltap_format_find(recipe->frame.format);
}

/* Whether the frame is a file, and frame.size only the most that it can take. */
static inline bool recipe_compresses(const struct recipe *recipe) {
    return recipe_format(recipe)->model == MODEL_JPEG;
}

/* Whether depth becomes the distance from the camera. */
static inline bool recipe_is_metric(const struct recipe *recipe) {
    return recipe->camera.far_plane > 0;
}

static inline size_t recipe_read_size(const struct recipe *recipe) {
    return recipe->source.stride * (size_t)recipe->source.height * (size_t)recipe->frame.layers;
}

static inline bool recipe_scales(const struct recipe *recipe) {
    return recipe->picture.width != recipe->source.width ||
           recipe->picture.height != recipe->source.height;
}

/* Whether the frame differs from the source in size, bars included. */
static inline bool recipe_resizes(const struct recipe *recipe) {
    return recipe_scales(recipe) || recipe->frame.width != recipe->source.width ||
           recipe->frame.height != recipe->source.height;
}

#endif
