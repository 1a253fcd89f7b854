#include "batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef GLTAP_HAVE_CUDA
#include <cuda_gl_interop.h>
#endif

enum { BLANK = 0xa5 };

/* ---- Memory of either kind ---- */

#ifdef GLTAP_HAVE_CUDA
#define ON_DEVICE(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")
#else
#define ON_DEVICE(call) fail_msg("built without CUDA")
#endif

int batch_start_cuda(void) {
    static int device = -1;
    if (device < 0)
        ON_DEVICE(cudaGLGetDevices(&(unsigned){0}, &device, 1, cudaGLDeviceListAll));
    ON_DEVICE(cudaSetDevice(device));
    ON_DEVICE(cudaFree(NULL));
    return device;
}

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static struct batch *describe(struct batch fields) {
    struct batch *batch = allocate(sizeof *batch);
    *batch = fields;
    batch_blank(batch);
    return batch;
}

struct batch *batch_create(gltap_memory memory, size_t size) {
    void *data = NULL;
    if (memory == GLTAP_MEMORY_HOST) {
        data = allocate(size);
    } else {
        batch_start_cuda();
        ON_DEVICE(cudaMalloc(&data, size));
    }
    return describe((struct batch){.memory = memory, .data = data, .size = size});
}

struct batch *batch_over(void *host_memory, size_t size) {
    return describe((struct batch){.data = host_memory, .size = size, .borrowed = true});
}

void batch_destroy(struct batch *batch) {
    if (batch->memory == GLTAP_MEMORY_CUDA)
        ON_DEVICE(cudaFree(batch->data));
    else if (!batch->borrowed)
        free(batch->data);
    free(batch);
}

void batch_blank(const struct batch *batch) {
    if (batch->memory == GLTAP_MEMORY_HOST) {
        memset(batch->data, BLANK, batch->size);
        return;
    }
    ON_DEVICE(cudaMemset(batch->data, BLANK, batch->size));
    /* cudaMemset returns early, and the library's stream does not wait for it. */
    ON_DEVICE(cudaStreamSynchronize(NULL));
}

static bool holds(gltap_memory memory, const uint8_t *data, const uint8_t *expected, size_t size) {
    uint8_t *copy = memset(allocate(size), 0, size);
    if (memory == GLTAP_MEMORY_HOST)
        memcpy(copy, data, size);
    else
        ON_DEVICE(cudaMemcpy(copy, data, size, cudaMemcpyDeviceToHost));
    size_t at = memcmp(copy, expected, size) == 0 ? size : 0;
    while (at < size && copy[at] == expected[at])
        at++;
    if (at < size)
        fprintf(stderr, "byte %zu of %zu is %d, not %d (blank is %d)\n", at, size, copy[at],
                expected[at], BLANK);
    free(copy);
    return at == size;
}

/* ---- What the parts should hold ---- */

static size_t pixel_bytes(const gltap_part *part) {
    return part->format == GLTAP_FORMAT_RGB8 || part->format == GLTAP_FORMAT_BGR8 ? 3 : 4;
}

static size_t frame_bytes(const gltap_part *part) {
    return (size_t)part->source.width * (size_t)part->source.height * pixel_bytes(part);
}

static void draw_part(uint8_t *to, const gltap_part *part) {
    const gltap_source *source = &part->source;
    int red = part->format == GLTAP_FORMAT_BGRA8 || part->format == GLTAP_FORMAT_BGR8 ? 2 : 0;
    size_t step = pixel_bytes(part);
    for (int y = source->y + source->height - 1; y >= source->y; y--)
        for (int x = source->x; x < source->x + source->width; x++, to += step) {
            uint8_t rgba[4];
            scene_colour(rgba, x, y, source->tag);
            memcpy(to, (uint8_t[]){rgba[red], rgba[1], rgba[2 - red], rgba[3]}, step);
        }
}

static bool holds_first_parts(const struct batch *batch, int count) {
    uint8_t *expected = memset(allocate(batch->size), BLANK, batch->size);
    for (const gltap_part *part = batch->parts; part < batch->parts + count; part++)
        if (part->memory)
            draw_part(expected + ((uint8_t *)part->memory - batch->data), part);
    bool same = holds(batch->memory, batch->data, expected, batch->size);
    free(expected);
    return same;
}

