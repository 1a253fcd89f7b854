/* What the two CUDA methods share: GL's device, a stream, and the copy to pinned memory. */
#ifndef GLTAP_METHOD_CUDA_H
#define GLTAP_METHOD_CUDA_H

#include "core/method/method.h"
#include "platform/cuda.h"

struct cuda_buffers {
    uint8_t *device;        /* aligned; set by the method */
    struct trailer *pinned; /* one for each span, and then any room for the bytes */
    cudaEvent_t copied;

    /* cuda-map */
    cudaGraphicsResource_t resource;
    void *device_allocation;
    /* cuda-shared */
    CUdeviceptr address;
    size_t reserved;
    bool mapped;
    GLuint memory_object;
};

/* These enter and leave by themselves. */
gltap_status gltap_cuda_open(struct guard *guard, struct transport *transport);
void gltap_cuda_close(struct transport *transport);
gltap_status gltap_cuda_poll(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers);
enum pinning gltap_cuda_pin(const struct transport *transport, void *memory, size_t size);
void gltap_cuda_unpin(const struct transport *transport, void *memory);
void gltap_cuda_drain(const struct transport *transport);
/* Makes buffers->cuda with its pinned memory, and has `on_device` add the device's side. */
gltap_status gltap_cuda_allocate(struct guard *guard, const struct transport *transport,
                                 struct slot_buffers *buffers, size_t size,
                                 gltap_status (*on_device)(struct guard *, const struct transport *,
                                                           struct slot_buffers *, size_t));

/* Queues the copies from buffers->cuda->device. A span with no destination, on a tap that delivers
 * CUDA memory, stays there, and only its trailer is copied. */
gltap_status gltap_cuda_download(const struct transport *transport,
                                 const struct slot_buffers *buffers);
/* Waits for the slot's copy, and frees what gltap_cuda_allocate itself made. */
void gltap_cuda_free(const struct transport *transport, struct slot_buffers *buffers,
                     void (*on_device)(const struct cuda *, struct cuda_buffers *));

#endif
