/* One function for each kind of source. Each fills in the image's kind, its texel and, if GL tells,
 * its size. */
#ifndef GLTAP_SOURCE_KINDS_H
#define GLTAP_SOURCE_KINDS_H

#include "core/gl/guard.h"
#include "core/source/image.h"

/* texture.c: of image->name and its target, level and layers. A cube face becomes a layer. */
gltap_status gltap_describe_texture(struct guard *guard, struct image *image);
/* texture.c: the target of a texture that is attached with this many samples. It is 0 if GL cannot
 * tell, or if gltap_describe_texture does not take that target. */
GLenum gltap_attached_target(struct guard *guard, GLuint texture, int level, int samples);

/* renderbuffer.c: of image->name. */
gltap_status gltap_describe_renderbuffer(struct guard *guard, struct image *image);

/* window.c */
gltap_status gltap_describe_window(struct guard *guard, GLenum attachment, struct image *image);

/* framebuffer.c */
gltap_status gltap_describe_attachment(struct guard *guard, GLuint framebuffer, GLenum attachment,
                                       struct image *image);

#endif