bool batch_is_blank(const struct batch *batch) {
    return holds_first_parts(batch, 0);
}

bool batch_is_right(const struct batch *batch) {
    return holds_first_parts(batch, batch->count);
}

/* ---- Capturing ---- */

gltap_part *batch_add(struct batch *batch, const struct rig *rig, gltap_source source,
                      gltap_format format) {
    size_t offset = (batch->used + 1) | 1;
    gltap_part *part = &batch->parts[batch->count];
    source.texture = rig->scene.texture;
    source.pts = batch->count++;
    source.width = source.width ? source.width : rig->scene.width - source.x;
    source.height = source.height ? source.height : rig->scene.height - source.y;
    *part = (gltap_part){.source = source, .format = format, .memory = batch->data + offset};
    part->size = frame_bytes(part);
    batch->used = offset + part->size;
    assert_true(batch->used < batch->size);
    return part;
}

struct batch *batch_of(const struct rig *rig, int count) {
    const struct scene *scene = &rig->scene;
    size_t each = (size_t)scene->width * (size_t)scene->height * 4 + 64;
    struct batch *batch = batch_create(rig->route->memory, (size_t)count * each);
    for (int number = 0; number < count; number++)
        batch_add(batch, rig,
                  (gltap_source){.x = number % scene->width, .y = number % scene->height},
                  (gltap_format)(number % 4));
    return batch;
}

static void paint(struct batch *batch, const struct rig *rig, uint64_t serial) {
    scene_paint(&rig->scene, serial);
    for (int number = 0; number < batch->count; number++)
        batch->parts[number].source.tag = serial;
}

void batch_paint(struct batch *batch, const struct rig *rig) {
    paint(batch, rig, rig->serial);
}

gltap_status batch_submit(struct batch *batch, struct rig *rig) {
    batch_paint(batch, rig);
    gltap_status status = gltap_submit_parts(rig->tap, batch->parts, batch->count);
    rig->serial += status == GLTAP_OK || status == GLTAP_DROPPED;
    return status;
}

gltap_status batch_read(struct batch *batch, const struct rig *rig, gltap_frame *frames) {
    static uint64_t serial = 1 << 30;
    paint(batch, rig, serial++);
    return gltap_read(rig->tap, batch->parts, batch->count, frames);
}

void batch_check_frame(const struct batch *batch, int number, const gltap_frame *frame) {
    const gltap_part *part = &batch->parts[number];
    assert_int_equal(frame->pts, part->source.pts);
    assert_int_equal(frame->tag, part->source.tag);
    assert_int_equal(frame->format, part->format);
    assert_int_equal(frame->width, part->source.width);
    assert_int_equal(frame->height, part->source.height);
    assert_int_equal(frame->memory, batch->memory);
    assert_int_equal(frame->cuda_device >= 0, batch->memory == GLTAP_MEMORY_CUDA);
    assert_int_equal(frame->size, frame_bytes(part));
    assert_int_equal(frame->plane_count, 1);
    assert_int_equal(frame->planes[0].stride, (size_t)frame->width * pixel_bytes(part));
    assert_ptr_equal(frame->planes[0].data, frame->data);
    if (part->memory) {
        assert_ptr_equal(frame->data, part->memory);
        return;
    }
    assert_int_equal((uintptr_t)frame->data % 64, 0);
    uint8_t *expected = memset(allocate(frame->size), BLANK, frame->size);
    draw_part(expected, part);
    bool same = holds(frame->memory, frame->data, expected, frame->size);
    free(expected);
    assert_true(same);
}

const gltap_frame *batch_take(const struct batch *batch, struct rig *rig, uint64_t index) {
    const gltap_frame *first = NULL;
    assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &first));
    int count = 0;
    for (const gltap_frame *frame = first; frame; frame = frame->next, count++) {
        assert_true(count < batch->count);
        assert_int_equal(frame->index, index);
        batch_check_frame(batch, count, frame);
    }
    assert_int_equal(count, batch->count);
    assert_true(batch_is_right(batch));
    return first;
}
