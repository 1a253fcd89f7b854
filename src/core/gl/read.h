/* Reads an image's stored values, with no program. */
#ifndef GLTAP_GL_READ_H
#define GLTAP_GL_READ_H

#include "core/gl/image.h"
#include "core/gl/target.h"

/* The target that names one layer's image: for a cube map, the face. */
static inline GLenum image_target(const struct image *image, int layer) {
    return image->target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)layer
                                                : image->target;
}

/* The window resolves its samples by itself. */
static inline bool image_needs_resolve(const struct image *image) {
    return image->samples && image->kind != IMAGE_WINDOW;
}

/* Makes a renderbuffer, or one layer of a texture, what is read. False if GL cannot read it so. */
bool gltap_attach(struct guard *guard, const struct image *image, GLenum attachment, int layer);

/* Takes every step of a read that can fail, and leaves the first layer ready to be read. */
gltap_status gltap_read_prepare(struct guard *guard, struct image *image);

/* Reads the crop of every layer, laid out as `pixels`. For an unreachable target, here and below,
 * the driver's relay must have room. */
void gltap_read(struct guard *guard, const struct image *image, const struct pixels *pixels,
                struct target target);

/* After a read that needed a resolve: fills in the `resolved` of the trailer at `trailer`. */
void gltap_read_stamp(struct guard *guard, struct target trailer, uint32_t serial);

#endif
