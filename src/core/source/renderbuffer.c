/* Describes a renderbuffer. */
#include "core/source/attach.h"
#include "core/source/kinds.h"

static GLint renderbuffer_parameter(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
    return value;
}

gltap_status gltap_describe_renderbuffer(struct guard *guard, struct image *image) {
    const GladGLContext *gl = guard->gl;
    if (!gl->IsRenderbuffer(image->name))
        return FAIL(GLTAP_ERR_ARGUMENT, "this context has no renderbuffer %u", image->name);
    gltap_guard_renderbuffer(guard, image->name);
    image->kind = IMAGE_RENDERBUFFER;
    image->width = renderbuffer_parameter(gl, GL_RENDERBUFFER_WIDTH);
    image->height = renderbuffer_parameter(gl, GL_RENDERBUFFER_HEIGHT);
    image->samples = renderbuffer_parameter(gl, GL_RENDERBUFFER_SAMPLES);
    if (!image->width || !image->height)
        return FAIL(GLTAP_ERR_ARGUMENT, "renderbuffer %u has no storage; give it some first",
                    image->name);

    /* Only a framebuffer tells the type of a renderbuffer's channels. */
    GLenum attachment = renderbuffer_parameter(gl, GL_RENDERBUFFER_DEPTH_SIZE) ? GL_DEPTH_ATTACHMENT
                        : renderbuffer_parameter(gl, GL_RENDERBUFFER_STENCIL_SIZE)
                            ? GL_STENCIL_ATTACHMENT
                            : GL_COLOR_ATTACHMENT0;
    gltap_guard_source_framebuffer(guard);
    gl->FramebufferRenderbuffer(GL_READ_FRAMEBUFFER, attachment, GL_RENDERBUFFER, image->name);
    GLenum format = (GLenum)renderbuffer_parameter(gl, GL_RENDERBUFFER_INTERNAL_FORMAT);
    image->texel =
        gltap_attachment_texel(gl, attachment, format >= GL_R8_SNORM && format <= GL_RGBA16_SNORM);
    image->texel.internal_format = format;
    return GLTAP_OK;
}
