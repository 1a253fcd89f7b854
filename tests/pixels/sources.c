#include "sources.h"

#include "support/objects.h"

#include <stdlib.h>
#include <string.h>

static bool is_multisampled_texture(GLenum target) {
    return target == GL_TEXTURE_2D_MULTISAMPLE || target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
}

static bool has_third_dimension(GLenum target) {
    return target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_3D ||
           target == GL_TEXTURE_CUBE_MAP_ARRAY || target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
}

static GLenum attachment_point(const struct texel_format *format, GLenum colour) {
    if (format->kind == TEXEL_DEPTH_STENCIL)
        return GL_DEPTH_STENCIL_ATTACHMENT;
    if (format->kind == TEXEL_DEPTH)
        return GL_DEPTH_ATTACHMENT;
    return format->kind == TEXEL_STENCIL ? GL_STENCIL_ATTACHMENT : colour;
}

static bool is_complete(void) {
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

/* Before GL 4.1 a framebuffer is incomplete while it draws to or reads an empty attachment. */
static GLuint framebuffer_for(GLenum point) {
    bool colour = point >= GL_COLOR_ATTACHMENT0 && point <= GL_COLOR_ATTACHMENT3;
    GLenum buffers[4] = {GL_NONE};
    GLuint framebuffer = test_framebuffer(0);
    if (colour)
        buffers[point - GL_COLOR_ATTACHMENT0] = point;
    glDrawBuffers(4, buffers);
    glReadBuffer(colour ? point : GL_NONE);
    return framebuffer;
}

/* ---- What the context has ---- */

static bool has_version(const struct test_context *context, int gl, int gles) {
    return context->version >= (context->gles ? gles : gl);
}

static bool has_target(const struct test_context *context, GLenum target) {
    enum { NEVER = 99 };
    switch (target) {
    case GL_TEXTURE_RECTANGLE:
        return has_version(context, 33, NEVER);
    case GL_TEXTURE_CUBE_MAP_ARRAY:
        return has_version(context, 40, 32);
    case GL_TEXTURE_2D_MULTISAMPLE:
        return has_version(context, 33, 31);
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY:
        return has_version(context, 33, 32);
    default:
        return true;
    }
}

static bool has_texture_format(const struct test_context *context,
                               const struct texel_format *format) {
    if (format->kind == TEXEL_STENCIL)
        return has_version(context, 44, 32);
    if (format->internal == GL_RGB565)
        return has_version(context, 41, 30) || test_has_extension("GL_ARB_ES2_compatibility");
    if (context->gles && format->kind <= TEXEL_SNORM && format->bits[0] == 16)
        return context->version >= 31 && test_has_extension("GL_EXT_texture_norm16");
    return true;
}

/* The bits of the first channel as an attachment, or 0 if the format cannot be one. */
static int attached_bits(const struct texel_format *format) {
    GLenum point = attachment_point(format, GL_COLOR_ATTACHMENT0);
    GLuint texture = test_texture(format->internal, 1, 1, format->format, format->type, NULL);
    GLuint framebuffer = framebuffer_for(point);
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, texture, 0);
    bool depth = texel_has_depth(format);
    GLint bits = 0;
    if (is_complete())
        glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : point,
                                              depth ? GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE
                                                    : GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE,
                                              &bits);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(1, &texture);
    return bits;
}

static bool is_renderable(const struct texel_format *format) {
    return format->kind == TEXEL_STENCIL || attached_bits(format) > 0;
}

static int most_samples(const struct test_context *context, const struct source_plan *plan,
                        const struct texel_format *format) {
    GLint most = 0;
    if (context->gles && context->version == 30 && texel_is_integer(format))
        return 0;
    if (has_version(context, 42, 30))
        glGetInternalformativ(plan->target, format->internal, GL_SAMPLES, 1, &most);
    else
        glGetIntegerv(texel_is_integer(format) ? GL_MAX_INTEGER_SAMPLES
                                               : GL_MAX_COLOR_TEXTURE_SAMPLES,
                      &most);
    return most;
}

