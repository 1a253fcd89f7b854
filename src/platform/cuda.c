#include "platform/cuda.h"

gltap_status gltap_cuda_check(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return GLTAP_OK;
    /* An application that shares our runtime would take this error for its own. */
    cudaGetLastError();
    return FAIL(error == cudaErrorMemoryAllocation ? GLTAP_ERR_MEMORY : GLTAP_ERR_DEVICE,
                "%s failed: %s", call, cudaGetErrorString(error));
}

gltap_status gltap_cuda_check_driver(const struct cuda *cuda, CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return GLTAP_OK;
    const char *text = NULL;
    cuda->cuGetErrorString(result, &text);
    return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? GLTAP_ERR_MEMORY : GLTAP_ERR_DEVICE,
                "%s failed: %s", call, text ? text : "unknown error");
}

struct cuda_visit gltap_cuda_enter(const struct cuda *cuda) {
    /* Relaxed, or an allocation of ours would ruin a graph capture anywhere in the process. */
    struct cuda_visit visit = {.capture_mode = cudaStreamCaptureModeRelaxed};
    cuda->cuCtxGetCurrent(&visit.context);
    cuda->cuCtxSetCurrent(cuda->context);
    cudaThreadExchangeStreamCaptureMode(&visit.capture_mode);
    return visit;
}

void gltap_cuda_leave(const struct cuda *cuda, struct cuda_visit visit) {
    cudaThreadExchangeStreamCaptureMode(&visit.capture_mode);
    cuda->cuCtxSetCurrent(visit.context);
}
