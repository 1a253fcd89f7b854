/* Puts an image on the read framebuffer, and asks what is attached there. */
#ifndef GLTAP_SOURCE_ATTACH_H
#define GLTAP_SOURCE_ATTACH_H

#include "core/gl/guard.h"
#include "core/source/image.h"

static inline GLint attachment_parameter(const GladGLContext *gl, GLenum attachment, GLenum name) {
    GLint value = 0;
    gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, name, &value);
    return value;
}

static inline GLint attached_type(const GladGLContext *gl, GLenum attachment) {
    return attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
}

/* GL tells this of the draw framebuffer only. */
static inline GLint framebuffer_integer(struct guard *guard, GLuint framebuffer, GLenum name) {
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, framebuffer);
    return get_integer(guard->gl, name);
}

/* What glReadBuffer and glDrawBuffers take for an attachment of one of our framebuffers. */
static inline GLenum colour_buffer(GLenum attachment) {
    return attachment == GL_COLOR_ATTACHMENT0 ? attachment : GL_NONE;
}

/* With `is_snorm`, GL is not asked for the type: see quirks.refuses_snorm_query. */
struct texel gltap_attachment_texel(const GladGLContext *gl, GLenum attachment, bool is_snorm);

/* Attaches a renderbuffer, or one layer of a texture. False if GL cannot read it that way. */
bool gltap_attach(struct guard *guard, const struct image *image, GLenum attachment, int layer);

/* Makes one layer of any kind of image the one that glReadPixels reads. False if GL cannot. */
bool gltap_select_layer(struct guard *guard, const struct image *image, int layer);
/* Likewise for the first layer, and this must come before the others. */
bool gltap_select_first_layer(struct guard *guard, const struct image *image);
/* The error for an image that neither can select. */
gltap_status gltap_refuse_unattachable(const struct image *image);

/* GLTAP_ERR_UNSUPPORTED if the read framebuffer does not take this reading. */
gltap_status gltap_check_offered(const GladGLContext *gl, const struct reading *reading);

#endif
