#include "picture.h"

#include "platform/file.h"
#include "tools/scene/samples.h"

#include <stb_image_write.h>

#include <err.h>
#include <errno.h>
#include <stdlib.h>

/* stb_image_write counts bytes in an int. */
enum { MAX_SIDE_IF_SQUARE = 16384 };

bool picture_can_save(const char *path, int width, int height) {
    if ((int64_t)width * height > MAX_SIDE_IF_SQUARE * MAX_SIDE_IF_SQUARE) {
        warnx("--png: %dx%d is too large; a picture may have as many pixels as %dx%d", width,
              height, MAX_SIDE_IF_SQUARE, MAX_SIDE_IF_SQUARE);
        return false;
    }
    if (!gltap_file_can_write(path)) {
        warn("--png: cannot write '%s'", path);
        return false;
    }
    return true;
}

typedef struct destination {
    const char *path;
    int error;
} destination;

/* stb hands over the whole PNG at once, so an old file is kept until the new one is ready. */
static void write_file(void *context, void *bytes, int size) {
    destination *to = context;
    to->error = gltap_file_save(to->path, bytes, (size_t)size) ? 0 : errno;
}

bool picture_save(const char *path, const gltap_frame *frame) {
    destination to = {path, ENOMEM};
    const int stride = 3 * frame->width;
    uint8_t *rgb = malloc((size_t)stride * (size_t)frame->height);
    if (rgb) {
        const sample_layout layout = samples_layout(frame->format);
        for (int row = 0; row < frame->height; row++)
            samples_decode_row(&layout, frame, row, rgb + (size_t)row * (size_t)stride);
        stbi_write_png_to_func(write_file, &to, frame->width, frame->height, 3, rgb, stride);
        free(rgb);
    }
    errno = to.error;
    if (to.error)
        warn("--png: cannot write '%s'", path);
    return !to.error;
}
