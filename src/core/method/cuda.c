#include "core/method/cuda.h"

#include <cuda_gl_interop.h>
#include <stdlib.h>

/* ---- Opening ---- */

/* The library does not link libcuda, so that it loads on machines without one. */
static gltap_status find_function(const char *name, void *function) {
    enum cudaDriverEntryPointQueryResult found = cudaDriverEntryPointSymbolNotFound;
#if CUDART_VERSION >= 12050
    cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, function, 12000, cudaEnableDefault, &found);
#else
    cudaError_t error = cudaGetDriverEntryPoint(name, function, cudaEnableDefault, &found);
#endif
    if (error == cudaSuccess && found == cudaDriverEntryPointSuccess)
        return GLTAP_OK;
    cudaGetLastError();
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "CUDA does not start (%s); install an NVIDIA driver for CUDA %d or later",
                error == cudaSuccess ? name : cudaGetErrorString(error), CUDART_VERSION / 1000);
}

static gltap_status load_driver(struct cuda *cuda) {
    const struct {
        const char *name;
        void *function;
    } wanted[] = {
#define LIST(name, version) {#name, &cuda->name},
        CUDA_DRIVER_FUNCTIONS(LIST)};
    gltap_status status = GLTAP_OK;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted && status == GLTAP_OK; i++)
        status = find_function(wanted[i].name, wanted[i].function);
    return status;
}

static gltap_status take_gl_device(struct cuda *cuda, int *ordinal) {
    unsigned count = 0;
    cudaError_t error = cudaGLGetDevices(&count, ordinal, 1, cudaGLDeviceListAll);
    if (error != cudaSuccess || !count) {
        cudaGetLastError();
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "CUDA cannot reach the GPU that GL runs on (%s); see that "
                    "CUDA_VISIBLE_DEVICES includes it",
                    cudaGetErrorString(error));
    }
    /* The runtime then keeps the primary context, so that the next tap need not wait for it. */
    gltap_status status = RUNTIME_CALL(cudaInitDevice, *ordinal, 0, 0);
    if (status == GLTAP_OK)
        status = DRIVER_CALL(cuda, cuDeviceGet, &cuda->device, *ordinal);
    if (status == GLTAP_OK)
        status = DRIVER_CALL(cuda, cuDevicePrimaryCtxRetain, &cuda->context, cuda->device);
    return status;
}

gltap_status gltap_cuda_open(struct guard *guard, struct link *link) {
    const struct driver *driver = guard->driver;
    if (!driver->nvidia)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "GL runs on %s, not on NVIDIA's driver (a hybrid laptop needs "
                    "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia)",
                    driver->renderer);
    struct cuda *cuda = link->cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    gltap_status status = load_driver(cuda);
    if (status != GLTAP_OK)
        return status;

    CUcontext previous = NULL;
    cuda->cuCtxGetCurrent(&previous);
    status = take_gl_device(cuda, &link->cuda_device);
    cuda->cuCtxSetCurrent(previous);
    if (status != GLTAP_OK)
        return status;

    struct cuda_visit visit = gltap_cuda_enter(cuda);
    /* Non-blocking: it neither waits for the application's default stream nor holds that up. */
    status = RUNTIME_CALL(cudaStreamCreateWithFlags, &cuda->stream, cudaStreamNonBlocking);
    gltap_cuda_leave(cuda, visit);
    return status;
}

void gltap_cuda_close(struct link *link) {
    struct cuda *cuda = link->cuda;
    if (cuda && cuda->context) {
        struct cuda_visit visit = gltap_cuda_enter(cuda);
        if (cuda->stream)
            cudaStreamDestroy(cuda->stream);
        gltap_cuda_leave(cuda, visit);
        cuda->cuDevicePrimaryCtxRelease(cuda->device);
    }
    free(cuda);
    link->cuda = NULL;
}

/* ---- A slot ---- */

gltap_status gltap_cuda_allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                                 size_t size,
                                 gltap_status (*on_device)(struct guard *, const struct link *,
                                                           struct cargo *, size_t)) {
    struct cuda_cargo *own = cargo->cuda = calloc(1, sizeof *own);
    if (!own)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    bool to_host = link->memory == GLTAP_MEMORY_HOST;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    gltap_status status =
        RUNTIME_CALL(cudaEventCreateWithFlags, &own->copied, cudaEventDisableTiming);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaHostAlloc, &own->pinned,
                              to_host ? size + link->alignment : sizeof(struct trailer),
                              cudaHostAllocDefault);
    if (status == GLTAP_OK)
        status = on_device(guard, link, cargo, size);
    gltap_cuda_leave(link->cuda, visit);
    if (status == GLTAP_ERR_MEMORY)
        return FAIL(status, "%s; lower slot_count or the frame's size", gltap_last_error());
    if (status != GLTAP_OK)
        return status;

    cargo->target.buffer = cargo->buffers[0];
    if (to_host) {
        cargo->arrived = cargo->editable = align_pointer(own->pinned, link->alignment);
    } else {
        cargo->arrived = own->device;
        cargo->trailer = own->pinned;
    }
    return GLTAP_OK;
}

void gltap_cuda_free(const struct link *link, struct cargo *cargo,
                     void (*on_device)(const struct cuda *, struct cuda_cargo *)) {
    struct cuda_cargo *own = cargo->cuda;
    if (!own)
        return;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    /* After a cancel it may be under way. Nothing in the stream waits for GL, so it does end. */
    if (own->copied) {
        cudaEventSynchronize(own->copied);
        cudaEventDestroy(own->copied);
    }
    on_device(link->cuda, own);
    if (own->pinned)
        cudaFreeHost(own->pinned);
    gltap_cuda_leave(link->cuda, visit);
    free(own);
}

gltap_status gltap_cuda_download(const struct link *link, const struct cargo *cargo,
                                 size_t payload) {
    const struct cuda_cargo *own = cargo->cuda;
    bool to_host = link->memory == GLTAP_MEMORY_HOST;
    size_t first = to_host ? 0 : trailer_offset(payload);
    gltap_status status =
        RUNTIME_CALL(cudaMemcpyAsync, to_host ? cargo->editable : own->pinned, own->device + first,
                     with_trailer(payload) - first, cudaMemcpyDeviceToHost, link->cuda->stream);
    return status == GLTAP_OK ? RUNTIME_CALL(cudaEventRecord, own->copied, link->cuda->stream)
                              : status;
}

gltap_status gltap_cuda_poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t payload) {
    (void)guard;
    (void)payload;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    cudaError_t error = cudaEventQuery(cargo->cuda->copied);
    gltap_status status =
        error == cudaErrorNotReady ? GLTAP_AGAIN : gltap_cuda_check(error, "the CUDA copy");
    gltap_cuda_leave(link->cuda, visit);
    return status;
}
