/* GL's buffer is mapped into CUDA for each frame. Unmapping makes later GL work wait for the
 * stream, so only a copy on the device happens while it is mapped. */
#include "core/method/cuda.h"

#include <cuda_gl_interop.h>

static gltap_status allocate_on_device(struct guard *guard, const struct link *link,
                                       struct cargo *cargo, size_t size) {
    struct cuda_cargo *own = cargo->cuda;
    gltap_status status = gltap_buffer_create(guard, BUFFER_DEVICE, size, &cargo->buffers[0]);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaGraphicsGLRegisterBuffer, &own->resource, cargo->buffers[0],
                              cudaGraphicsRegisterFlagsReadOnly);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaMalloc, &own->device_allocation, size + link->alignment);
    if (status == GLTAP_OK)
        own->device = align_pointer(own->device_allocation, link->alignment);
    return status;
}

static gltap_status allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size) {
    return gltap_cuda_allocate(guard, link, cargo, size, allocate_on_device);
}

static void detach(const struct guard *guard, const struct link *link, struct cargo *cargo) {
    (void)guard;
    if (!cargo->cuda || !cargo->cuda->resource)
        return;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    cudaEventSynchronize(cargo->cuda->copied);
    cudaGraphicsUnregisterResource(cargo->cuda->resource);
    cargo->cuda->resource = NULL;
    gltap_cuda_leave(link->cuda, visit);
}

static void free_on_device(const struct cuda *cuda, struct cuda_cargo *own) {
    (void)cuda;
    if (own->device_allocation)
        cudaFree(own->device_allocation);
}

static void free_cargo(const struct link *link, struct cargo *cargo) {
    gltap_cuda_free(link, cargo, free_on_device);
}

static gltap_status copy_out_of_gl(cudaStream_t stream, struct cuda_cargo *own, size_t size) {
    gltap_status status = RUNTIME_CALL(cudaGraphicsMapResources, 1, &own->resource, stream);
    if (status != GLTAP_OK)
        return status;
    void *mapped = NULL;
    size_t capacity = 0;
    status = RUNTIME_CALL(cudaGraphicsResourceGetMappedPointer, &mapped, &capacity, own->resource);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaMemcpyAsync, own->device, mapped, size, cudaMemcpyDeviceToDevice,
                              stream);
    cudaError_t unmapped = cudaGraphicsUnmapResources(1, &own->resource, stream);
    return status == GLTAP_OK ? gltap_cuda_check(unmapped, "cudaGraphicsUnmapResources") : status;
}

static gltap_status start(struct guard *guard, const struct link *link, struct cargo *cargo,
                          size_t payload) {
    (void)guard;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    gltap_status status = copy_out_of_gl(link->cuda->stream, cargo->cuda, with_trailer(payload));
    if (status == GLTAP_OK)
        status = gltap_cuda_download(link, cargo, payload);
    gltap_cuda_leave(link->cuda, visit);
    return status;
}

const struct method gltap_cuda_map = {
    .id = GLTAP_METHOD_CUDA_MAP,
    .merit = "CUDA maps GL's buffer, and copies it on a stream of its own",
    .has_cuda_memory = true,
    .open = gltap_cuda_open,
    .close = gltap_cuda_close,
    .allocate = allocate,
    .detach = detach,
    .free = free_cargo,
    .start = start,
    .poll = gltap_cuda_poll,
};
