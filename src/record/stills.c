/* Numbered PNGs: one file for each frame, and no time. */
#include "platform/error.h"
#include "record/png.h"
#include "record/sink.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* stb_image_write counts bytes in an int. */
enum { MAX_SIDE_IF_SQUARE = 16384, DEFAULT_DIGITS = 6, NAME_SIZE = 2 * PATH_MAX + 32 };

struct stills {
    char before[PATH_MAX], after[PATH_MAX]; /* the path on each side of the number */
    int digits;
    bool streams; /* to standard output, one after another */
    gltap_status status;
};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* The length of the "%d" or "%05d" at `text`, or 0. A word, as in "100%done", is neither. */
static size_t number_length(const char *text, int *digits) {
    if (text[0] != '%')
        return 0;
    size_t length = text[1] == '0' ? 2 : 1;
    *digits = is_digit(text[length]) ? text[length++] - '0' : 1;
    return text[length] == 'd' && (text[length + 1] < 'a' || text[length + 1] > 'z') ? length + 1
                                                                                     : 0;
}

static gltap_status split_path(struct stills *stills, const char *path) {
    if (strlen(path) > PATH_MAX - 32)
        return FAIL(GLTAP_ERR_ARGUMENT, "the path '%.200s...' is too long", path);
    const char *slash = strrchr(path, '/');
    const char *start = gltap_path_extension(path), *end = start;
    stills->digits = DEFAULT_DIGITS;
    for (const char *at = slash ? slash : path; *at; at++) {
        int digits;
        const size_t length = number_length(at, &digits);
        if (length && start != end)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "'%.800s' has two places for the frame's number; keep one", path);
        if (length) {
            start = at;
            end = at + length;
            stills->digits = digits;
        }
    }
    snprintf(stills->before, sizeof stills->before, "%.*s%s", (int)(start - path), path,
             start == end ? "-" : "");
    snprintf(stills->after, sizeof stills->after, "%s", end);
    return GLTAP_OK;
}

static void name_frame(const struct stills *stills, uint64_t number, char path[NAME_SIZE]) {
    snprintf(path, NAME_SIZE, "%s%0*" PRIu64 "%s", stills->before, stills->digits, number,
             stills->after);
}

/* Looks for a file with any frame's name, which would otherwise end the recording half way.
 * `before` always holds a slash. */
static gltap_status refuse_existing(const struct stills *stills) {
    const char *stem = strrchr(stills->before, '/') + 1;
    const size_t folder_length = (size_t)(stem - stills->before), stem_length = strlen(stem);
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "%.*s", (int)folder_length, stills->before);
    DIR *folder = opendir(path);
    if (!folder)
        return GLTAP_OK; /* opening the first file says why, if it matters */
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, stem, stem_length) != 0 ||
            (entry->d_type != DT_REG && entry->d_type != DT_UNKNOWN))
            continue;
        name_frame(stills, strtoull(entry->d_name + stem_length, NULL, 10), path);
        found = strcmp(path + folder_length, entry->d_name) == 0;
    }
    closedir(folder);
    return found ? gltap_output_fail(path, EEXIST) : GLTAP_OK;
}

static gltap_status open_next(struct sink *sink) {
    const struct stills *stills = sink->state;
    char path[NAME_SIZE];
    name_frame(stills, sink->stats.written, path);
    return gltap_output_open(&sink->output, stills->streams ? "-" : path,
                             sink->settings.config.overwrite);
}

static gltap_status open_stills(struct sink *sink, const char *path) {
    struct stills *stills = sink->state;
    const bool alpha = sink->settings.config.alpha;
    sink->wants.format = alpha ? GLTAP_FORMAT_RGBA8 : GLTAP_FORMAT_RGB8;
    gltap_sink_describe(sink, "png", alpha ? "rgba" : "rgb24");
    stills->streams = strcmp(path, "-") == 0;
    if (stills->streams)
        return open_next(sink);
    /* The files stay together if the application changes its folder. */
    char folder[PATH_MAX] = "", whole[NAME_SIZE];
    if (*path != '/' && !getcwd(folder, sizeof folder))
        snprintf(folder, sizeof folder, ".");
    snprintf(whole, sizeof whole, "%s%s%s", folder, *folder ? "/" : "", path);
    if (split_path(stills, whole) != GLTAP_OK)
        return GLTAP_ERR_ARGUMENT;
    if (!sink->settings.config.overwrite && refuse_existing(stills) != GLTAP_OK)
        return GLTAP_ERR_IO;
    return open_next(sink);
}

static gltap_status start_stills(struct sink *sink) {
    if ((int64_t)sink->stats.width * sink->stats.height <= MAX_SIDE_IF_SQUARE * MAX_SIDE_IF_SQUARE)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT, "%dx%d is too large: a PNG may have as many pixels as %dx%d",
                sink->stats.width, sink->stats.height, MAX_SIDE_IF_SQUARE, MAX_SIDE_IF_SQUARE);
}

static void take_file(void *user, void *bytes, int size) {
    struct sink *sink = user;
    struct stills *stills = sink->state;
    stills->status = gltap_output_write(&sink->output, 0, bytes, (size_t)size);
}

static gltap_status write_stills(struct sink *sink, struct picture *picture) {
    const struct stills *stills = sink->state;
    const gltap_plane *plane = &picture->frame.planes[0];
    if (plane->stride > (size_t)(INT_MAX / plane->rows))
        return FAIL(GLTAP_ERR_UNSUPPORTED, "rows %zu bytes apart are too far for a PNG; pack them",
                    plane->stride);
    gltap_status status = sink->output.file.path ? GLTAP_OK : open_next(sink);
    if (status != GLTAP_OK)
        return status;
    if (!gltap_png_encode(take_file, sink, sink->stats.width, sink->stats.height, plane->channels,
                          plane->data, (int)plane->stride))
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a PNG");
    if (output_keep(&sink->output, stills->status) != GLTAP_OK)
        return stills->status;
    gltap_sink_reach(sink, 0, ++sink->stats.written);
    return gltap_output_close(&sink->output, false);
}

/* If no frame came, the first file was opened only to test the path. */
static void close_stills(struct sink *sink) {
    gltap_output_close(&sink->output, false);
}

const struct sink_type gltap_sink_stills = {
    .state_size = sizeof(struct stills),
    .open = open_stills,
    .start = start_stills,
    .write = write_stills,
    .close = close_stills,
};
