#include "core/source/attach.h"

struct texel gltap_attachment_texel(const GladGLContext *gl, GLenum attachment, bool is_snorm) {
    struct texel texel = {0};
    if (attached_type(gl, attachment) == GL_NONE)
        return texel;
    for (GLenum channel = 0; channel < 4; channel++)
        texel.bits[channel] =
            attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + channel);
    texel.depth_bits = attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    texel.stencil_bits =
        attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
    texel.type = is_snorm ? GL_SIGNED_NORMALIZED
                          : (GLenum)attachment_parameter(gl, attachment,
                                                         GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    return texel;
}

bool gltap_attach(struct guard *guard, const struct image *image, GLenum attachment, int layer) {
    const GladGLContext *gl = guard->gl;
    GLenum target = image->target;
    gltap_guard_source_framebuffer(guard);
    if (image->kind == IMAGE_RENDERBUFFER)
        gl->FramebufferRenderbuffer(GL_READ_FRAMEBUFFER, attachment, GL_RENDERBUFFER, image->name);
    else if (target == GL_TEXTURE_2D || target == GL_TEXTURE_RECTANGLE ||
             target == GL_TEXTURE_2D_MULTISAMPLE || target == GL_TEXTURE_CUBE_MAP)
        gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, attachment, image_target(image, layer),
                                 image->name, image->level);
    else
        gl->FramebufferTextureLayer(GL_READ_FRAMEBUFFER, attachment, image->name, image->level,
                                    layer);
    gl->ReadBuffer(colour_buffer(attachment));
    return gl->CheckFramebufferStatus(GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

bool gltap_select_layer(struct guard *guard, const struct image *image, int layer) {
    bool own = image->kind == IMAGE_TEXTURE || image->kind == IMAGE_RENDERBUFFER;
    if (guard->driver->quirks.reads_need_draw_framebuffer)
        gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER,
                                own ? guard->driver->stamp_framebuffer : image->name);
    if (own)
        return gltap_attach(guard, image, texel_attachment(&image->texel), layer);
    if (texel_is_colour(&image->texel))
        gltap_guard_read_buffer(guard, image->name, image->target);
    else if (image->kind == IMAGE_BORROWED) /* Mesa clips every read to the colour buffer's size. */
        gltap_guard_read_buffer(guard, image->name, GL_NONE);
    else
        gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, image->name);
    return true;
}

/* Drivers refuse a level, or read black from it, if it lies outside the texture's range of levels
 * or if that range is incomplete. The level then becomes the whole range until the guard ends. */
bool gltap_select_first_layer(struct guard *guard, const struct image *image) {
    if (!image->outside_levels && gltap_select_layer(guard, image, image->layer))
        return true;
    if (image->kind != IMAGE_TEXTURE || image->samples)
        return false;
    if (image->target != GL_TEXTURE_RECTANGLE)
        gltap_guard_single_level(guard, image->target, image->level);
    return gltap_select_layer(guard, image, image->layer);
}

gltap_status gltap_refuse_unattachable(const struct image *image) {
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "this context reads only what it can draw to, and the source's format (0x%x) is "
                "not such; draw it into an RGBA texture",
                image->texel.internal_format);
}

gltap_status gltap_check_offered(const GladGLContext *gl, const struct reading *reading) {
    if (reading->must_be_offered &&
        ((GLenum)get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_FORMAT) != reading->format ||
         (GLenum)get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_TYPE) != reading->type))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this GLES driver does not read the source's packed texels as they are "
                    "stored; draw them into a texture with whole channels");
    return GLTAP_OK;
}
