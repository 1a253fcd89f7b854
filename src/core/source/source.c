#include "core/source/source.h"
#include "core/source/kinds.h"
#include "core/source/reading.h"

#include <string.h>

static gltap_status check_numbers(const gltap_source *source) {
    static const uint64_t zero[sizeof source->reserved / sizeof *source->reserved];
    if (memcmp(source->reserved, zero, sizeof zero) != 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_source.reserved is not zero; zero the struct first, "
                                        "or use a newer gltap");
    if (source->level < 0 || source->layer < 0 || source->layers < 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "level %d, layer %d, layers %d: none may be negative",
                    source->level, source->layer, source->layers);
    if (!source->texture && source->target && source->target != GL_TEXTURE_2D)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "gltap_source has target 0x%x but no texture; name one, or leave target 0 to "
                    "read a framebuffer",
                    source->target);
    bool is_texture = source->texture && source->target != GL_RENDERBUFFER;
    if (!is_texture && (source->level || source->layer || source->layers > 1))
        return FAIL(GLTAP_ERR_ARGUMENT, "level, layer and layers are for textures; name the "
                                        "texture itself, or leave them 0");
    return GLTAP_OK;
}

static gltap_status describe(struct guard *guard, const struct held_size *held,
                             const gltap_source *source, enum model model, struct image *image) {
    if (source->texture) {
        image->name = source->texture;
        image->target = source->target ? source->target : GL_TEXTURE_2D;
        return image->target == GL_RENDERBUFFER ? gltap_describe_renderbuffer(guard, image)
                                                : gltap_describe_texture(guard, image);
    }
    GLenum attachment = source->attachment;
    if (!attachment && model == MODEL_DEPTH)
        attachment = GL_DEPTH_ATTACHMENT;
    if (!source->framebuffer) {
        image->width = held->width;
        image->height = held->height;
        return gltap_describe_window(guard, attachment, image);
    }
    return gltap_describe_attachment(guard, source->framebuffer,
                                     attachment ? attachment : GL_COLOR_ATTACHMENT0, image);
}

/* Of an image that has depth and stencil, keeps what was asked for. */
static gltap_status choose_aspect(struct texel *texel, GLenum attachment, enum model model) {
    if (attachment == GL_STENCIL_ATTACHMENT || attachment == GL_STENCIL) {
        if (!texel->stencil_bits)
            return FAIL(GLTAP_ERR_ARGUMENT, "the source has no stencil; leave attachment 0");
        texel->depth_bits = 0;
    } else if (attachment == GL_DEPTH_ATTACHMENT && !texel->depth_bits) {
        return FAIL(GLTAP_ERR_ARGUMENT, "the source has no depth; leave attachment 0");
    } else if (model == MODEL_DEPTH && texel->depth_bits) {
        texel->stencil_bits = 0;
    }
    return GLTAP_OK;
}

static gltap_status check_samples(const struct driver *driver, const struct image *image,
                                  enum model model) {
    const struct texel *texel = &image->texel;
    if (!image->samples)
        return GLTAP_OK;
    if (texel->depth_bits && driver->quirks.may_average_depth)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the depth is multisampled, and this driver may average "
                                           "its samples; resolve it first");
    if (texel->depth_bits == 24 && driver->quirks.resolve_changes_depth24)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "the depth is multisampled, and this software renderer changes 24-bit depth as "
                    "it resolves; use 16 or 32 bits");
    if (model == MODEL_RAW && texel_is_colour(texel) && texel->type != GL_INT &&
        texel->type != GL_UNSIGNED_INT)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "the source is multisampled, and GL averages its "
                    "colours, which RAW never does; ask for a colour format");
    if (image->kind == IMAGE_BORROWED && !texel->internal_format)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the multisampled attachment has been deleted, so its "
                                           "format is unknown; keep it until the capture ends");
    return GLTAP_OK;
}

static gltap_status settle_window_size(struct guard *guard, struct probe *probe,
                                       struct image *image) {
    if (!probe->held.width)
        TRY(gltap_confirm_window_size(guard, probe, image));
    probe->held = (struct held_size){.used = true, .width = image->width, .height = image->height};
    return GLTAP_OK;
}

static gltap_status place_crop(const gltap_source *source, struct image *image) {
    int64_t width = source->width ? source->width : (int64_t)image->width - source->x;
    int64_t height = source->height ? source->height : (int64_t)image->height - source->y;
    if (source->x < 0 || source->y < 0 || width < 1 || height < 1 ||
        source->x + width > image->width || source->y + height > image->height)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the rectangle %dx%d at (%d, %d) does not lie within the source, which is "
                    "%dx%d; a width or height of 0 takes the rest",
                    source->width, source->height, source->x, source->y, image->width,
                    image->height);
    image->crop = (struct rectangle){source->x, source->y, (int)width, (int)height};
    return GLTAP_OK;
}

gltap_status gltap_describe_source(struct guard *guard, struct probe *probe,
                                   const gltap_source *source, enum model model,
                                   struct image *image) {
    *image = (struct image){.level = source->level,
                            .layer = source->layer,
                            .layers = source->layers ? source->layers : 1};
    TRY(check_numbers(source));
    TRY(describe(guard, &probe->held, source, model, image));
    image->stored = image->texel;
    TRY(choose_aspect(&image->texel, source->attachment, model));
    TRY(gltap_choose_reading(guard->driver, &image->texel, model, &image->reading));
    TRY(check_samples(guard->driver, image, model));
    if (image->kind == IMAGE_WINDOW)
        TRY(settle_window_size(guard, probe, image));
    else if (!image->width)
        TRY(gltap_probe_size(guard, probe, image));
    TRY(place_crop(source, image));

    if (model == MODEL_RAW)
        image->access = ACCESS_BUFFER;
    image->reading.pixels.width = image->crop.width;
    image->reading.pixels.height = image->crop.height;
    image->reading.pixels.top_down = source->top_down;
    return GLTAP_OK;
}