static bool is_texture_only_on_gles(const struct texel_format *format) {
    return texel_channels(format) == 3 && !texel_is_packed(format) && format->internal != GL_RGB8;
}

static bool can_draw(const struct test_context *context, const struct source_plan *plan,
                     const struct texel_format *format) {
    /* These may be attachable as textures on a driver that has no such renderbuffer. */
    if (format->internal == GL_RGB9_E5 || (context->gles && is_texture_only_on_gles(format)))
        return false;
    if (format->internal == GL_SRGB8_ALPHA8 && !paint_controls_srgb(context))
        return false;
    return is_renderable(format) &&
           (!plan->samples || plan->samples <= most_samples(context, plan, format));
}

static bool can_make(const struct test_context *context, const struct source_plan *plan,
                     const struct texel_format *format) {
    bool drawn = plan->target == GL_RENDERBUFFER || plan->samples;
    bool immutable = plan->storage == SOURCE_IMMUTABLE;
    bool unsized = format->internal == format->format;
    if (format->kind == TEXEL_STENCIL && plan->target == GL_RENDERBUFFER)
        return can_draw(context, plan, format);
    if (!has_target(context, plan->target) || !has_texture_format(context, format))
        return false;
    if (unsized && (drawn || immutable))
        return false;
    if (immutable && !has_version(context, 42, 30) && !test_has_extension("GL_ARB_texture_storage"))
        return false;
    if (plan->naming == SOURCE_BY_LAYERED && !has_version(context, 33, 32))
        return false;
    if (plan->target == GL_TEXTURE_3D && (texel_has_depth(format) || texel_has_stencil(format)))
        return false;
    /* A driver may store a format in more bits than were asked for; the image is then another. */
    int bits = format->kind == TEXEL_STENCIL ? 0 : attached_bits(format);
    if (bits && bits != format->bits[0])
        return false;
    return !drawn || can_draw(context, plan, format);
}

/* ---- Textures ---- */

struct extent {
    int width, height, depth;
};

static int resize_side(int side, int from_level, int to_level) {
    int resized = (side << from_level) >> to_level;
    return resized ? resized : 1;
}

static struct extent extent_at(const struct source_plan *plan, const struct image *image,
                               int level) {
    return (struct extent){resize_side(image->width, plan->level, level),
                           resize_side(image->height, plan->level, level),
                           plan->target == GL_TEXTURE_3D
                               ? resize_side(image->layers, plan->level, level)
                               : image->layers};
}

static int level_count(const struct source_plan *plan, const struct image *image) {
    if (plan->target == GL_TEXTURE_RECTANGLE)
        return 1;
    int side = image->width > image->height ? image->width : image->height;
    int count = plan->level + 1;
    for (; side > 1; side /= 2)
        count++;
    /* One smaller level is enough to be mistaken for the right one. */
    int wanted = (plan->base_level > plan->level ? plan->base_level : plan->level) + 1;
    return wanted < count ? wanted : count;
}

static void define_level(const struct source_plan *plan, const struct image *image, int level) {
    const struct texel_format *format = image->format;
    struct extent size = extent_at(plan, image, level);
    GLenum first =
        plan->target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : plan->target;
    if (has_third_dimension(plan->target))
        glTexImage3D(plan->target, level, (GLint)format->internal, size.width, size.height,
                     size.depth, 0, format->format, format->type, NULL);
    else
        for (int face = 0; face < image->layers; face++)
            glTexImage2D(first + face, level, (GLint)format->internal, size.width, size.height, 0,
                         format->format, format->type, NULL);
}

