/* What the two CUDA methods share: GL's device, a stream, and the copy to pinned memory. */
#ifndef GLTAP_METHOD_CUDA_H
#define GLTAP_METHOD_CUDA_H

#include "method/method.h"

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

/* Each with the version that gave it the signature used here. */
#define CUDA_DRIVER_FUNCTIONS(X)                                                                   \
    X(cuCtxGetCurrent, 4000)                                                                       \
    X(cuCtxSetCurrent, 4000)                                                                       \
    X(cuDeviceGet, 2000)                                                                           \
    X(cuDevicePrimaryCtxRelease, 11000)                                                            \
    X(cuDevicePrimaryCtxRetain, 7000)                                                              \
    X(cuGetErrorString, 6000)                                                                      \
    X(cuMemAddressFree, 10020)                                                                     \
    X(cuMemAddressReserve, 10020)                                                                  \
    X(cuMemCreate, 10020)                                                                          \
    X(cuMemExportToShareableHandle, 10020)                                                         \
    X(cuMemGetAllocationGranularity, 10020)                                                        \
    X(cuMemMap, 10020)                                                                             \
    X(cuMemRelease, 10020)                                                                         \
    X(cuMemSetAccess, 10020)                                                                       \
    X(cuMemUnmap, 10020)

struct cuda {
#define DECLARE(name, version) PFN_##name##_v##version name;
    CUDA_DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
    CUdevice device;
    CUcontext context; /* the device's primary one */
    cudaStream_t stream;
};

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

/* What the calling thread had, between gltap_cuda_enter and gltap_cuda_leave. */
struct cuda_visit {
    CUcontext context;
    enum cudaStreamCaptureMode capture_mode;
};

/* Every CUDA call lies between these two, so that the application finds its thread as it was. */
struct cuda_visit gltap_cuda_enter(const struct cuda *cuda);
void gltap_cuda_leave(const struct cuda *cuda, struct cuda_visit visit);

/* Turn a result into a status, and a failure into this thread's last error. */
gltap_status gltap_cuda_check(cudaError_t error, const char *call);
gltap_status gltap_cuda_check_driver(const struct cuda *cuda, CUresult result, const char *call);
#define RUNTIME_CALL(name, ...) gltap_cuda_check(name(__VA_ARGS__), #name)
#define DRIVER_CALL(cuda, name, ...) gltap_cuda_check_driver(cuda, (cuda)->name(__VA_ARGS__), #name)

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
