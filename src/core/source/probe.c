#include "core/source/probe.h"
#include "core/frame/layout.h"
#include "core/source/attach.h"

#include <stdlib.h>
#include <string.h>

enum { PROBE_PIXELS = MAX_SIDE + 1, LARGEST_PIXEL = 16, CORNER_BYTES = 4 * LARGEST_PIXEL };

static int count_written(const struct guard *guard, const struct reading *reading, uint8_t *memory,
                         bool across) {
    size_t pixel_bytes = pixel_bytes_of(&reading->pixels);
    size_t written = 0;
    /* Twice, since the image may end in the very bytes that fill the memory. */
    for (int fill = 0x55; fill <= 0xaa; fill += 0x55) {
        size_t end = PROBE_PIXELS * pixel_bytes;
        memset(memory, fill, end);
        guard->gl->ReadPixels(0, 0, across ? PROBE_PIXELS : 1, across ? 1 : PROBE_PIXELS,
                              reading->format, reading->type, memory);
        while (end > written && memory[end - 1] == fill)
            end--;
        written = end;
    }
    return (int)((written + pixel_bytes - 1) / pixel_bytes);
}

static gltap_status prepare(struct guard *guard, struct probe *probe, const struct image *image) {
    if (!gltap_select_first_layer(guard, image))
        return gltap_refuse_unattachable(image);
    TRY(gltap_check_offered(guard->gl, &image->reading));
    if (!probe->memory)
        probe->memory = malloc(PROBE_PIXELS * LARGEST_PIXEL);
    if (!probe->memory)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    gltap_guard_buffer(guard, GL_PIXEL_PACK_BUFFER, 0);
    gltap_guard_plain_reads(guard, 0, 1);
    return GLTAP_OK;
}

/* False if the driver wrote nothing, or everything, so that the read shows no size. */
static bool measure(const struct guard *guard, const struct probe *probe, struct image *image) {
    int width = count_written(guard, &image->reading, probe->memory, true);
    int height = count_written(guard, &image->reading, probe->memory, false);
    if (!width || !height || width > MAX_SIDE || height > MAX_SIDE)
        return false;
    image->width = width;
    image->height = height;
    return true;
}

gltap_status gltap_probe_size(struct guard *guard, struct probe *probe, struct image *image) {
    TRY(prepare(guard, probe, image));
    if (!measure(guard, probe, image))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this context does not tell the source's size; use a renderbuffer, or name a "
                    "texture itself on GL 3.3 or GLES 3.1");
    return GLTAP_OK;
}

/* Reads two by two pixels, of which only the first lies in a buffer of this size. */
static void read_corner(const struct guard *guard, const struct reading *reading, int width,
                        int height, uint8_t corner[CORNER_BYTES]) {
    for (int index = 0; index < CORNER_BYTES; index++)
        corner[index] = (uint8_t)(0x5a + 0x69 * index);
    guard->gl->ReadPixels(width - 1, height - 1, 2, 2, reading->format, reading->type, corner);
}

static bool read_writes_nothing(const struct guard *guard, const struct reading *reading) {
    for (int fill = 0x55; fill <= 0xaa; fill += 0x55) {
        uint8_t pixel[LARGEST_PIXEL];
        memset(pixel, fill, sizeof pixel);
        guard->gl->ReadPixels(0, 0, 1, 1, reading->format, reading->type, pixel);
        for (size_t i = 0; i < sizeof pixel; i++)
            if (pixel[i] != fill)
                return false;
    }
    return true;
}

/* Clears the framebuffer's one pixel, blits the window over it, and reads what is left. */
static void blit_over(struct guard *guard, const struct reading *reading, GLuint framebuffer,
                      GLfloat fill, uint8_t *pixel) {
    const GladGLContext *gl = guard->gl;
    gl->ClearBufferfv(GL_COLOR, 0, (GLfloat[]){fill, fill, fill, fill});
    gl->BlitFramebuffer(0, 0, 1, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, framebuffer);
    gl->ReadPixels(0, 0, 1, 1, reading->format, reading->type, pixel);
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, 0);
}

/* Unlike a read, a blit from a window with no pixels raises no error. GLES wants equal formats. */
static bool blit_writes_nothing(struct guard *guard, const struct image *image) {
    const GladGLContext *gl = guard->gl;
    GLenum format = guard->driver->traits.embedded ? image->texel.internal_format : GL_RGBA8;
    if (!format)
        return false;
    GLuint renderbuffer = 0;
    GLuint framebuffer = 0;
    gl->GenRenderbuffers(1, &renderbuffer);
    gl->GenFramebuffers(1, &framebuffer);
    gltap_guard_renderbuffer(guard, renderbuffer);
    gl->RenderbufferStorage(GL_RENDERBUFFER, format, 1, 1);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                renderbuffer);
    gltap_guard_plain_writes(guard);
    uint8_t pixels[2][LARGEST_PIXEL] = {0};
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        for (int fill = 0; fill < 2; fill++)
            blit_over(guard, &image->reading, framebuffer, (GLfloat)fill, pixels[fill]);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, 0);
    gl->DeleteFramebuffers(1, &framebuffer);
    gl->DeleteRenderbuffers(1, &renderbuffer);
    return memcmp(pixels[0], pixels[1], LARGEST_PIXEL) != 0;
}

static gltap_status refuse_empty_window(const struct guard *guard, const struct image *image) {
    TRY(gltap_driver_check_reset(guard->driver));
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "the driver keeps no pixels for this %swindow or pbuffer, so nothing drawn there "
                "can be read; draw into a framebuffer object, and submit that",
                image->samples ? "multisampled " : "");
}

gltap_status gltap_confirm_window_size(struct guard *guard, struct probe *probe,
                                       struct image *image) {
    int width = image->width;
    int height = image->height;
    if (width == probe->window_width && height == probe->window_height &&
        image->samples == probe->window_samples)
        return GLTAP_OK;
    probe->window_width = probe->window_height = 0;
    TRY(prepare(guard, probe, image));
    /* Not at each resize, which the blit would hide from the reads below. */
    if (image->samples && !probe->window_samples && texel_is_colour(&image->texel) &&
        guard->driver->quirks.may_leave_window_empty && blit_writes_nothing(guard, image))
        return refuse_empty_window(guard, image);
    uint8_t before[CORNER_BYTES], after[CORNER_BYTES];
    read_corner(guard, &image->reading, width, height, before);
    bool measured = measure(guard, probe, image);
    if (!measured && read_writes_nothing(guard, &image->reading))
        return refuse_empty_window(guard, image);
    probe->window_samples = image->samples;
    if (!measured || (image->width == width && image->height == height)) {
        probe->window_width = width;
        probe->window_height = height;
    }
    /* A read can itself make the driver resize the buffers, and the picture is then gone. */
    read_corner(guard, &image->reading, width, height, after);
    return memcmp(before, after, sizeof before) == 0 ? GLTAP_OK : GLTAP_SKIPPED;
}
