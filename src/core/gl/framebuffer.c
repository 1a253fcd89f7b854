/* Describes the window, framebuffers' attachments and renderbuffers. */
#include "core/gl/image.h"

static GLint attachment_parameter(const GladGLContext *gl, GLenum attachment, GLenum name) {
    GLint value = 0;
    gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, name, &value);
    return value;
}

static GLint attached_type(const GladGLContext *gl, GLenum attachment) {
    return attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
}

/* NVIDIA raises an error when asked for the type of a signed normalised attachment. */
static struct texel attachment_texel(const GladGLContext *gl, GLenum attachment, bool is_snorm) {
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

struct texel gltap_attachment_texel(const GladGLContext *gl, GLenum attachment) {
    return attachment_texel(gl, attachment, false);
}

/* GL tells this of the draw framebuffer only. */
static GLint framebuffer_integer(struct guard *guard, GLuint framebuffer, GLenum name) {
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, framebuffer);
    return get_integer(guard->gl, name);
}

/* ---- Renderbuffers ---- */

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
        attachment_texel(gl, attachment, format >= GL_R8_SNORM && format <= GL_RGBA16_SNORM);
    image->texel.internal_format = format;
    return GLTAP_OK;
}

/* ---- The window ---- */

/* A window with one buffer calls it the front on desktop GL, except that an EGL pbuffer may call it
 * the back. */
static bool has_back_buffer(struct guard *guard) {
    GLint current = get_integer(guard->gl, GL_READ_BUFFER);
    return guard->driver->traits.embedded || current == GL_BACK || current == GL_BACK_LEFT ||
           framebuffer_integer(guard, 0, GL_DOUBLEBUFFER) ||
           /* Mesa answers this for whichever buffer there is. */
           (!guard->driver->mesa && attached_type(guard->gl, GL_BACK_LEFT) != GL_NONE);
}

static gltap_status describe_window_colour(struct guard *guard, bool front, struct image *image) {
    const GladGLContext *gl = guard->gl;
    if (guard->driver->traits.embedded) {
        image->target = GL_BACK;
        image->texel = gltap_attachment_texel(gl, GL_BACK);
        return front ? FAIL(GLTAP_ERR_UNSUPPORTED, "GLES cannot read the front buffer; submit the "
                                                   "back buffer before the swap")
                     : GLTAP_OK;
    }
    /* With one buffer, the name that it goes by is the only one that is sure to work. */
    bool single = front && !framebuffer_integer(guard, 0, GL_DOUBLEBUFFER);
    if (front && !single && image->samples && guard->driver->nvidia)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "NVIDIA does not read a multisampled window's front buffer reliably; submit "
                    "the back buffer before the swap");
    image->target = (!front || single) && has_back_buffer(guard) ? GL_BACK : GL_FRONT;
    image->texel = gltap_attachment_texel(gl, GL_BACK_LEFT);
    if (!image->texel.bits[0])
        image->texel = gltap_attachment_texel(gl, GL_FRONT_LEFT);
    return GLTAP_OK;
}

static gltap_status describe_window_depth(const GladGLContext *gl, bool stencil_only,
                                          struct image *image) {
    struct texel depth = gltap_attachment_texel(gl, GL_DEPTH);
    int stencil_bits = gltap_attachment_texel(gl, GL_STENCIL).stencil_bits;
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
    if (!context->system->window_size(context, &image->width, &image->height))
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

/* ---- Framebuffer objects ---- */

/* Leaves the framebuffer bound for reading. */
static gltap_status check_attachment(struct guard *guard, GLuint framebuffer, GLenum attachment) {
    const GladGLContext *gl = guard->gl;
    GLenum colours = (GLenum)guard->driver->colour_attachments;
    if (!gl->IsFramebuffer(framebuffer))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "this context has no framebuffer %u; contexts do not share framebuffers",
                    framebuffer);
    if (attachment - GL_COLOR_ATTACHMENT0 >= colours && attachment != GL_DEPTH_ATTACHMENT &&
        attachment != GL_STENCIL_ATTACHMENT)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "0x%x is no attachment of a framebuffer; use GL_COLOR_ATTACHMENT0 to %u, "
                    "GL_DEPTH_ATTACHMENT or GL_STENCIL_ATTACHMENT",
                    attachment, colours - 1);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, framebuffer);
    if (attached_type(gl, attachment) == GL_NONE)
        return FAIL(GLTAP_ERR_ARGUMENT, "framebuffer %u has nothing at attachment 0x%x",
                    framebuffer, attachment);
    GLenum completeness = gl->CheckFramebufferStatus(GL_READ_FRAMEBUFFER);
    if (completeness != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(GLTAP_ERR_ARGUMENT, "framebuffer %u is incomplete (status 0x%x)", framebuffer,
                    completeness);
    return GLTAP_OK;
}

