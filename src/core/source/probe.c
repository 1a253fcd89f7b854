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

gltap_status gltap_confirm_window_size(struct guard *guard, struct probe *probe,
                                       struct image *image) {
    int width = image->width;
    int height = image->height;
    if (width == probe->window_width && height == probe->window_height)
        return GLTAP_OK;
    probe->window_width = probe->window_height = 0;
    TRY(prepare(guard, probe, image));
    uint8_t before[CORNER_BYTES], after[CORNER_BYTES];
    read_corner(guard, &image->reading, width, height, before);
    if (!measure(guard, probe, image) || (image->width == width && image->height == height)) {
        probe->window_width = width;
        probe->window_height = height;
    }
    /* A read can itself make the driver resize the buffers, and the picture is then gone. */
    read_corner(guard, &image->reading, width, height, after);
    return memcmp(before, after, sizeof before) == 0 ? GLTAP_OK : GLTAP_SKIPPED;
}
