#include "core/gl/read.h"

#include <limits.h>

/* Drivers count the bytes of one read in an int. */
#define BAND_BYTES ((size_t)1 << 30)

static GLenum colour_buffer(GLenum attachment) {
    return attachment == GL_COLOR_ATTACHMENT0 ? attachment : GL_NONE;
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

static bool open_layer(struct guard *guard, const struct image *image, int layer) {
    bool own = image->kind == IMAGE_TEXTURE || image->kind == IMAGE_RENDERBUFFER;
    /* NVIDIA minds the draw framebuffer. While that is incomplete, as on a context with no surface,
     * it reads an uploaded texture a thousand times slower; and unless it is the window, it reads
     * black from a multisampled one. */
    if (guard->driver->nvidia)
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

/* glGetTexImage gives all of a level, or of one face. */
static bool wants_whole_level(const GladGLContext *gl, const struct image *image) {
    GLint layers = image->layers;
    if (image->target != GL_TEXTURE_CUBE_MAP)
        gl->GetTexLevelParameteriv(image->target, image->level, GL_TEXTURE_DEPTH, &layers);
    return image->crop.width == image->width && image->crop.height == image->height &&
           layers == image->layers;
}

/* Outside a texture's range of levels, or with that range incomplete, drivers refuse a level or
 * read black from it. Then it becomes the whole range for the moment. */
static gltap_status open_first_layer(struct guard *guard, struct image *image) {
    const struct driver *driver = guard->driver;
    if (!image->outside_levels && open_layer(guard, image, image->layer))
        return GLTAP_OK;
    if (image->kind == IMAGE_TEXTURE && !image->samples) {
        if (image->target != GL_TEXTURE_RECTANGLE)
            gltap_guard_single_level(guard, image->target, image->level);
        if (open_layer(guard, image, image->layer))
            return GLTAP_OK;
        image->unattachable = driver->has.texture_reads ||
                              (!driver->traits.embedded && wants_whole_level(guard->gl, image));
        if (image->unattachable)
            return GLTAP_OK;
    }
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "this context reads only what it can draw to, and the source's format (0x%x) is "
                "not such; draw it into an RGBA texture",
                image->texel.internal_format);
}

static gltap_status allocate_resolved(struct guard *guard, const struct image *image) {
    const GladGLContext *gl = guard->gl;
    struct driver *driver = guard->driver;
    if (driver->resolved.format == image->texel.internal_format &&
        driver->resolved.width == image->width && driver->resolved.height == image->height)
        return GLTAP_OK;
    if (!driver->resolved.renderbuffer)
        gl->GenRenderbuffers(1, &driver->resolved.renderbuffer);
    gltap_guard_renderbuffer(guard, driver->resolved.renderbuffer);
    /* Emptied first, so that its width shows whether the allocation worked. */
    gl->RenderbufferStorage(GL_RENDERBUFFER, image->texel.internal_format, 0, 0);
    gl->RenderbufferStorage(GL_RENDERBUFFER, image->texel.internal_format, image->width,
                            image->height);
    driver->resolved.format = image->texel.internal_format;
    driver->resolved.height = image->height;
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &driver->resolved.width);
    if (driver->resolved.width != image->width)
        return FAIL(GLTAP_ERR_MEMORY, "GL has no memory to resolve a multisampled %dx%d source",
                    image->width, image->height);
    return GLTAP_OK;
}

/* GLES resolves only between equal formats and equal rectangles. */
static gltap_status prepare_resolve(struct guard *guard, const struct image *image) {
    const GladGLContext *gl = guard->gl;
    const struct driver *driver = guard->driver;
    gltap_status status = allocate_resolved(guard, image);
    if (status != GLTAP_OK)
        return status;
    GLenum attachment = texel_attachment(&image->texel);
    GLenum buffer = colour_buffer(attachment);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, driver->resolve_framebuffer);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, driver->resolve_framebuffer);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 0);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
                                0);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachment, GL_RENDERBUFFER,
                                driver->resolved.renderbuffer);
    gl->DrawBuffers(1, &buffer);
    gl->ReadBuffer(buffer);
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "GL has no renderbuffer to resolve format 0x%x into; resolve it first",
                    image->texel.internal_format);
    return GLTAP_OK;
}

gltap_status gltap_read_prepare(struct guard *guard, struct image *image) {
    const GladGLContext *gl = guard->gl;
    gltap_status status = open_first_layer(guard, image);
    if (status == GLTAP_OK && image_needs_resolve(image))
        status = prepare_resolve(guard, image);
    if (status == GLTAP_OK && image->reading.must_be_offered &&
        ((GLenum)get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_FORMAT) != image->reading.format ||
         (GLenum)get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_TYPE) != image->reading.type))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this GLES driver does not read the source's packed texels as they are "
                    "stored; draw them into a texture with whole channels");
    return status;
}

