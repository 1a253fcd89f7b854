/* What the two CUDA methods share: GL's device, a stream, and the copy to pinned memory. */
#ifndef GLTAP_METHOD_CUDA_H
#define GLTAP_METHOD_CUDA_H

#include "core/method/method.h"
#include "platform/cuda.h"

struct cuda_cargo {
    uint8_t *device; /* aligned; set by the method */
    void *pinned;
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

/* These four enter and leave by themselves. */
gltap_status gltap_cuda_open(struct guard *guard, struct link *link);
void gltap_cuda_close(struct link *link);
gltap_status gltap_cuda_poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t payload);
/* Makes cargo->cuda with its pinned memory, and has `on_device` add the device's side. */
gltap_status gltap_cuda_allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                                 size_t size,
                                 gltap_status (*on_device)(struct guard *, const struct link *,
                                                           struct cargo *, size_t));

/* Queues the copy from cargo->cuda->device: of everything, or of the trailer alone if the frame
 * stays on the device. */
gltap_status gltap_cuda_download(const struct link *link, const struct cargo *cargo,
                                 size_t payload);
/* Waits for the slot's copy, and frees what gltap_cuda_allocate itself made. */
void gltap_cuda_free(const struct link *link, struct cargo *cargo,
                     void (*on_device)(const struct cuda *, struct cuda_cargo *));

#endif
