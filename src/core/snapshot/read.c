#include "core/snapshot/read.h"
#include "core/source/attach.h"

#include <limits.h>

/* Drivers count the bytes of one read in an int. */
#define BAND_BYTES ((size_t)1 << 30)

void gltap_reader_delete_shared(struct guard *guard, struct reader *reader) {
    gltap_copies_delete(guard, &reader->copies);
    gltap_scratch_free(guard, &reader->relay);
}

void gltap_reader_delete_unshared(const GladGLContext *gl, struct reader *reader) {
    if (reader->framebuffer)
        gl->DeleteFramebuffers(1, &reader->framebuffer);
}

/* glGetTextureSubImage copies any part of a texture, and glGetTexImage a whole level or face. */
static bool can_copy_out(const struct driver *driver, const struct image *image) {
    bool whole = image->crop.width == image->width && image->crop.height == image->height &&
                 image->every_layer;
    return image->kind == IMAGE_TEXTURE && !image->samples &&
           (driver->has.texture_reads || (!driver->traits.embedded && whole));
}

/* GLES resolves only between equal formats and equal rectangles. */
static gltap_status prepare_resolve(struct guard *guard, struct reader *reader,
                                    const struct image *image) {
    const GladGLContext *gl = guard->gl;
    const struct copy wanted = {
        .format = image->texel.internal_format, .width = image->width, .height = image->height};
    const struct copy *copy = NULL;
    TRY(gltap_copies_fit(guard, &reader->copies, wanted, &copy));
    if (!reader->framebuffer)
        gl->GenFramebuffers(1, &reader->framebuffer);
    GLenum attachment = texel_attachment(&image->texel);
    GLenum buffer = colour_buffer(attachment);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, reader->framebuffer);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, reader->framebuffer);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 0);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
                                0);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachment, GL_RENDERBUFFER, copy->name);
    gl->DrawBuffers(1, &buffer);
    gl->ReadBuffer(buffer);
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "GL has no renderbuffer to resolve format 0x%x into; resolve it first",
                    image->texel.internal_format);
    return GLTAP_OK;
}

static gltap_status avoid_clamping(const struct driver *driver, struct reader *reader,
                                   const struct image *image) {
    if (!driver->quirks.clamps_shared_exponents ||
        image->reading.type != GL_UNSIGNED_INT_5_9_9_9_REV)
        return GLTAP_OK;
    if (!can_copy_out(driver, image))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "Mesa clamps this RGB9_E5 source to 1 when it is read as RAW; name a whole "
                    "texture on desktop GL, or ask for RGBA32F");
    reader->unattachable = true;
    return GLTAP_OK;
}

gltap_status gltap_read_prepare(struct guard *guard, struct reader *reader,
                                const struct image *image) {
    reader->unattachable = !gltap_select_first_layer(guard, image);
    if (reader->unattachable && !can_copy_out(guard->driver, image))
        return gltap_refuse_unattachable(image);
    TRY(avoid_clamping(guard->driver, reader, image));
    if (image_needs_resolve(image))
        TRY(prepare_resolve(guard, reader, image));
    else
        gltap_copies_age(guard, &reader->copies);
    return gltap_check_offered(guard->gl, &image->reading);
}

/* A blit does not count as drawing somewhere else, but a clear does. */
static void leave_drawn_layer(struct guard *guard, const struct image *image) {
    if (!guard->driver->quirks.resolves_drawn_layer ||
        (image->target != GL_TEXTURE_2D_MULTISAMPLE_ARRAY && image->kind != IMAGE_BORROWED))
        return;
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, guard->driver->stamp_framebuffer);
    guard->gl->ClearBufferuiv(GL_COLOR, 0, (GLuint[4]){0});
}

static void resolve(struct guard *guard, const struct reader *reader, const struct image *image) {
    const struct texel *texel = &image->texel;
    const struct rectangle *crop = &image->crop;
    GLbitfield mask = (texel_is_colour(texel) ? GL_COLOR_BUFFER_BIT : 0U) |
                      (texel->depth_bits ? GL_DEPTH_BUFFER_BIT : 0U) |
                      (texel->stencil_bits ? GL_STENCIL_BUFFER_BIT : 0U);
    int right = crop->x + crop->width;
    int top = crop->y + crop->height;
    gltap_guard_plain_writes(guard);
    leave_drawn_layer(guard, image);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, reader->framebuffer);
    guard->gl->BlitFramebuffer(crop->x, crop->y, right, top, crop->x, crop->y, right, top, mask,
                               GL_NEAREST);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, reader->framebuffer);
}

