/* The link's limit: cudaMemcpy of one frame's bytes, from the GPU that GL runs on. */
#include "tools/bench/contender.h"

#ifdef HAVE_CUDA
#include "platform/error.h"
#include "tools/common/memory.h"

#include <cuda_gl_interop.h>
#include <stdlib.h>
#include <string.h>

typedef struct copier {
    void *device, *host;
} copier;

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

static gltap_status checked(struct contender *contender, cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return GLTAP_OK;
    return CONTENDER_FAIL(contender,
                          error == cudaErrorMemoryAllocation ? GLTAP_ERR_MEMORY : GLTAP_ERR_DEVICE,
                          "%s failed: %s", call, cudaGetErrorString(error));
}

static bool is_pinned(const struct contender *contender) {
    return contender->row->method->link_limit;
}

static gltap_status open_copier(struct contender *contender) {
    if (why_not.bytes[0])
        return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED, "%s", why_not.bytes);
    const size_t size = stage_bytes(contender->stage);
    copier *state = contender->state = calloc(1, sizeof *state);
    if (!state)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    if (is_pinned(contender))
        TRY(checked(contender, cudaMallocHost(&state->host, size), "cudaMallocHost"));
    else
        state->host = memory_allocate(size);
    if (!state->host)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    contender->slot_count = 1;
    contender->last = (struct arrival){.data = state->host, .size = size};
    return checked(contender, cudaMalloc(&state->device, size), "cudaMalloc");
}

static gltap_status load(struct contender *contender) {
    const copier *state = contender->state;
    stage_read(contender->stage, contender->stage->framebuffer, state->host);
    contender->last.number = contender->stage->number;
    cudaError_t error =
        cudaMemcpy(state->device, state->host, contender->last.size, cudaMemcpyHostToDevice);
    if (error == cudaSuccess)
        error = cudaDeviceSynchronize();
    memset(state->host, 0, contender->last.size); /* so that only a real copy passes the check */
    return checked(contender, error, "cudaMemcpy to the device");
}

static gltap_status submit(struct contender *contender) {
    const copier *state = contender->state;
    const cudaError_t error =
        cudaMemcpy(state->host, state->device, contender->last.size, cudaMemcpyDeviceToHost);
    contender->last.ready_ns = gltap_now_ns();
    return checked(contender, error, "cudaMemcpy");
}

static void close_copier(struct contender *contender) {
    copier *state = contender->state;
    if (!state)
        return;
    cudaFree(state->device);
    if (is_pinned(contender))
        cudaFreeHost(state->host);
    else
        free(state->host);
    free(state);
}

const contender_calls contender_memcpy = {
    .open = open_copier,
    .submit = submit,
    .receive = contender_receive_last,
    .close = close_copier,
    .load = load,
};

#else

bool contender_start_cuda(void) {
    return false;
}

static gltap_status open_copier(struct contender *contender) {
    return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED, "this program was built without CUDA");
}

const contender_calls contender_memcpy = {.open = open_copier};

#endif
