/* A stand-in for nvJPEG and for the CUDA runtime below it. libjpeg-turbo makes its files. As on a
 * real stream, nothing that is queued happens before a synchronisation. A call that a real one
 * would refuse aborts, and so does one that would slow a real one down.
 *
 * If $FAULT is the name of one of nvJPEG's functions, that function returns $STATUS. */
#undef NDEBUG
#include "tools/bench/nvjpeg.h"

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#define DECLARE(name, ...) int name(__VA_ARGS__);
NVJPEG_FUNCTIONS(DECLARE)

enum { MAX_BLOCKS = 256, MAX_STATES = 64 };

/* ---- Memory ---- */

static struct block {
    void *start;
    size_t size;
    bool pinned; /* or else on the device */
} blocks[MAX_BLOCKS];

static struct block *block_at(const void *start) {
    struct block *block = blocks;
    while (block < blocks + MAX_BLOCKS && block->start != start)
        block++;
    assert(block < blocks + MAX_BLOCKS);
    return block;
}

static cudaError_t allocate(void **memory, size_t size, bool pinned) {
    *memory = calloc(1, size);
    *block_at(NULL) = (struct block){*memory, size, pinned};
    return cudaSuccess;
}

static cudaError_t release(void *memory) {
    *block_at(memory) = (struct block){0};
    free(memory);
    return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void **memory, size_t size) {
    return allocate(memory, size, false);
}

cudaError_t __wrap_cudaMallocHost(void **memory, size_t size) {
    return allocate(memory, size, true);
}

cudaError_t __wrap_cudaFree(void *memory) {
    return release(memory);
}

cudaError_t __wrap_cudaFreeHost(void *memory) {
    return release(memory);
}

cudaError_t __wrap_cudaMemcpy(void *target, const void *source, size_t size,
                              enum cudaMemcpyKind way) {
    assert(size <= block_at(way == cudaMemcpyHostToDevice ? target : source)->size);
    memcpy(target, source, size);
    return cudaSuccess;
}

/* ---- The stream ---- */

struct nvjpegEncoderParams {
    int quality, optimised, sampling;
};

struct nvjpegEncoderState {
    struct nvjpegEncoderParams parameters;
    nvjpeg_image image;
    int width, height;
    unsigned char *file, *copy_to;
    unsigned long size;
};

/* Each state in the queue waits to be copied if it has a `copy_to`, and else to be encoded. */
struct CUstream_st {
    struct nvjpegEncoderState *queue[MAX_STATES];
    int queued, deepest;
};

static void enqueue(cudaStream_t stream, struct nvjpegEncoderState *state) {
    for (int i = 0; i < stream->queued; i++)
        assert(stream->queue[i] != state);
    stream->queue[stream->queued++] = state;
    stream->deepest = stream->queued > stream->deepest ? stream->queued : stream->deepest;
}

static void encode(struct nvjpegEncoderState *state) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &state->file, &state->size);
    jpeg.image_width = state->width;
    jpeg.image_height = state->height;
    jpeg.in_color_space = JCS_RGB;
    jpeg.input_components = 3;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, state->parameters.quality, TRUE);
    jpeg.optimize_coding = state->parameters.optimised;
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor =
        state->parameters.sampling == 2 ? 2 : 1;
    jpeg_start_compress(&jpeg, TRUE);
    for (int row = 0; row < state->height; row++)
        jpeg_write_scanlines(&jpeg,
                             &(JSAMPROW){state->image.channel[0] + row * state->image.pitch[0]}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    assert(flags == cudaStreamNonBlocking);
    *stream = calloc(1, sizeof **stream);
    return cudaSuccess;
}

cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
    for (int i = 0; i < stream->queued; i++) {
        struct nvjpegEncoderState *state = stream->queue[i];
        if (state->copy_to)
            memcpy(state->copy_to, state->file, state->size);
        else
            encode(state);
        state->copy_to = NULL;
    }
    stream->queued = 0;
    return cudaSuccess;
}

