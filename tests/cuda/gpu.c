#include "gpu.h"

#include <stdio.h>

bool has_nvidia_gpu(const struct test_context_options *options) {
    struct test_context *context = test_context_create(options);
    bool nvidia = context && context->nvidia;
    if (!nvidia)
        puts("skipped: GL does not run on an NVIDIA GPU");
    test_context_destroy(context);
    return nvidia;
}

bool cuda_works(int result, const char *call) {
    if (result)
        fprintf(stderr, "%s gave CUDA error %d\n", call, result);
    return !result;
}
