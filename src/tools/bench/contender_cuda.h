/* What the references that use CUDA share. */
#ifndef GLTAP_BENCH_CONTENDER_CUDA_H
#define GLTAP_BENCH_CONTENDER_CUDA_H

#include "tools/bench/contender.h"

/* Starts CUDA on the GPU that GL runs on. Call it before opening those references, which then
 * report any failure. */
bool contender_start_cuda(void);

/* UNSUPPORTED, with the reason, unless CUDA has started. */
gltap_status contender_require_cuda(struct contender *contender);

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>

gltap_status contender_check_cuda(struct contender *contender, cudaError_t error, const char *call);
#define CONTENDER_CUDA(contender, name, ...)                                                       \
    contender_check_cuda(contender, name(__VA_ARGS__), #name)
#endif

#endif
