#include "record/mjpeg.h"

#include "platform/error.h"
#include "record/container.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Older muxers of FFmpeg's gather a fragment or a cluster in a buffer of at most 1 GiB. */
enum { LARGEST_FRAME = 1000 << 20 };

bool gltap_mjpeg_is_named(const char *encoder) {
    char name[8];
    gltap_lower_case(name, sizeof name, encoder ? encoder : "");
    return strcmp(name, "mjpeg") == 0;
}

/* The option's value if it has this name, with or without the "-" and ":v" of ffmpeg's users. */
static const char *value_of(const char *option, const char *name) {
    option += strspn(option, "-");
    if (strncmp(option, name, strlen(name)) != 0)
        return NULL;
    option += strlen(name);
    option += strncmp(option, ":v", 2) == 0 ? 2 : 0;
    return *option == '=' ? option + 1 : NULL;
}

static bool read_format(const char *option, struct mjpeg *mjpeg) {
    const char *value = value_of(option, "pix_fmt");
    if (!value)
        value = value_of(option, "pixel_format");
    if (!value)
        return false;
    const bool full = strcmp(value, "yuvj444p") == 0 || strcmp(value, "yuv444p") == 0;
    mjpeg->has_format = true;
    mjpeg->format = full ? GLTAP_FORMAT_JPEG444 : GLTAP_FORMAT_JPEG;
    return full || strcmp(value, "yuvj420p") == 0 || strcmp(value, "yuv420p") == 0;
}

static bool read_tag(const char *option, const char *name, char *tag, size_t size) {
    const char *value = value_of(option, name);
    return value && (size_t)snprintf(tag, size, "%s", value) < size;
}

struct mjpeg gltap_mjpeg_read(const gltap_record_config *config) {
    struct mjpeg mjpeg = {.possible = true, .format = GLTAP_FORMAT_JPEG};
    for (const char *const *option = config->encoder_options; option && *option; option++)
        mjpeg.possible &=
            read_format(*option, &mjpeg) ||
            read_tag(*option, "color_primaries", mjpeg.primaries, sizeof mjpeg.primaries) ||
            read_tag(*option, "color_trc", mjpeg.transfer, sizeof mjpeg.transfer);
    return mjpeg;
}

/* Two straight lines, which meet where the recording's default gives the tap's. */
int gltap_mjpeg_quality(int quality) {
    static const struct point { int ours, libjpegs; } points[] = {{1, 10}, {70, 90}, {100, 100}};
    const struct point *low = &points[quality > points[1].ours], *high = low + 1;
    const double share = (double)(quality - low->ours) / (high->ours - low->ours);
    return low->libjpegs + (int)lround(share * (high->libjpegs - low->libjpegs));
}

const char *gltap_mjpeg_pixel_format(gltap_format format) {
    return format == GLTAP_FORMAT_JPEG444 ? "yuvj444p" : "yuvj420p";
}

static int read_two_bytes(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

/* The marker of a frame header, or NULL. ITU-T T.81, annex B.1, has the syntax. */
static const uint8_t *find_frame_header(const uint8_t *bytes, size_t size) {
    enum { SOI = 0xffd8, FILL = 0xff, SOF0 = 0xc0, SOF2 = 0xc2, UP_TO_WIDTH = 9 };
    if (!bytes || size < 2 || read_two_bytes(bytes) != SOI)
        return NULL;
    for (size_t at = 2; at + UP_TO_WIDTH <= size && bytes[at] == 0xff;) {
        const uint8_t marker = bytes[at + 1];
        if (marker >= SOF0 && marker <= SOF2)
            return bytes + at;
        at += marker == FILL ? 1 : 2 + (size_t)read_two_bytes(bytes + at + 2);
    }
    return NULL;
}

gltap_status gltap_mjpeg_check(const gltap_frame *frame) {
    if (frame->size > LARGEST_FRAME)
        return FAIL(GLTAP_ERR_ARGUMENT, "the JPEG has %zu bytes, past the limit of %d MiB",
                    frame->size, LARGEST_FRAME >> 20);
    const uint8_t *header = find_frame_header(frame->data, frame->size);
    if (!header)
        return FAIL(GLTAP_ERR_ARGUMENT, "the frame's data and size must hold a whole JPEG file");
    const int height = read_two_bytes(header + 5), width = read_two_bytes(header + 7);
    if (width != frame->width || height != frame->height)
        return FAIL(GLTAP_ERR_ARGUMENT, "the frame says that it is %dx%d, but its JPEG is %dx%d",
                    frame->width, frame->height, width, height);
    return GLTAP_OK;
}
