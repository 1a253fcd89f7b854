/* What the tests that need CUDA have in common. */
#ifndef TEST_GPU_H
#define TEST_GPU_H

#include "support/context.h"

/* Prints why not. */
bool has_nvidia_gpu(const struct test_context_options *options);

/* For runtime and driver calls alike, on any thread. Prints a failure. */
#define CUDA_WORKS(call) cuda_works((int)(call), #call)
bool cuda_works(int result, const char *call);
#define assert_cuda(call) assert_true(CUDA_WORKS(call))

#endif