static void define_levels(const struct source_plan *plan, const struct image *image) {
    struct extent size = extent_at(plan, image, 0);
    int count = level_count(plan, image);
    GLenum internal = image->format->internal;
    if (plan->storage == SOURCE_LONE_LEVEL)
        define_level(plan, image, plan->level);
    else if (plan->storage == SOURCE_MUTABLE)
        for (int level = 0; level < count; level++)
            define_level(plan, image, level);
    else if (has_third_dimension(plan->target))
        glTexStorage3D(plan->target, count, internal, size.width, size.height, size.depth);
    else
        glTexStorage2D(plan->target, count, internal, size.width, size.height);
    if (plan->storage == SOURCE_MUTABLE && !plan->filtered && plan->target != GL_TEXTURE_RECTANGLE)
        glTexParameteri(plan->target, GL_TEXTURE_MAX_LEVEL, count - 1);
}

static void upload(const struct source_plan *plan, const struct image *image) {
    const struct texel_format *format = image->format;
    GLenum first =
        plan->target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : plan->target;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (has_third_dimension(plan->target))
        glTexSubImage3D(plan->target, plan->level, 0, 0, 0, image->width, image->height,
                        image->layers, format->format, format->type, image->texels);
    else
        for (int face = 0; face < image->layers; face++)
            glTexSubImage2D(first + face, plan->level, 0, 0, image->width, image->height,
                            format->format, format->type, image_texel(image, 0, 0, face));
}