cudaError_t __wrap_cudaStreamDestroy(cudaStream_t stream) {
    fprintf(stderr, "the stream held up to %d frames\n", stream->deepest);
    free(stream);
    return cudaSuccess;
}

/* ---- nvJPEG ---- */

#define FAIL_IF_ASKED()                                                                            \
    do {                                                                                           \
        const char *fault = getenv("FAULT"), *status = getenv("STATUS");                           \
        if (fault && status && strcmp(fault, __func__) == 0)                                       \
            return (int)strtol(status, NULL, 10);                                                  \
    } while (0)

struct nvjpegHandle {
    int states;
};

int nvjpegCreateSimple(struct nvjpegHandle **handle) {
    FAIL_IF_ASKED();
    *handle = calloc(1, sizeof **handle);
    return 0;
}

int nvjpegDestroy(struct nvjpegHandle *handle) {
    free(handle);
    return 0;
}

int nvjpegEncoderStateCreate(struct nvjpegHandle *handle, struct nvjpegEncoderState **state,
                             cudaStream_t stream) {
    FAIL_IF_ASKED();
    handle->states++;
    assert(stream && handle->states <= MAX_STATES);
    *state = calloc(1, sizeof **state);
    return 0;
}

int nvjpegEncoderStateDestroy(struct nvjpegEncoderState *state) {
    free(state->file);
    free(state);
    return 0;
}

/* It starts with settings that the bench must not keep. */
int nvjpegEncoderParamsCreate(struct nvjpegHandle *handle, struct nvjpegEncoderParams **parameters,
                              cudaStream_t stream) {
    assert(handle && stream);
    *parameters = malloc(sizeof **parameters);
    **parameters = (struct nvjpegEncoderParams){.quality = 7, .optimised = 1, .sampling = -1};
    return 0;
}

int nvjpegEncoderParamsDestroy(struct nvjpegEncoderParams *parameters) {
    free(parameters);
    return 0;
}

int nvjpegEncoderParamsSetQuality(struct nvjpegEncoderParams *parameters, int quality,
                                  cudaStream_t stream) {
    FAIL_IF_ASKED();
    assert(stream && quality >= 1 && quality <= 100);
    parameters->quality = quality;
    return 0;
}

int nvjpegEncoderParamsSetOptimizedHuffman(struct nvjpegEncoderParams *parameters, int optimised,
                                           cudaStream_t stream) {
    assert(stream);
    parameters->optimised = optimised;
    return 0;
}

/* In nvjpeg.h, 0 is 4:4:4 and 2 is 4:2:0. */
int nvjpegEncoderParamsSetSamplingFactors(struct nvjpegEncoderParams *parameters, int sampling,
                                          cudaStream_t stream) {
    FAIL_IF_ASKED();
    assert(stream && (sampling == 0 || sampling == 2));
    parameters->sampling = sampling;
    return 0;
}

/* In nvjpeg.h, 5 is interleaved RGB. */
int nvjpegEncodeImage(struct nvjpegHandle *handle, struct nvjpegEncoderState *state,
                      struct nvjpegEncoderParams *parameters, const nvjpeg_image *image, int format,
                      int width, int height, cudaStream_t stream) {
    FAIL_IF_ASKED();
    const struct block *pixels = block_at(image->channel[0]);
    assert(handle && format == 5 && !pixels->pinned && image->pitch[0] * height <= pixels->size);
    enqueue(stream, state);
    free(state->file);
    *state = (struct nvjpegEncoderState){*parameters, *image, .width = width, .height = height};
    return 0;
}

int nvjpegEncodeRetrieveBitstream(struct nvjpegHandle *handle, struct nvjpegEncoderState *state,
                                  unsigned char *data, size_t *size, cudaStream_t stream) {
    FAIL_IF_ASKED();
    assert(handle && state->file);
    if (data) {
        assert(block_at(data)->pinned && block_at(data)->size >= *size && *size >= state->size);
        enqueue(stream, state);
        state->copy_to = data;
    }
    *size = state->size;
    return 0;
}
