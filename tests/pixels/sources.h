/* Puts an image into any kind of GL object, without causing a GL error. */
#ifndef TEST_SOURCES_H
#define TEST_SOURCES_H

#include "paint.h"

#include <gltap/gltap.h>

enum source_naming {
    SOURCE_BY_NAME,
    SOURCE_BY_FACE,       /* a cube map, by the target of one face */
    SOURCE_BY_ATTACHMENT, /* one layer, attached to a framebuffer */
    SOURCE_BY_LAYERED,    /* all layers, attached to a framebuffer */
};

enum source_storage {
    SOURCE_MUTABLE,
    SOURCE_IMMUTABLE,
    SOURCE_LONE_LEVEL, /* no other level exists, so the texture is incomplete */
};

/* With only a target, it is a plain complete texture. */
struct source_plan {
    GLenum target; /* a texture's, GL_RENDERBUFFER, or 0 for the window */
    int samples;
    enum source_naming naming;
    enum source_storage storage;
    int level, base_level;
    bool swizzled;
    bool filtered;      /* GL's default filters, which want mipmaps; depth comparison too */
    bool skips_decode;  /* GL_SKIP_DECODE_EXT, where the context has it */
    int neighbour_side; /* if not 0, the framebuffer has a square attachment as well */
    /* The attachment, layers, crop and so on. For a face or an attachment, `layer` says which. */
    gltap_source request;
};

struct source {
    gltap_source request; /* to submit */
    GLuint texture, renderbuffer, framebuffer, neighbour;
};

/* False, with nothing left to destroy, if the context has no such source. */
bool source_create(struct painter *painter, const struct source_plan *plan,
                   const struct image *image, struct source *source);
void source_destroy(const struct source *source);

/* Whether the driver takes the image into a framebuffer once it is its texture's only level. */
bool source_is_attachable(struct painter *painter, const struct source_plan *plan,
                          const struct image *image);

/* Whether GLES offers to read a colour source in the very type that it was uploaded in. */
bool source_is_offered_as_stored(struct painter *painter, const struct source_plan *plan,
                                 const struct image *image);

/* For telling a driver's fault from the library's: how many texels of one layer differ from the
 * image when GL's own calls read them back. -1 on GLES, which cannot. */
long source_altered_texels(struct painter *painter, const struct source_plan *plan,
                           const struct image *image);

#endif