static void set_sampling(const struct source_plan *plan, const struct texel_format *format) {
    if (plan->base_level && plan->base_level <= plan->level)
        glTexParameteri(plan->target, GL_TEXTURE_BASE_LEVEL, plan->base_level);
    if (plan->skips_decode && test_has_extension("GL_EXT_texture_sRGB_decode"))
        glTexParameteri(plan->target, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
    if (plan->filtered && texel_has_depth(format))
        glTexParameteri(plan->target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    if (plan->filtered)
        return;
    glTexParameteri(plan->target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(plan->target, GL_TEXTURE_MIN_FILTER,
                    plan->level ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
}

static void set_swizzle(const struct test_context *context, GLenum target,
                        const struct texel_format *format) {
    static const GLint swizzle[] = {GL_BLUE, GL_ONE, GL_RED, GL_ZERO};
    for (int channel = 0; channel < 4; channel++)
        glTexParameteri(target, GL_TEXTURE_SWIZZLE_R + channel, swizzle[channel]);
    if (format->kind == TEXEL_DEPTH_STENCIL && has_version(context, 43, 31))
        glTexParameteri(target, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
}

static void define_multisampled(const struct test_context *context, const struct source_plan *plan,
                                const struct image *image) {
    GLenum internal = image->format->internal;
    bool immutable = context->gles || (plan->storage == SOURCE_IMMUTABLE && context->version >= 43);
    if (has_third_dimension(plan->target))
        (immutable ? glTexStorage3DMultisample : glTexImage3DMultisample)(
            plan->target, plan->samples, internal, image->width, image->height, image->layers, 1);
    else
        (immutable ? glTexStorage2DMultisample : glTexImage2DMultisample)(
            plan->target, plan->samples, internal, image->width, image->height, 1);
}

static GLuint create_texture(const struct test_context *context, const struct source_plan *plan,
                             const struct image *image) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(plan->target, texture);
    if (is_multisampled_texture(plan->target)) {
        define_multisampled(context, plan, image);
    } else {
        define_levels(plan, image);
        upload(plan, image);
        set_sampling(plan, image->format);
    }
    if (plan->swizzled)
        set_swizzle(context, plan->target, image->format);
    return texture;
}

/* ---- Framebuffers ---- */

static void attach(const struct source_plan *plan, const struct source *source, GLenum point,
                   int layer) {
    if (source->renderbuffer)
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, source->renderbuffer);
    else if (has_third_dimension(plan->target))
        glFramebufferTextureLayer(GL_FRAMEBUFFER, point, source->texture, plan->level, layer);
    else
        glFramebufferTexture2D(GL_FRAMEBUFFER, point,
                               plan->target == GL_TEXTURE_CUBE_MAP
                                   ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)layer
                                   : plan->target,
                               source->texture, plan->level);
}

static bool paint_layers(struct painter *painter, const struct source_plan *plan,
                         const struct image *image, const struct source *source) {
    GLenum point = attachment_point(image->format, GL_COLOR_ATTACHMENT0);
    GLuint framebuffer = framebuffer_for(point);
    bool complete = true;
    for (int layer = 0; complete && layer < image->layers; layer++) {
        attach(plan, source, point, layer);
        complete = is_complete();
        if (complete)
            paint(painter, image, layer);
    }
    glDeleteFramebuffers(1, &framebuffer);
    return complete;
}

/* The neighbour is the one that is read, so that reading the default gives the wrong picture. */
static void add_neighbour(const struct source_plan *plan, GLenum point, struct source *source) {
    GLenum other = point == GL_COLOR_ATTACHMENT0 ? GL_COLOR_ATTACHMENT1 : GL_COLOR_ATTACHMENT0;
    source->neighbour = test_renderbuffer(GL_RGBA8, plan->neighbour_side, plan->neighbour_side, 0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, other, GL_RENDERBUFFER, source->neighbour);
    glReadBuffer(other);
}

static bool name_by_framebuffer(const struct source_plan *plan, const struct image *image,
                                struct source *source) {
    GLenum asked = plan->request.attachment;
    GLenum point = attachment_point(image->format, asked ? asked : GL_COLOR_ATTACHMENT0);
    source->framebuffer = framebuffer_for(point);
    if (plan->naming == SOURCE_BY_LAYERED)
        glFramebufferTexture(GL_FRAMEBUFFER, point, source->texture, plan->level);
    else
        attach(plan, source, point, plan->request.layer);
    if (plan->neighbour_side)
        add_neighbour(plan, point, source);
    source->request.framebuffer = source->framebuffer;
    source->request.layer = 0;
    return is_complete();
}

static bool name_source(const struct source_plan *plan, const struct image *image,
                        struct source *source) {
    if (plan->naming == SOURCE_BY_ATTACHMENT || plan->naming == SOURCE_BY_LAYERED)
        return name_by_framebuffer(plan, image, source);
    gltap_source *request = &source->request;
    request->texture = source->texture ? source->texture : source->renderbuffer;
    request->target = plan->target == GL_TEXTURE_2D ? 0 : plan->target;
    request->level = plan->level;
    if (plan->naming == SOURCE_BY_FACE) {
        request->target = GL_TEXTURE_CUBE_MAP_POSITIVE_X + request->layer;
        request->layer = 0;
    }
    return true;
}

/* This comes last: NVIDIA loses a level that is first attached while it lies below the base. */
static bool raise_base_level(const struct source_plan *plan, const struct source *source) {
    if (plan->base_level <= plan->level)
        return true;
    glTexParameteri(plan->target, GL_TEXTURE_BASE_LEVEL, plan->base_level);
    return !source->framebuffer || is_complete();
}

static void paint_window(struct painter *painter, const struct source_plan *plan,
                         const struct image *image) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    if (plan->request.attachment == GL_FRONT)
        glDrawBuffer(GL_FRONT);
    paint(painter, image, 0);
    if (plan->request.attachment == GL_FRONT)
        glDrawBuffer(GL_BACK);
}

bool source_create(struct painter *painter, const struct source_plan *plan,
                   const struct image *image, struct source *source) {
    *source = (struct source){.request = plan->request};
    if (!plan->target) {
        paint_window(painter, plan, image);
        return true;
    }
    if (!can_make(painter->context, plan, image->format))
        return false;
    if (plan->target == GL_RENDERBUFFER)
        source->renderbuffer =
            test_renderbuffer(image->format->internal, image->width, image->height, plan->samples);
    else
        source->texture = create_texture(painter->context, plan, image);
    bool drawn = source->renderbuffer || plan->samples;
    if ((!drawn || paint_layers(painter, plan, image, source)) &&
        name_source(plan, image, source) && raise_base_level(plan, source))
        return true;
    source_destroy(source);
    return false;
}

void source_destroy(const struct source *source) {
    glDeleteFramebuffers(1, &source->framebuffer);
    glDeleteTextures(1, &source->texture);
    glDeleteRenderbuffers(1, &source->renderbuffer);
    glDeleteRenderbuffers(1, &source->neighbour);
}

/* ---- Reading back without the library ---- */

/* Makes the source, alone in the bound framebuffer. Destroy it whatever the result. */
static bool attach_alone(struct painter *painter, const struct source_plan *plan,
                         const struct image *image, struct source *source) {
    struct source_plan alone = *plan;
    alone.naming = SOURCE_BY_NAME;
    alone.neighbour_side = 0;
    if (!plan->target || !source_create(painter, &alone, image, source)) {
        *source = (struct source){0};
        return !plan->target;
    }
    if (source->texture && !plan->samples && plan->target != GL_TEXTURE_RECTANGLE) {
        glTexParameteri(plan->target, GL_TEXTURE_BASE_LEVEL, plan->level);
        glTexParameteri(plan->target, GL_TEXTURE_MAX_LEVEL, plan->level);
    }
    return name_by_framebuffer(&alone, image, source);
}

bool source_is_attachable(struct painter *painter, const struct source_plan *plan,
                          const struct image *image) {
    struct source source;
    bool attachable = attach_alone(painter, plan, image, &source);
    source_destroy(&source);
    return attachable;
}

bool source_is_offered_as_stored(struct painter *painter, const struct source_plan *plan,
                                 const struct image *image) {
    struct source source;
    GLint type = 0;
    GLint format = 0;
    if (attach_alone(painter, plan, image, &source)) {
        glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
        glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_FORMAT, &format);
    }
    source_destroy(&source);
    return (GLenum)type == image->format->type && (GLenum)format == image->format->format;
}

