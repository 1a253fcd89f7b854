/* Describes textures. */
#include "core/source/attach.h"
#include "core/source/kinds.h"

enum { CUBE_FACES = 6 };

static const struct kind {
    GLenum target, binding;
    const char *name;
    GLenum size_limit; /* which bounds the levels; 0 if there is one level */
    bool layered, multisampled, refused;
    enum access access;
} kinds[] = {
#define KIND(suffix) GL_TEXTURE_##suffix, GL_TEXTURE_BINDING_##suffix, "GL_TEXTURE_" #suffix
    {KIND(2D), GL_MAX_TEXTURE_SIZE, .access = ACCESS_2D},
    {KIND(RECTANGLE), .access = ACCESS_RECTANGLE},
    {KIND(2D_ARRAY), GL_MAX_TEXTURE_SIZE, .layered = true, .access = ACCESS_ARRAY},
    {KIND(3D), GL_MAX_3D_TEXTURE_SIZE, .layered = true, .access = ACCESS_3D},
    {KIND(CUBE_MAP), GL_MAX_CUBE_MAP_TEXTURE_SIZE, .layered = true},
    {KIND(CUBE_MAP_ARRAY), GL_MAX_CUBE_MAP_TEXTURE_SIZE, .layered = true},
    {KIND(2D_MULTISAMPLE), .multisampled = true},
    {KIND(2D_MULTISAMPLE_ARRAY), .layered = true, .multisampled = true},
    {KIND(1D), .refused = true},
    {KIND(1D_ARRAY), .refused = true},
    {KIND(BUFFER), .refused = true},
};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

/* NULL if this context has no such target. */
static const struct kind *find_kind(const struct driver *driver, GLenum target) {
    if ((target == GL_TEXTURE_RECTANGLE && driver->traits.embedded) ||
        (target == GL_TEXTURE_CUBE_MAP_ARRAY && !driver->has.cube_arrays) ||
        (target == GL_TEXTURE_2D_MULTISAMPLE && !driver->has.multisample_textures) ||
        (target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY && !driver->has.multisample_arrays))
        return NULL;
    for (int i = 0; i < KIND_COUNT; i++)
        if (kinds[i].target == target)
            return &kinds[i];
    return NULL;
}

/* ---- Which target a texture has. Binding it to another would raise an error. ---- */

static bool can_tell_target(const struct driver *driver) {
    return driver->has.target_query || driver->has.bind_any_target;
}

static const struct kind *kind_of(struct guard *guard, GLuint texture) {
    const struct driver *driver = guard->driver;
    if (driver->has.target_query) {
        GLint target = 0;
        guard->gl->GetTextureParameteriv(texture, GL_TEXTURE_TARGET, &target);
        return find_kind(driver, (GLenum)target);
    }
    for (int i = 0; i < KIND_COUNT; i++)
        if (find_kind(driver, kinds[i].target))
            gltap_guard_texture(guard, kinds[i].target, kinds[i].binding, 0);
    guard->gl->BindTextures(driver->texture_unit, 1, &texture);
    for (int i = 0; i < KIND_COUNT; i++)
        if (find_kind(driver, kinds[i].target) && get_integer(guard->gl, kinds[i].binding))
            return &kinds[i];
    return NULL;
}

static bool is_layered(struct guard *guard, GLuint texture, int level) {
    GLint layered = GL_FALSE;
    gltap_guard_source_framebuffer(guard);
    guard->gl->FramebufferTexture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, level);
    guard->gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                   GL_FRAMEBUFFER_ATTACHMENT_LAYERED, &layered);
    return layered;
}

GLenum gltap_attached_target(struct guard *guard, GLuint texture, int level, int samples) {
    const struct driver *driver = guard->driver;
    if (can_tell_target(driver)) {
        const struct kind *kind = kind_of(guard, texture);
        return kind && !kind->refused ? kind->target : 0;
    }
    if (!driver->has.attach_any_target)
        return samples ? GL_TEXTURE_2D_MULTISAMPLE : 0;
    bool layered = is_layered(guard, texture, level);
    if (samples)
        return layered ? GL_TEXTURE_2D_MULTISAMPLE_ARRAY : GL_TEXTURE_2D_MULTISAMPLE;
    return !layered && driver->traits.embedded ? GL_TEXTURE_2D : 0;
}

