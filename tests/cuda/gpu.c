#include "gpu.h"

#include "support/routes.h"

#include <stdio.h>
#include <stdlib.h>

bool has_nvidia_gpu(const struct test_context_options *options) {
    struct test_context *context = test_context_create(options);
    if (!context || !test_has_enough_routes(context))
        exit(EXIT_FAILURE);
    bool nvidia = context->nvidia;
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