/* Copies the first layer of a source that was drawn to a 2D texture, which stays bound. */
static GLuint blit_to_texture(const struct source_plan *plan, const struct image *image,
                              const struct source *source) {
    const struct texel_format *format = image->format;
    GLenum point = attachment_point(format, GL_COLOR_ATTACHMENT0);
    GLuint texture = test_texture(format->internal, image->width, image->height, format->format,
                                  format->type, NULL);
    GLuint framebuffers[2] = {0};
    if (plan->target) {
        framebuffers[0] = framebuffer_for(point);
        attach(plan, source, point, 0);
    }
    framebuffers[1] = framebuffer_for(point);
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, texture, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[0]);
    glBlitFramebuffer(0, 0, image->width, image->height, 0, 0, image->width, image->height,
                      GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT,
                      GL_NEAREST);
    glDeleteFramebuffers(2, framebuffers);
    return texture;
}

long source_altered_texels(struct painter *painter, const struct source_plan *plan,
                           const struct image *image) {
    const struct texel_format *format = image->format;
    struct source source;
    if (painter->context->gles || plan->request.attachment == GL_FRONT ||
        !has_texture_format(painter->context, format) ||
        !source_create(painter, plan, image, &source))
        return -1;
    bool drawn = !source.texture || plan->samples;
    GLuint copy = drawn ? blit_to_texture(plan, image, &source) : 0;
    GLenum target = drawn ? GL_TEXTURE_2D : plan->target;
    struct image read = image_create(format->internal, image->width, image->height, image->layers);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTexImage(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target,
                  plan->level, format->format, format->type, read.texels);
    long altered = 0;
    for (long index = 0; index < (long)image->width * image->height; index++) {
        uint8_t raw[2][16];
        texel_raw(format, image->texels + index * format->bytes, raw[0]);
        texel_raw(format, read.texels + index * format->bytes, raw[1]);
        altered += memcmp(raw[0], raw[1], format->bytes) != 0;
    }
    free(read.texels);
    glDeleteTextures(1, &copy);
    source_destroy(&source);
    return altered;
}
