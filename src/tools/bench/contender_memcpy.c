/* The link's limit: cudaMemcpy of one frame's bytes, from the GPU that GL runs on. */
#include "tools/bench/contender_cuda.h"

#ifdef HAVE_CUDA
#include "platform/error.h"
#include "tools/common/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct copier {
    void *device, *host;
} copier;

static bool is_pinned(const struct contender *contender) {
    return contender->row->method->link_limit;
}

static gltap_status open_copier(struct contender *contender) {
    TRY(contender_require_cuda(contender));
    const size_t size = stage_bytes(contender->stage);
    copier *state = contender->state = calloc(1, sizeof *state);
    if (!state)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    if (is_pinned(contender))
        TRY(CONTENDER_CUDA(contender, cudaMallocHost, &state->host, size));
    else
        state->host = memory_allocate(size);
    if (!state->host)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    contender->slot_count = 1;
    contender->last = (struct arrival){.data = state->host, .size = size};
    return CONTENDER_CUDA(contender, cudaMalloc, &state->device, size);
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
    return contender_check_cuda(contender, error, "cudaMemcpy to the device");
}

static gltap_status submit(struct contender *contender) {
    const copier *state = contender->state;
    const cudaError_t error =
        cudaMemcpy(state->host, state->device, contender->last.size, cudaMemcpyDeviceToHost);
    contender->last.ready_ns = gltap_now_ns();
    return contender_check_cuda(contender, error, "cudaMemcpy");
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

const contender_calls contender_memcpy = {.open = contender_require_cuda};

#endif
