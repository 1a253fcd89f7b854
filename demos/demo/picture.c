#include "picture.h"

#include "tools/scene/samples.h"

#include <stb_image_write.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* stb_image_write counts bytes in an int. */
enum { MAX_SIDE_IF_SQUARE = 16384 };

/* Leaves the cause in errno. */
static bool is_writable(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        errno = EISDIR;
        return !S_ISDIR(status.st_mode) && access(path, W_OK) == 0;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file < 0)
        return errno == EEXIST; /* a link to a file that is still to be made */
    close(file);
    unlink(path);
    return true;
}

bool picture_can_save(const char *path, int width, int height) {
    if ((int64_t)width * height > MAX_SIDE_IF_SQUARE * MAX_SIDE_IF_SQUARE) {
        warnx("--png: %dx%d is too large; a picture may have as many pixels as %dx%d", width,
              height, MAX_SIDE_IF_SQUARE, MAX_SIDE_IF_SQUARE);
        return false;
    }
    if (!is_writable(path)) {
        warn("--png: cannot write '%s'", path);
        return false;
    }
    return true;
}

typedef struct destination {
    const char *path;
    int error;
} destination;

/* Gets the whole file at once, so one that is there survives until its successor is ready. */
static void write_file(void *context, void *bytes, int size) {
    destination *to = context;
    FILE *file = fopen(to->path, "wb");
    bool written = file && fwrite(bytes, (size_t)size, 1, file) == 1;
    to->error = written ? 0 : errno;
    if (file && fclose(file) != 0 && written)
        to->error = errno;
}

bool picture_save(const char *path, const gltap_frame *frame) {
    destination to = {path, ENOMEM};
    const int stride = 3 * frame->width;
    uint8_t *rgb = malloc((size_t)stride * (size_t)frame->height);
    if (rgb) {
        for (int row = 0; row < frame->height; row++)
            samples_decode_row(frame, row, rgb + (size_t)row * (size_t)stride);
        stbi_write_png_to_func(write_file, &to, frame->width, frame->height, 3, rgb, stride);
        free(rgb);
    }
    errno = to.error;
    if (to.error)
        warn("--png: cannot write '%s'", path);
    return !to.error;
}
