#include "picture.h"

#include "platform/file.h"
#include "tools/common/options.h"
#include "tools/scene/samples.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool names_jpeg(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0);
}

/* Tight rows of RGB, to be freed; NULL if memory runs out. */
static uint8_t *decode(const gltap_frame *frame) {
    if (option_format_is_jpeg(frame->format))
        return stbi_load_from_memory(frame->data, (int)frame->size, &(int){0}, &(int){0}, NULL, 3);
    const size_t stride = 3 * (size_t)frame->width;
    const sample_layout layout = samples_layout(frame->format);
    uint8_t *rgb = malloc(stride * (size_t)frame->height);
    for (int row = 0; rgb && row < frame->height; row++)
        samples_decode_row(&layout, frame, row, rgb + (size_t)row * stride);
    return rgb;
}

bool picture_save(const char *path, const gltap_frame *frame) {
    destination to = {path, ENOMEM};
    if (option_format_is_jpeg(frame->format) && names_jpeg(path)) {
        write_file(&to, (void *)frame->data, (int)frame->size);
    } else {
        uint8_t *rgb = decode(frame);
        if (rgb)
            stbi_write_png_to_func(write_file, &to, frame->width, frame->height, 3, rgb, 0);
        free(rgb);
    }
    errno = to.error;
    if (to.error)
        warn("--png: cannot write '%s'", path);
    return !to.error;
}
