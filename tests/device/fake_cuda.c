/* The CUDA runtime and driver of fake.h's machine. A call that a real one would refuse aborts. */
#undef NDEBUG
#include "fake.h"

#include <assert.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 16, CALL_NS = 10000, PIECE_NS = 20 };

typedef enum kind { PAGEABLE, PINNED, DEVICE } kind;

static struct block {
    uint8_t *start;
    size_t size;
    kind kind;
} blocks[MAX_BLOCKS];

void *fake_context;
int fake_live_contexts;
bool fake_link_busy;
static void *below; /* the context under a newly made one */
static int contexts[2];
static double now_ns, events[2];

static int current_gpu(void) {
    assert(fake_context == &contexts[0] || fake_context == &contexts[1]);
    return fake_context == &contexts[1];
}

static kind kind_of(const void *memory, size_t size) {
    const uintptr_t at = (uintptr_t)memory;
    for (const struct block *block = blocks; block < blocks + MAX_BLOCKS; block++) {
        const uintptr_t start = (uintptr_t)block->start;
        if (at >= start && at < start + block->size) {
            assert(at + size <= start + block->size);
            return block->kind;
        }
    }
    return PAGEABLE;
}

static cudaError_t allocate(void **memory, size_t size, kind which) {
    current_gpu();
    struct block *block = blocks;
    while (block->start)
        block++;
    *block = (struct block){*memory = malloc(size), size, which};
    return cudaSuccess;
}

static cudaError_t release(void *memory) {
    for (struct block *block = blocks; block < blocks + MAX_BLOCKS; block++) {
        if (block->start == memory)
            *block = (struct block){0};
    }
    free(memory);
    return cudaSuccess;
}

/* In bytes a nanosecond, read plus written. The 770 is the faster unless it is throttled. */
static double memory_speed(void) {
    return current_gpu() == 0 ? 90 : fake_has("throttled") ? 70 : 180;
}

static cudaError_t copy_rows(uint8_t *target, size_t target_pitch, const uint8_t *source,
                             size_t source_pitch, size_t width, size_t height,
                             enum cudaMemcpyKind way) {
    assert(width <= target_pitch && width <= source_pitch);
    const kind to = kind_of(target, target_pitch * (height - 1) + width);
    const kind from = kind_of(source, source_pitch * (height - 1) + width);
    assert((to == DEVICE) == (way != cudaMemcpyDeviceToHost));
    assert((from == DEVICE) == (way != cudaMemcpyHostToDevice));
    for (size_t row = 0; row < height; row++)
        memcpy(target + row * target_pitch, source + row * source_pitch, width);
    if (fake_has("corrupt"))
        target[target_pitch * (height - 1) + width - 1]++;
    const double speed = to == from                           ? memory_speed() / 2
                         : to == PAGEABLE || from == PAGEABLE ? 4
                         : fake_has("x8")                     ? 6
                                                              : 12;
    now_ns += (double)(width * height) / speed + (double)height * PIECE_NS;
    fake_link_busy = way == cudaMemcpyDeviceToHost;
    return cudaSuccess;
}

/* ---- The runtime ---- */

cudaError_t __wrap_cudaGetDeviceCount(int *count) {
    *count = 2;
    return fake_has("no-cuda") ? cudaErrorInsufficientDriver : cudaSuccess;
}

#define JOIN(one, other) one##other
#define WRAPPED(name) JOIN(__wrap_, name) /* CUDA 12 gives it a version by a macro */

cudaError_t WRAPPED(cudaGetDeviceProperties)(struct cudaDeviceProp *properties, int gpu) {
    *properties = (struct cudaDeviceProp){.totalGlobalMem = (size_t)(gpu ? 2 : 4) << 30};
    snprintf(properties->name, sizeof properties->name, "%s",
             fake_has("odd-name") ? "\033[2J\"\xff"
             : gpu                ? "GTX 770"
                                  : "GTX 960");
    memset(&properties->uuid, FAKE_UUID_BYTE + gpu, sizeof properties->uuid);
    return cudaSuccess;
}

