/* Where GL has no query for an image's size, a read that is too wide shows it: drivers leave the
 * memory of pixels outside the framebuffer alone. */
#include "core/gl/image.h"

#include <stdlib.h>
#include <string.h>

enum { PROBE_PIXELS = MAX_SIDE + 1, LARGEST_PIXEL = 16 };

static int count_written(const struct guard *guard, const struct reading *reading, bool across) {
    uint8_t *memory = guard->driver->probe_memory;
    size_t pixel_bytes = (size_t)reading->pixels.channels * (size_t)reading->pixels.sample_bytes;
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

gltap_status gltap_probe_size(struct guard *guard, struct image *image) {
    struct driver *driver = guard->driver;
    if (!driver->probe_memory)
        driver->probe_memory = malloc(PROBE_PIXELS * LARGEST_PIXEL);
    if (!driver->probe_memory)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    gltap_guard_buffer(guard, GL_PIXEL_PACK_BUFFER, 0);
    gltap_guard_plain_reads(guard, 0, 1);
    image->width = count_written(guard, &image->reading, true);
    image->height = count_written(guard, &image->reading, false);
    if (!image->width || !image->height || image->width > MAX_SIDE || image->height > MAX_SIDE)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this context does not tell the source's size; use a renderbuffer, or name a "
                    "texture itself on GL 3.3 or GLES 3.1");
    return GLTAP_OK;
}
