#include "tools/bench/contender_cuda.h"

#ifdef HAVE_CUDA
#include <cuda_gl_interop.h>

static text why_not; /* empty once CUDA has started */

bool contender_start_cuda(void) {
    if (!graphics_is_nvidia()) {
        text_add(&why_not, "it needs CUDA, and GL does not run on NVIDIA's driver");
        return false;
    }
    unsigned count = 0;
    int device = 0;
    cudaError_t error = cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll);
    if (error == cudaSuccess)
        error = count > 0 ? cudaSetDevice(device) : cudaErrorNoDevice;
    if (error == cudaSuccess)
        error = cudaFree(NULL); /* makes the context */
    if (error != cudaSuccess)
        text_add(&why_not, "CUDA does not start on the GPU that GL runs on: %s",
                 cudaGetErrorString(error));
    return error == cudaSuccess;
}

gltap_status contender_require_cuda(struct contender *contender) {
    if (why_not.bytes[0])
        return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED, "%s", why_not.bytes);
    return GLTAP_OK;
}

gltap_status contender_check_cuda(struct contender *contender, cudaError_t error,
                                  const char *call) {
    if (error == cudaSuccess)
        return GLTAP_OK;
    return CONTENDER_FAIL(contender,
                          error == cudaErrorMemoryAllocation ? GLTAP_ERR_MEMORY : GLTAP_ERR_DEVICE,
                          "%s failed: %s", call, cudaGetErrorString(error));
}

#else

bool contender_start_cuda(void) {
    return false;
}

gltap_status contender_require_cuda(struct contender *contender) {
    return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED, "this program was built without CUDA");
}

#endif