cudaError_t __wrap_cudaDeviceGetPCIBusId(char *address, int size, int gpu) {
    snprintf(address, (size_t)size, "0000:%02X:00.0", gpu ? 2 : 11);
    return cudaSuccess;
}

cudaError_t __wrap_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr name, int gpu) {
    *value = name == cudaDevAttrMemoryClockRate        ? 3505000
             : name == cudaDevAttrGlobalMemoryBusWidth ? 128 << gpu
                                                       : 1 << 20;
    return cudaSuccess;
}

cudaError_t __wrap_cudaMemGetInfo(size_t *room, size_t *total) {
    *room = *total = fake_has("full") ? 20 << 20 : 100 << 20;
    return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void **memory, size_t size) {
    if (fake_has("full") && size > 20 << 20)
        return cudaErrorMemoryAllocation;
    return allocate(memory, size, DEVICE);
}

cudaError_t __wrap_cudaHostAlloc(void **memory, size_t size, unsigned flags) {
    (void)flags;
    return allocate(memory, size, PINNED);
}

cudaError_t __wrap_cudaFree(void *memory) {
    assert(!memory || kind_of(memory, 1) == DEVICE);
    return release(memory);
}

cudaError_t __wrap_cudaFreeHost(void *memory) {
    assert(kind_of(memory, 1) == PINNED);
    return release(memory);
}

cudaError_t __wrap_cudaMemsetAsync(void *memory, int value, size_t size, cudaStream_t stream) {
    assert(stream && kind_of(memory, size) == DEVICE);
    memset(memory, value, size);
    return cudaSuccess;
}

cudaError_t __wrap_cudaMemcpy2D(void *target, size_t target_pitch, const void *source,
                                size_t source_pitch, size_t width, size_t height,
                                enum cudaMemcpyKind way) {
    now_ns += CALL_NS;
    return copy_rows(target, target_pitch, source, source_pitch, width, height, way);
}

cudaError_t __wrap_cudaMemcpy(void *target, const void *source, size_t size,
                              enum cudaMemcpyKind way) {
    return __wrap_cudaMemcpy2D(target, size, source, size, size, 1, way);
}

cudaError_t __wrap_cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    const struct cudaPitchedPtr to = copy->dstPtr, from = copy->srcPtr;
    const struct cudaPos at = copy->srcPos;
    now_ns += CALL_NS;
    for (size_t z = 0; z < copy->extent.depth; z++)
        copy_rows((uint8_t *)to.ptr + z * to.ysize * to.pitch, to.pitch,
                  (uint8_t *)from.ptr + ((at.z + z) * from.ysize + at.y) * from.pitch + at.x,
                  from.pitch, copy->extent.width, copy->extent.height, copy->kind);
    return cudaSuccess;
}

cudaError_t __wrap_cudaMemcpyAsync(void *target, const void *source, size_t size,
                                   enum cudaMemcpyKind way, cudaStream_t stream) {
    assert(stream);
    return __wrap_cudaMemcpy(target, source, size, way);
}

cudaError_t __wrap_cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                                     size_t source_pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind way, cudaStream_t stream) {
    assert(stream);
    return __wrap_cudaMemcpy2D(target, target_pitch, source, source_pitch, width, height, way);
}

cudaError_t __wrap_cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    assert(stream);
    return __wrap_cudaMemcpy3D(copy);
}

cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    assert(flags == cudaStreamNonBlocking);
    *stream = (cudaStream_t)&contexts[current_gpu()];
    return cudaSuccess;
}

cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
    assert(stream == (cudaStream_t)fake_context);
    fake_link_busy = false;
    return cudaSuccess;
}

cudaError_t __wrap_cudaEventCreate(cudaEvent_t *event) {
    static int made;
    *event = (cudaEvent_t)&events[made++ % 2];
    return cudaSuccess;
}

cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    static int calls;
    (void)stream;
    /* Now and then something else takes the GPU, which a mean would show and a median does not. */
    if (++calls % 14 == 0)
        now_ns += 1e9;
    *(double *)event = now_ns;
    return cudaSuccess;
}

cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event) {
    assert(event);
    fake_link_busy = false;
    return cudaSuccess;
}

cudaError_t __wrap_cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    *ms = (float)((*(double *)end - *(double *)start) / 1e6);
    return cudaSuccess;
}

cudaError_t __wrap_cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    assert(mode);
    return cudaSuccess;
}

/* ---- The driver ---- */

static CUresult create_context(void **context, unsigned flags, CUdevice gpu) {
    (void)flags;
    below = fake_context;
    *context = fake_context = &contexts[gpu];
    fake_live_contexts++;
    return CUDA_SUCCESS;
}

static CUresult destroy_context(void *context) {
    assert(context != fake_context);
    for (int i = 0; i < MAX_BLOCKS; i++)
        release(blocks[i].start);
    fake_live_contexts--;
    return CUDA_SUCCESS;
}

static CUresult get_context(void **context) {
    *context = fake_context;
    return CUDA_SUCCESS;
}

static CUresult set_context(void *context) {
    fake_context = context ? context : below;
    below = NULL;
    return CUDA_SUCCESS;
}

static CUresult get_device(CUdevice *device, int gpu) {
    *device = gpu;
    return gpu < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult get_error(CUresult error, const char **words) {
    *words = error == CUDA_ERROR_NO_BINARY_FOR_GPU ? "no kernel image" : "refused";
    return CUDA_SUCCESS;
}

static CUresult load_module(const void **module, const void *image) {
    assert(memcmp(image, "\x50\xed\x55\xba", 4) == 0); /* a fatbin's first bytes */
    *module = image;
    return fake_has("no-kernels") ? CUDA_ERROR_NO_BINARY_FOR_GPU : CUDA_SUCCESS;
}

static CUresult find_kernel(const char **kernel, const void *module, const char *name) {
    assert(module);
    *kernel = name;
    return CUDA_SUCCESS;
}

/* Does what kernels.ptx says of itself. One shape of `copy` is the fastest. */
static CUresult launch(const char *kernel, unsigned grid, unsigned grid_y, unsigned grid_z,
                       unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                       void *stream, void **arguments, void **extra) {
    (void)stream;
    assert(grid_y * grid_z * threads_y * threads_z == 1 && threads <= 1024 && !shared && !extra);
    uint64_t *target = *(void **)arguments[0];
    const uint64_t *source = *(void **)arguments[1];
    const unsigned third = *(unsigned *)arguments[2];
    const size_t count = (size_t)grid * threads;
    if (strcmp(kernel, "copy") == 0) {
        const size_t size = count * third * 16;
        copy_rows((uint8_t *)target, size, (const uint8_t *)source, size, size, 1,
                  cudaMemcpyDeviceToDevice);
        now_ns += threads == 512 && third == 2 ? 0 : 1e6;
        return CUDA_SUCCESS;
    }
    assert(strcmp(kernel, "gather") == 0 && kind_of(target, count * 8) == DEVICE);
    for (size_t i = 0; i < count; i++)
        target[i] = source[i / third * *(unsigned *)arguments[3] + i % third];
    return CUDA_SUCCESS;
}

procedure fake_driver_function(const char *name) {
    const struct {
        const char *name;
        procedure function;
    } functions[] = {
        {"cuCtxCreate_v2", (procedure)create_context},
        {"cuCtxDestroy_v2", (procedure)destroy_context},
        {"cuCtxGetCurrent", (procedure)get_context},
        {"cuCtxSetCurrent", (procedure)set_context},
        {"cuDeviceGet", (procedure)get_device},
        {"cuGetErrorString", (procedure)get_error},
        {"cuModuleLoadData", (procedure)load_module},
        {"cuModuleGetFunction", (procedure)find_kernel},
        {"cuLaunchKernel", (procedure)launch},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    }
    return NULL;
}
