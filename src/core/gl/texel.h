/* What an image stores, and how to ask GL for it without a change of value. */
#ifndef GLTAP_GL_TEXEL_H
#define GLTAP_GL_TEXEL_H

#include "core/frame/layout.h"
#include "core/gl/driver.h"

struct texel {
    GLenum internal_format; /* 0 where GL does not tell */
    GLenum type;            /* of the colour or the depth: GL_UNSIGNED_NORMALIZED, GL_FLOAT, ... */
    int bits[4], depth_bits, stencil_bits;
};

struct reading {
    GLenum format, type;
    /* GLES takes this pair only if it is the one that the framebuffer offers as its own. */
    bool must_be_offered;
    struct pixels pixels; /* but for their size and order */
    struct samples raw;
};

static inline bool texel_is_colour(const struct texel *texel) {
    return !texel->depth_bits && !texel->stencil_bits;
}

static inline GLenum texel_attachment(const struct texel *texel) {
    if (texel->depth_bits)
        return texel->stencil_bits ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
    return texel->stencil_bits ? GL_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0;
}

/* GLTAP_ERR_UNSUPPORTED if this context cannot make that format out of these texels. */
gltap_status gltap_choose_reading(const struct driver *driver, const struct texel *texel,
                                  gltap_format format, struct reading *reading);

#endif