static gltap_status bind(struct guard *guard, const struct kind *kind, GLuint texture) {
    const struct driver *driver = guard->driver;
    if (!guard->gl->IsTexture(texture))
        return FAIL(GLTAP_ERR_ARGUMENT, "this context has no texture %u", texture);
    const struct kind *actual = kind;
    if (can_tell_target(driver))
        actual = kind_of(guard, texture);
    else if (!driver->traits.embedded && is_layered(guard, texture, 0) != kind->layered)
        actual = NULL;
    if (actual == kind) {
        gltap_guard_texture(guard, kind->target, kind->binding, texture);
        if ((GLuint)get_integer(guard->gl, kind->binding) == texture)
            return GLTAP_OK;
        actual = NULL;
    }
    return FAIL(GLTAP_ERR_ARGUMENT, "texture %u is not a %s; set gltap_source.target to %s",
                texture, kind->name, actual ? actual->name : "the target that it was made with");
}

/* ---- Its size and texels ---- */

static gltap_status no_level(const struct image *image) {
    return FAIL(GLTAP_ERR_ARGUMENT, "texture %u has no image at level %d", image->name,
                image->level);
}

static gltap_status check_layers(const struct image *image, GLint count) {
    if ((int64_t)image->layer + image->layers > count)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%d layers from layer %d do not lie within texture %u, which has at most %d",
                    image->layers, image->layer, image->name, count);
    return GLTAP_OK;
}

static GLint level_parameter(const GladGLContext *gl, const struct image *image, int layer,
                             GLenum name) {
    GLint value = 0;
    gl->GetTexLevelParameteriv(image_target(image, layer), image->level, name, &value);
    return value;
}

/* A driver may store depth alone, or stencil alone, in texels that have room for both. Mesa then
 * gives the sizes of both. */
static void drop_padding(struct texel *texel) {
    switch (texel->internal_format) {
    case GL_DEPTH_COMPONENT:
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24:
    case GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F:
        texel->stencil_bits = 0;
        break;
    case GL_STENCIL_INDEX:
    case GL_STENCIL_INDEX1:
    case GL_STENCIL_INDEX4:
    case GL_STENCIL_INDEX8:
    case GL_STENCIL_INDEX16:
        texel->depth_bits = 0;
        break;
    default:
        break;
    }
}

static void query_texel(const GladGLContext *gl, struct image *image) {
    struct texel *texel = &image->texel;
    int layer = image->layer;
    texel->internal_format = (GLenum)level_parameter(gl, image, layer, GL_TEXTURE_INTERNAL_FORMAT);
    for (GLenum channel = 0; channel < 4; channel++)
        texel->bits[channel] = level_parameter(gl, image, layer, GL_TEXTURE_RED_SIZE + channel);
    if (!texel->bits[0]) {
        texel->depth_bits = level_parameter(gl, image, layer, GL_TEXTURE_DEPTH_SIZE);
        texel->stencil_bits = level_parameter(gl, image, layer, GL_TEXTURE_STENCIL_SIZE);
        drop_padding(texel);
    }
    texel->type = (GLenum)level_parameter(
        gl, image, layer, texel->depth_bits ? GL_TEXTURE_DEPTH_TYPE : GL_TEXTURE_RED_TYPE);
}

/* Each face of a cube map is an image of its own, and GL reads none unless they are all alike. */
static bool faces_are_alike(const GladGLContext *gl, const struct image *image) {
    for (int face = 0; face < CUBE_FACES; face++)
        if (level_parameter(gl, image, face, GL_TEXTURE_WIDTH) != image->width ||
            (GLenum)level_parameter(gl, image, face, GL_TEXTURE_INTERNAL_FORMAT) !=
                image->texel.internal_format)
            return false;
    return true;
}

static gltap_status query_level(const GladGLContext *gl, const struct kind *kind,
                                struct image *image) {
    bool cube = kind->target == GL_TEXTURE_CUBE_MAP;
    int layer = image->layer;
    image->width = level_parameter(gl, image, layer, GL_TEXTURE_WIDTH);
    image->height = level_parameter(gl, image, layer, GL_TEXTURE_HEIGHT);
    if (!image->width || !image->height)
        return no_level(image);
    if (level_parameter(gl, image, layer, GL_TEXTURE_COMPRESSED))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "texture %u is compressed; draw it into an uncompressed one", image->name);
    if (kind->multisampled)
        image->samples = level_parameter(gl, image, layer, GL_TEXTURE_SAMPLES);
    query_texel(gl, image);
    if (cube && !faces_are_alike(gl, image))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the faces of cube map %u differ at level %d; define all six alike",
                    image->name, image->level);
    image->every_layer = true;
    if (!kind->layered || cube)
        return GLTAP_OK;
    GLint count = level_parameter(gl, image, layer, GL_TEXTURE_DEPTH);
    image->every_layer = count == image->layers;
    return check_layers(image, count);
}

