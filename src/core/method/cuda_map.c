/* GL's buffer is mapped into CUDA for each frame. Unmapping makes later GL work wait for the
 * stream, so only a copy on the device happens while it is mapped. */
#include "core/method/cuda.h"

#include <cuda_gl_interop.h>

static gltap_status allocate_on_device(struct guard *guard, const struct transport *transport,
                                       struct slot_buffers *buffers, size_t size) {
    struct cuda_buffers *own = buffers->cuda;
    TRY(gltap_buffer_create(guard, BUFFER_DEVICE, size, &buffers->names[0]));
    TRY(RUNTIME_CALL(cudaGraphicsGLRegisterBuffer, &own->resource, buffers->names[0],
                     cudaGraphicsRegisterFlagsReadOnly));
    TRY(RUNTIME_CALL(cudaMalloc, &own->device_allocation, size + transport->alignment));
    own->device = align_pointer(own->device_allocation, transport->alignment);
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    return gltap_cuda_allocate(guard, transport, buffers, size, allocate_on_device);
}

static void detach(const struct guard *guard, const struct transport *transport,
                   struct slot_buffers *buffers) {
    (void)guard;
    if (!buffers->cuda || !buffers->cuda->resource)
        return;
    struct cuda_visit visit = gltap_cuda_enter(transport->cuda);
    cudaEventSynchronize(buffers->cuda->copied);
    cudaGraphicsUnregisterResource(buffers->cuda->resource);
    buffers->cuda->resource = NULL;
    gltap_cuda_leave(transport->cuda, visit);
}

static void free_on_device(const struct cuda *cuda, struct cuda_buffers *own) {
    (void)cuda;
    if (own->device_allocation)
        cudaFree(own->device_allocation);
}

static void free_buffers(const struct transport *transport, struct slot_buffers *buffers) {
    gltap_cuda_free(transport, buffers, free_on_device);
}

static gltap_status copy_out_of_gl(cudaStream_t stream, struct cuda_buffers *own, size_t size) {
    TRY(RUNTIME_CALL(cudaGraphicsMapResources, 1, &own->resource, stream));
    void *mapped = NULL;
    size_t capacity = 0;
    gltap_status status =
        RUNTIME_CALL(cudaGraphicsResourceGetMappedPointer, &mapped, &capacity, own->resource);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaMemcpyAsync, own->device, mapped, size, cudaMemcpyDeviceToDevice,
                              stream);
    cudaError_t unmapped = cudaGraphicsUnmapResources(1, &own->resource, stream);
    return status == GLTAP_OK ? gltap_cuda_check(unmapped, "cudaGraphicsUnmapResources") : status;
}

static gltap_status start(struct guard *guard, const struct transport *transport,
                          struct slot_buffers *buffers) {
    (void)guard;
    struct cuda_visit visit = gltap_cuda_enter(transport->cuda);
    gltap_status status =
        copy_out_of_gl(transport->cuda->stream, buffers->cuda, spans_end(buffers));
    if (status == GLTAP_OK)
        status = gltap_cuda_download(transport, buffers);
    gltap_cuda_leave(transport->cuda, visit);
    return status;
}

const struct method gltap_cuda_map = {
    .serves_cuda_memory = true,
    .open = gltap_cuda_open,
    .close = gltap_cuda_close,
    .allocate = allocate,
    .detach = detach,
    .free = free_buffers,
    .start = start,
    .poll = gltap_cuda_poll,
    .pin = gltap_cuda_pin,
    .unpin = gltap_cuda_unpin,
    .drain = gltap_cuda_drain,
};