static GLuint attached_name(const GladGLContext *gl, GLenum attachment) {
    return (GLuint)attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
}

/* Turns the attachment into a texture source, unless its target cannot be told. */
static bool find_texture(struct guard *guard, GLuint framebuffer, GLenum attachment,
                         struct image *image) {
    const GladGLContext *gl = guard->gl;
    GLint level = attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
    GLint layer = attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    GLenum face = (GLenum)attachment_parameter(gl, attachment,
                                               GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
    /* With this extension a plain texture takes multisampled drawing. */
    bool implicit =
        gl->EXT_multisampled_render_to_texture &&
        attachment_parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_SAMPLES_EXT);
    int samples = guard->driver->has.target_query || implicit
                      ? 0
                      : framebuffer_integer(guard, framebuffer, GL_SAMPLES);
    image->target = face ? face : gltap_attached_target(guard, image->name, level, samples);
    image->level = level;
    image->layer = face ? 0 : layer;
    return image->target != 0;
}

/* Such a framebuffer stores its rows in the opposite order to the one in which GL reads them. */
static bool is_flipped(const GladGLContext *gl) {
    GLint flipped = GL_FALSE;
    if (gl->MESA_framebuffer_flip_y && (gl->VERSION_4_3 || gl->ES_VERSION_3_1))
        gl->GetFramebufferParameteriv(GL_READ_FRAMEBUFFER, GL_FRAMEBUFFER_FLIP_Y_MESA, &flipped);
    return flipped;
}

/* The way in which GL offers to read it gives it away. */
static bool is_attached_snorm(struct guard *guard, GLuint framebuffer, GLenum attachment) {
    if (!guard->driver->nvidia || attachment == GL_DEPTH_ATTACHMENT ||
        attachment == GL_STENCIL_ATTACHMENT)
        return false;
    gltap_guard_read_buffer(guard, framebuffer, attachment);
    GLint format = get_integer(guard->gl, GL_IMPLEMENTATION_COLOR_READ_FORMAT);
    GLint type = get_integer(guard->gl, GL_IMPLEMENTATION_COLOR_READ_TYPE);
    return (type == GL_BYTE || type == GL_SHORT) &&
           (format == GL_RED || format == GL_RG || format == GL_RGB || format == GL_RGBA);
}

/* Keeps what is known of the image, and has it read where it is attached. */
static void borrow(struct guard *guard, GLuint framebuffer, GLenum attachment,
                   struct image *image) {
    const GladGLContext *gl = guard->gl;
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, framebuffer);
    GLenum internal_format = image->texel.internal_format;
    image->kind = IMAGE_BORROWED;
    image->name = framebuffer;
    image->target = attachment;
    image->outside_levels = false;
    image->samples = framebuffer_integer(guard, framebuffer, GL_SAMPLES);
    image->texel =
        attachment_texel(gl, attachment, is_attached_snorm(guard, framebuffer, attachment));
    image->texel.internal_format = internal_format;
    /* A framebuffer is as small as its smallest attachment, which only a read shows. */
    if (!image->samples)
        image->width = 0;
    if (attached_type(gl, GL_STENCIL_ATTACHMENT) != attached_type(gl, attachment) ||
        attached_name(gl, GL_STENCIL_ATTACHMENT) != attached_name(gl, attachment))
        image->texel.stencil_bits = 0;
}

gltap_status gltap_describe_attachment(struct guard *guard, GLuint framebuffer, GLenum attachment,
                                       struct image *image) {
    const GladGLContext *gl = guard->gl;
    if (attachment == GL_DEPTH_STENCIL_ATTACHMENT)
        attachment = GL_DEPTH_ATTACHMENT;
    gltap_status status = check_attachment(guard, framebuffer, attachment);
    if (status != GLTAP_OK)
        return status;

    /* An image that was deleted stays attached, but its name no longer leads to it. */
    GLint type = is_flipped(gl) ? GL_NONE : attached_type(gl, attachment);
    GLuint name = image->name = attached_name(gl, attachment);
    if (type == GL_RENDERBUFFER && gl->IsRenderbuffer(name))
        return gltap_describe_renderbuffer(guard, image);
    if (type == GL_TEXTURE && gl->IsTexture(name) &&
        find_texture(guard, framebuffer, attachment, image)) {
        status = gltap_describe_texture(guard, image);
        /* Mesa 22 says layer 0 of these, whichever is attached. */
        bool doubtful = guard->driver->mesa && !image->layer &&
                        (image->target == GL_TEXTURE_CUBE_MAP_ARRAY ||
                         image->target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY);
        /* What the framebuffer is complete with can be read through it, such as a lone cube face.
         */
        if (status == GLTAP_OK && !doubtful)
            return status;
    }
    borrow(guard, framebuffer, attachment, image);
    return GLTAP_OK;
}