/* GLES 3.0 tells nothing of a texture's images, except through a framebuffer. */
static gltap_status try_level(struct guard *guard, const struct kind *kind, struct image *image) {
    static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT,
                                         GL_STENCIL_ATTACHMENT};
    GLenum limit = kind->target == GL_TEXTURE_3D ? kind->size_limit : GL_MAX_ARRAY_TEXTURE_LAYERS;
    TRY(check_layers(image, get_integer(guard->gl, limit)));
    for (size_t i = 0; i < sizeof attachments / sizeof *attachments; i++) {
        bool complete = gltap_attach(guard, image, attachments[i], 0);
        if (!complete && (image->level || image->outside_levels)) {
            gltap_guard_single_level(guard, image->target, image->level);
            complete = gltap_attach(guard, image, attachments[i], 0);
        }
        image->texel = gltap_attachment_texel(guard->gl, attachments[i], false);
        if (!complete)
            continue;
        int last = image->layer + image->layers - 1;
        return gltap_attach(guard, image, attachments[i], last) ? GLTAP_OK
                                                                : check_layers(image, last);
    }
    if (texel_is_colour(&image->texel) && !image->texel.bits[0])
        return no_level(image);
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "GLES 3.0 reads only what it can draw to, and texture %u is not such; draw it "
                "into an RGBA texture",
                image->name);
}

/* ---- Whether texelFetch gives what it stores ---- */

static bool format_fetches_unchanged(const struct texel *texel) {
    static const GLenum formats[] = {
        GL_RGBA8,          GL_RGBA,    GL_RGB8,    GL_RGB,    GL_RGB10_A2,
        GL_RGB10,          GL_RGBA16F, GL_RGB16F,  GL_RG16F,  GL_R16F,
        GL_R11F_G11F_B10F, GL_RGB9_E5, GL_RGBA32F, GL_RGB32F, GL_RG32F,
        GL_R32F,           GL_RG8,     GL_R8,      GL_RGBA16, GL_RGB16,
        GL_RG16,           GL_R16,     GL_BGRA,    GL_RED,
    };
    /* The precision at which narrower channels are widened is the hardware's business. */
    if (texel->bits[0] < 8)
        return false;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i] == texel->internal_format)
            return true;
    return false;
}

static GLint texture_parameter(const GladGLContext *gl, GLenum target, GLenum name) {
    GLint value = 0;
    gl->GetTexParameteriv(target, name, &value);
    return value;
}

static bool fetches_unchanged(const GladGLContext *gl, const struct image *image) {
    if (!format_fetches_unchanged(&image->texel))
        return false;
    for (GLenum channel = 0; channel < 4; channel++)
        if ((GLenum)texture_parameter(gl, image->target, GL_TEXTURE_SWIZZLE_R + channel) !=
            GL_RED + channel)
            return false;
    return true;
}

gltap_status gltap_describe_texture(struct guard *guard, struct image *image) {
    const GladGLContext *gl = guard->gl;
    image->kind = IMAGE_TEXTURE;
    GLenum face = image->target - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    if (face < CUBE_FACES) {
        if (image->layer || image->layers > 1)
            return FAIL(GLTAP_ERR_ARGUMENT, "one cube face has no layers; for several faces make "
                                            "the target GL_TEXTURE_CUBE_MAP");
        image->target = GL_TEXTURE_CUBE_MAP;
        image->layer = (int)face;
    }
    const struct kind *kind = find_kind(guard->driver, image->target);
    if (!kind || kind->refused)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "target 0x%x is none that gltap reads on this context; use a 2D, rectangle, "
                    "array, cube, 3D or multisampled texture, or GL_RENDERBUFFER",
                    image->target);
    TRY(bind(guard, kind, image->name));
    if (image->level && (!kind->size_limit || image->level > 30 ||
                         get_integer(gl, kind->size_limit) >> image->level == 0))
        return no_level(image);
    if (!kind->layered || kind->target == GL_TEXTURE_CUBE_MAP)
        TRY(check_layers(image, kind->layered ? CUBE_FACES : 1));
    GLint base = kind->size_limit ? texture_parameter(gl, kind->target, GL_TEXTURE_BASE_LEVEL) : 0;
    image->outside_levels =
        kind->size_limit &&
        (image->level < base ||
         image->level > texture_parameter(gl, kind->target, GL_TEXTURE_MAX_LEVEL));
    if (!guard->driver->has.level_queries)
        return try_level(guard, kind, image);

    TRY(query_level(gl, kind, image));
    /* Our sampler wants no mipmaps, so a base level that exists makes the texture complete. */
    if (kind->access != ACCESS_BUFFER && image->level == base && !image->outside_levels &&
        fetches_unchanged(gl, image))
        image->access = kind->access;
    return GLTAP_OK;
}
