/* What a gltap_source names, as GL has it at this moment. Nothing is kept between submits: a name
 * may mean a new object each time. Everything is checked before GL could raise an error over it. */
#ifndef GLTAP_GL_IMAGE_H
#define GLTAP_GL_IMAGE_H

#include "core/gl/guard.h"
#include "core/gl/texel.h"

enum image_kind {
    IMAGE_TEXTURE,
    IMAGE_RENDERBUFFER,
    IMAGE_WINDOW,
    IMAGE_BORROWED, /* an attachment that can be reached only through its framebuffer */
};

/* How a shader gets at the source. */
enum access { ACCESS_BUFFER, ACCESS_2D, ACCESS_RECTANGLE, ACCESS_ARRAY, ACCESS_3D };

struct image {
    enum image_kind kind;
    GLuint name;   /* of the texture, the renderbuffer or the borrowed framebuffer */
    GLenum target; /* a texture's, which stays bound; otherwise the colour buffer to read */
    int level, layer, layers;
    int width, height; /* 0 until known */
    int samples;
    bool outside_levels; /* of the texture's, from its base to its greatest */
    struct texel texel;
    enum access access; /* ACCESS_BUFFER unless texelFetch is sure to give the stored values */

    struct rectangle crop;
    struct reading reading;
    bool unattachable; /* no framebuffer takes this texture, so it is read directly */
};

/* GLTAP_SKIPPED for a window with no area. */
gltap_status gltap_find_image(struct guard *guard, const gltap_source *source, gltap_format format,
                              struct image *image);

/* ---- The steps of the above. Each fills in the kind, the texel and, if GL tells, the size. ----
 */

/* Of image->name and its target, level and layers. A cube face as target becomes a layer. */
gltap_status gltap_describe_texture(struct guard *guard, struct image *image);
gltap_status gltap_describe_renderbuffer(struct guard *guard, struct image *image);
gltap_status gltap_describe_window(struct guard *guard, GLenum attachment, struct image *image);
gltap_status gltap_describe_attachment(struct guard *guard, GLuint framebuffer, GLenum attachment,
                                       struct image *image);

/* The target of a texture that is attached with this many samples, if it can be told and is one
 * that gltap_describe_texture takes; otherwise 0. */
GLenum gltap_attached_target(struct guard *guard, GLuint texture, int level, int samples);
/* Of one attachment of the read framebuffer. */
struct texel gltap_attachment_texel(const GladGLContext *gl, GLenum attachment);
/* Finds the size of the read framebuffer by reading it. This waits for the GPU. */
gltap_status gltap_probe_size(struct guard *guard, struct image *image);

#endif
