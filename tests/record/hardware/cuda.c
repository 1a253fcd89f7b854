/* libcuda.so.1, as far as FFmpeg's NVENC and its CUDA frames use it. Device memory is the heap. */
#include "stand_in.h"

#include <ffnvcodec/dynlink_cuda.h>

#include <string.h>

enum { NO_DEVICE = 100 };

CUresult cuInit(unsigned flags) {
    return stand_in.nvenc.fault == FAULT_NO_GPU ? (CUresult)NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **text) {
    *text = "CUDA_ERROR_NO_DEVICE";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return cuGetErrorName(error, text);
}

CUresult cuDeviceGetCount(int *count) {
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return ordinal == 0 ? CUDA_SUCCESS : (CUresult)NO_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    *name = '\0';
    return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    *major = 8;
    *minor = 6;
    return CUDA_SUCCESS;
}

/* FFmpeg asks only for the alignment of textures. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = 512;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    *context = stand_in_make(1);
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    stand_in_destroy(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    *address = (CUdeviceptr)stand_in_make(size);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    stand_in_destroy((void *)address);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    for (size_t row = 0; row < copy->Height; row++)
        memcpy((uint8_t *)copy->dstDevice + row * copy->dstPitch,
               (const uint8_t *)copy->srcHost + row * copy->srcPitch, copy->WidthInBytes);
    return CUDA_SUCCESS;
}
