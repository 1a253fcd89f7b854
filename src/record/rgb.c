#include "record/rgb.h"

#include "platform/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Encoders want aligned rows, and read a little past the last one. */
enum { ALIGNMENT = 64, OVERREAD = 64 };

struct rgb_buffer {
    struct rgb_buffer *next;
    atomic_bool lent;
    uint8_t *pixels;
};

static gltap_status no_memory(void) {
    return FAIL(GLTAP_ERR_MEMORY, "out of host memory for converting a frame");
}

bool gltap_format_is_rgb(gltap_format format) {
    return format == GLTAP_FORMAT_RGBA8 || format == GLTAP_FORMAT_BGRA8 ||
           format == GLTAP_FORMAT_RGB8 || format == GLTAP_FORMAT_BGR8;
}

gltap_status gltap_rgb_check(const gltap_frame *frame) {
    gltap_frame tight;
    TRY(tight_layout(frame->format, frame->width, frame->height, &tight));
    if (frame->memory != GLTAP_MEMORY_HOST || frame->layers > 1)
        return FAIL(GLTAP_ERR_ARGUMENT, "a file takes frames of one layer, in host memory");
    if (!frame->planes[0].data || frame->planes[0].stride < tight.planes[0].row_bytes)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the frame's plane 0 needs data, and a stride of %zu bytes or more",
                    tight.planes[0].row_bytes);
    return GLTAP_OK;
}

static inline void reorder_row(uint8_t *restrict to, const uint8_t *restrict from, size_t width,
                               size_t channels, size_t red) {
    for (size_t x = 0; x < width; x++, to += 4, from += channels) {
        to[0] = from[red];
        to[1] = from[1];
        to[2] = from[2 - red];
        to[3] = channels == 4 ? from[3] : UINT8_MAX;
    }
}

static gltap_status make_rgba(struct rgb_converter *converter, gltap_frame *frame) {
    const size_t width = (size_t)frame->width, height = (size_t)frame->height;
    if (converter->rgba_size != 4 * width * height) {
        free(converter->rgba);
        converter->rgba = malloc(4 * width * height);
        converter->rgba_size = converter->rgba ? 4 * width * height : 0;
    }
    if (!converter->rgba)
        return no_memory();
    for (size_t y = 0; y < height; y++) {
        uint8_t *to = converter->rgba + 4 * width * y;
        const uint8_t *from = frame->planes[0].data + frame->planes[0].stride * y;
        /* With constants, each call is a loop of its own that the compiler can vectorise. */
        if (frame->format == GLTAP_FORMAT_BGRA8)
            reorder_row(to, from, width, 4, 2);
        else if (frame->format == GLTAP_FORMAT_BGR8)
            reorder_row(to, from, width, 3, 2);
        else
            reorder_row(to, from, width, 3, 0);
    }
    frame->format = GLTAP_FORMAT_RGBA8;
    frame->planes[0] = (gltap_plane){.data = converter->rgba, .stride = 4 * width};
    return GLTAP_OK;
}

/* NULL if memory runs out. */
static struct rgb_buffer *find_buffer(struct rgb_converter *converter, size_t size) {
    for (struct rgb_buffer *buffer = converter->buffers; buffer; buffer = buffer->next)
        if (!buffer->lent)
            return buffer;
    struct rgb_buffer *buffer = calloc(1, sizeof *buffer + ALIGNMENT + size + OVERREAD);
    if (!buffer)
        return NULL;
    buffer->pixels = align_pointer(buffer + 1, ALIGNMENT);
    buffer->next = converter->buffers;
    return converter->buffers = buffer;
}

static void take_back(void *user) {
    struct rgb_buffer *buffer = user;
    buffer->lent = false;
}

gltap_status gltap_rgb_convert(struct rgb_converter *converter, const gltap_config *wanted,
                               const gltap_frame *source, gltap_frame *frame, struct loan *loan) {
    gltap_frame rgba = *source, layout;
    TRY(gltap_frame_layout(wanted, source->width, source->height, NULL, &layout));
    if (rgba.format != GLTAP_FORMAT_RGBA8)
        TRY(make_rgba(converter, &rgba));
    struct rgb_buffer *buffer = find_buffer(converter, layout.size);
    if (!buffer)
        return no_memory();
    TRY(gltap_frame_convert(wanted, &rgba, buffer->pixels, layout.size, frame));
    buffer->lent = true;
    *loan = (struct loan){take_back, buffer};
    return GLTAP_OK;
}

void gltap_rgb_close(struct rgb_converter *converter) {
    for (struct rgb_buffer *next; converter->buffers; converter->buffers = next) {
        next = converter->buffers->next;
        free(converter->buffers);
    }
    free(converter->rgba);
}