static void resolve(struct guard *guard, const struct image *image) {
    const struct texel *texel = &image->texel;
    const struct rectangle *crop = &image->crop;
    GLbitfield mask = (texel_is_colour(texel) ? GL_COLOR_BUFFER_BIT : 0U) |
                      (texel->depth_bits ? GL_DEPTH_BUFFER_BIT : 0U) |
                      (texel->stencil_bits ? GL_STENCIL_BUFFER_BIT : 0U);
    int right = crop->x + crop->width;
    int top = crop->y + crop->height;
    gltap_guard_plain_writes(guard);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, guard->driver->resolve_framebuffer);
    guard->gl->BlitFramebuffer(crop->x, crop->y, right, top, crop->x, crop->y, right, top, mask,
                               GL_NEAREST);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, guard->driver->resolve_framebuffer);
}

static void read_layer(struct guard *guard, const struct image *image, int layer, size_t stride,
                       uintptr_t to) {
    const GladGLContext *gl = guard->gl;
    const struct rectangle *crop = &image->crop;
    const struct reading *reading = &image->reading;
    if (image->unattachable && !guard->driver->has.texture_reads) {
        if (layer == image->layer || image->target == GL_TEXTURE_CUBE_MAP)
            gl->GetTexImage(image_target(image, layer), image->level, reading->format,
                            reading->type, (void *)to);
        return;
    }
    if (!image->unattachable && (layer != image->layer || image_needs_resolve(image)))
        open_layer(guard, image, layer);
    if (image_needs_resolve(image))
        resolve(guard, image);

    int band = (int)(BAND_BYTES / stride);
    for (int row = 0; row < crop->height; row += band) {
        int rows = crop->height - row < band ? crop->height - row : band;
        void *pixels = (void *)(to + (size_t)row * stride);
        if (image->unattachable)
            gl->GetTextureSubImage(image->name, image->level, crop->x, crop->y + row, layer,
                                   crop->width, rows, 1, reading->format, reading->type, INT_MAX,
                                   pixels);
        else
            gl->ReadPixels(crop->x, crop->y + row, crop->width, rows, reading->format,
                           reading->type, pixels);
    }
}

/* Binds the buffer that reads for `target` go to, and returns where in it they begin. */
static uintptr_t begin_reads(struct guard *guard, struct target target) {
    gltap_guard_buffer(guard, GL_PIXEL_PACK_BUFFER,
                       target.unreachable ? guard->driver->relay.name : target.buffer);
    return target.unreachable ? 0 : target.offset;
}

static void end_reads(struct guard *guard, struct target target, size_t size) {
    if (!target.unreachable)
        return;
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, target.buffer);
    guard->gl->CopyBufferSubData(GL_PIXEL_PACK_BUFFER, GL_COPY_WRITE_BUFFER, 0,
                                 (GLintptr)target.offset, (GLsizeiptr)size);
}

void gltap_read(struct guard *guard, const struct image *image, const struct pixels *pixels,
                struct target target) {
    /* The application may have written the source with image stores. */
    if (guard->driver->has.barriers)
        guard->gl->MemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    GLint row_length = (GLint)pixels->stride / (pixels->channels * pixels->sample_bytes);
    /* The defaults where they do, which spares changing them. */
    gltap_guard_plain_reads(guard, row_length == pixels->width ? 0 : row_length,
                            pixels->stride % 4 ? 1 : 4);
    uintptr_t first = begin_reads(guard, target);
    size_t layer_bytes = pixels->stride * (size_t)pixels->height;
    for (int index = 0; index < image->layers; index++)
        read_layer(guard, image, image->layer + index, pixels->stride,
                   first + (size_t)index * layer_bytes);
    end_reads(guard, target, layer_bytes * (size_t)image->layers);
}

/* Conditional rendering discards a clear just as it does a blit, and never a read. */
void gltap_read_stamp(struct guard *guard, struct target trailer, uint32_t serial) {
    const GladGLContext *gl = guard->gl;
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, guard->driver->stamp_framebuffer);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, guard->driver->stamp_framebuffer);
    gl->ClearBufferuiv(GL_COLOR, 0, (GLuint[]){serial, serial, serial, serial});
    gltap_guard_plain_reads(guard, 0, 4);
    trailer.offset += offsetof(struct trailer, resolved);
    gl->ReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                   (void *)begin_reads(guard, trailer));
    end_reads(guard, trailer, sizeof(GLuint[4]));
}
