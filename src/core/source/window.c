/* Describes the window, or the pbuffer that stands for one. */
#include "core/source/attach.h"
#include "core/source/kinds.h"

#include <string.h>

/* A window with one buffer calls it the front on desktop GL, except that an EGL pbuffer may call it
 * the back. */
static bool has_back_buffer(struct guard *guard) {
    GLint current = get_integer(guard->gl, GL_READ_BUFFER);
    return guard->driver->traits.embedded || current == GL_BACK || current == GL_BACK_LEFT ||
           framebuffer_integer(guard, 0, GL_DOUBLEBUFFER) ||
           (!guard->driver->quirks.invents_back_buffer &&
            attached_type(guard->gl, GL_BACK_LEFT) != GL_NONE);
}

/* The format of a renderbuffer that the window's colour can be resolved into unchanged, or 0. */
static GLenum matching_format(const struct driver *driver, const struct texel *texel) {
    const bool desktop = !driver->traits.embedded;
    const bool halves = desktop || driver->gl.EXT_color_buffer_half_float;
    const struct {
        GLenum internal_format, type;
        int bits[4];
        bool exists;
    } formats[] = {
        {GL_RGBA8, GL_UNSIGNED_NORMALIZED, {8, 8, 8, 8}, true},
        {GL_RGB8, GL_UNSIGNED_NORMALIZED, {8, 8, 8, 0}, true},
        {GL_RGB565, GL_UNSIGNED_NORMALIZED, {5, 6, 5, 0}, !desktop || driver->gl.VERSION_4_1},
        {GL_RGB5_A1, GL_UNSIGNED_NORMALIZED, {5, 5, 5, 1}, true},
        {GL_RGBA4, GL_UNSIGNED_NORMALIZED, {4, 4, 4, 4}, true},
        {GL_RGB10_A2, GL_UNSIGNED_NORMALIZED, {10, 10, 10, 2}, true},
        {GL_RGB10, GL_UNSIGNED_NORMALIZED, {10, 10, 10, 0}, desktop},
        {GL_RGBA16, GL_UNSIGNED_NORMALIZED, {16, 16, 16, 16}, desktop},
        {GL_RGB16, GL_UNSIGNED_NORMALIZED, {16, 16, 16, 0}, desktop},
        {GL_RGBA16F, GL_FLOAT, {16, 16, 16, 16}, halves},
        {GL_RGB16F, GL_FLOAT, {16, 16, 16, 0}, halves},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].exists && formats[i].type == texel->type &&
            memcmp(formats[i].bits, texel->bits, sizeof texel->bits) == 0)
            return formats[i].internal_format;
    return 0;
}

static gltap_status find_window_colour(struct guard *guard, bool front, struct image *image) {
    const GladGLContext *gl = guard->gl;
    if (guard->driver->traits.embedded) {
        image->target = GL_BACK;
        image->texel = gltap_attachment_texel(gl, GL_BACK, false);
        return front ? FAIL(GLTAP_ERR_UNSUPPORTED, "GLES cannot read the front buffer; submit the "
                                                   "back buffer before the swap")
                     : GLTAP_OK;
    }
    /* With one buffer, the name that it goes by is the only one that is sure to work. */
    bool single = front && !framebuffer_integer(guard, 0, GL_DOUBLEBUFFER);
    if (front && !single && image->samples && guard->driver->quirks.misreads_multisampled_front)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "NVIDIA does not read a multisampled window's front buffer reliably; submit "
                    "the back buffer before the swap");
    image->target = (!front || single) && has_back_buffer(guard) ? GL_BACK : GL_FRONT;
    image->texel = gltap_attachment_texel(gl, GL_BACK_LEFT, false);
    if (!image->texel.bits[0])
        image->texel = gltap_attachment_texel(gl, GL_FRONT_LEFT, false);
    return GLTAP_OK;
}

static gltap_status describe_window_colour(struct guard *guard, bool front, struct image *image) {
    TRY(find_window_colour(guard, front, image));
    if (image->samples)
        image->texel.internal_format = matching_format(guard->driver, &image->texel);
    return GLTAP_OK;
}

static gltap_status describe_window_depth(const GladGLContext *gl, bool stencil_only,
                                          struct image *image) {
    struct texel depth = gltap_attachment_texel(gl, GL_DEPTH, false);
    int stencil_bits = gltap_attachment_texel(gl, GL_STENCIL, false).stencil_bits;
    image->texel = (struct texel){
        .type = depth.type, .depth_bits = depth.depth_bits, .stencil_bits = stencil_bits};
    if (stencil_only ? stencil_bits : depth.depth_bits)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT, "the window has no %s buffer; ask for one when creating it",
                stencil_only ? "stencil" : "depth");
}

gltap_status gltap_describe_window(struct guard *guard, GLenum attachment, struct image *image) {
    const struct context *context = guard->driver->context;
    image->kind = IMAGE_WINDOW;
    image->upside_down = true;
    if (!image->width && !context->system->window_size(context, &image->width, &image->height))
        return FAIL(GLTAP_ERR_ARGUMENT, "this context has no window or pbuffer to read; name a "
                                        "texture or a framebuffer in gltap_source");
    if (image->width <= 0 || image->height <= 0)
        return GLTAP_SKIPPED;
    image->samples = framebuffer_integer(guard, 0, GL_SAMPLES);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, 0);
    switch (attachment) {
    case 0:
    case GL_BACK:
    case GL_BACK_LEFT:
    case GL_COLOR:
    case GL_COLOR_ATTACHMENT0:
        return describe_window_colour(guard, false, image);
    case GL_FRONT:
    case GL_FRONT_LEFT:
        return describe_window_colour(guard, true, image);
    case GL_DEPTH:
    case GL_DEPTH_ATTACHMENT:
    case GL_DEPTH_STENCIL:
    case GL_DEPTH_STENCIL_ATTACHMENT:
        return describe_window_depth(guard->gl, false, image);
    case GL_STENCIL:
    case GL_STENCIL_ATTACHMENT:
        return describe_window_depth(guard->gl, true, image);
    default:
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the window has no attachment 0x%x; use GL_BACK, GL_FRONT, GL_DEPTH or "
                    "GL_STENCIL",
                    attachment);
    }
}
