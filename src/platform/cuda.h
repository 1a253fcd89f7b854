/* Calls into CUDA that leave the application's thread as it was. */
#ifndef GLTAP_PLATFORM_CUDA_H
#define GLTAP_PLATFORM_CUDA_H

#include "platform/error.h"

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
    CUcontext context;
    cudaStream_t stream;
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

#endif