static void read_layer(struct guard *guard, const struct reader *reader, const struct image *image,
                       int layer, size_t stride, uintptr_t to) {
    const GladGLContext *gl = guard->gl;
    const struct rectangle *crop = &image->crop;
    const struct reading *reading = &image->reading;
    if (reader->unattachable && !guard->driver->has.texture_reads) {
        if (layer == image->layer || image->target == GL_TEXTURE_CUBE_MAP)
            gl->GetTexImage(image_target(image, layer), image->level, reading->format,
                            reading->type, (void *)to);
        return;
    }
    if (!reader->unattachable && (layer != image->layer || image_needs_resolve(image)))
        gltap_select_layer(guard, image, layer);
    if (image_needs_resolve(image))
        resolve(guard, reader, image);

    int band = (int)(BAND_BYTES / stride);
    for (int row = 0; row < crop->height; row += band) {
        int rows = crop->height - row < band ? crop->height - row : band;
        void *pixels = (void *)(to + (size_t)row * stride);
        if (reader->unattachable)
            gl->GetTextureSubImage(image->name, image->level, crop->x, crop->y + row, layer,
                                   crop->width, rows, 1, reading->format, reading->type, INT_MAX,
                                   pixels);
        else
            gl->ReadPixels(crop->x, crop->y + row, crop->width, rows, reading->format,
                           reading->type, pixels);
    }
}

/* Binds the buffer that reads for `target` go to, and returns where in it they begin. */
static uintptr_t begin_reads(struct guard *guard, const struct reader *reader,
                             struct target target) {
    gltap_guard_buffer(guard, GL_PIXEL_PACK_BUFFER,
                       target.unreachable ? reader->relay.name : target.buffer);
    return target.unreachable ? 0 : target.offset;
}

static void end_reads(struct guard *guard, struct target target, size_t size) {
    if (!target.unreachable)
        return;
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, target.buffer);
    guard->gl->CopyBufferSubData(GL_PIXEL_PACK_BUFFER, GL_COPY_WRITE_BUFFER, 0,
                                 (GLintptr)target.offset, (GLsizeiptr)size);
}

void gltap_read_image(struct guard *guard, const struct reader *reader, const struct image *image,
                      const struct pixels *pixels, struct target target) {
    /* The application may have written the source with image stores. */
    if (guard->driver->has.barriers)
        guard->gl->MemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    GLint row_length = (GLint)pixels->stride / (pixels->channels * pixels->sample_bytes);
    /* The defaults where they do, which spares changing them. */
    gltap_guard_plain_reads(guard, row_length == pixels->width ? 0 : row_length,
                            pixels->stride % 4 ? 1 : 4);
    uintptr_t first = begin_reads(guard, reader, target);
    size_t layer_bytes = pixels->stride * (size_t)pixels->height;
    for (int index = 0; index < image->layers; index++)
        read_layer(guard, reader, image, image->layer + index, pixels->stride,
                   first + (size_t)index * layer_bytes);
    end_reads(guard, target, layer_bytes * (size_t)image->layers);
}

/* Conditional rendering discards a clear just as it does a blit, and never a read. */
void gltap_read_stamp(struct guard *guard, const struct reader *reader, struct target trailer,
                      uint32_t serial) {
    const GladGLContext *gl = guard->gl;
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, guard->driver->stamp_framebuffer);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, guard->driver->stamp_framebuffer);
    gl->ClearBufferuiv(GL_COLOR, 0, (GLuint[]){serial, serial, serial, serial});
    gltap_guard_plain_reads(guard, 0, 4);
    trailer.offset += offsetof(struct trailer, resolved);
    gl->ReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                   (void *)begin_reads(guard, reader, trailer));
    end_reads(guard, trailer, sizeof(GLuint[4]));
}
