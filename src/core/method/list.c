#include "core/method/list.h"

static const struct method_row rows[] = {
    [GLTAP_METHOD_AUTO] = {.name = "auto"},
    [GLTAP_METHOD_READPIXELS] =
        {"readpixels", &gltap_readpixels,
         "It works everywhere, but holds the render thread for the whole transfer",
         .rank = {[FOR_HOST] = 3, [FOR_HOST_BESIDE_CUDA] = 4}},
    [GLTAP_METHOD_PBO_COPY] = {"pbo-copy", &gltap_pbo_copy,
                               "The render thread does not wait, at the price of a CPU copy",
                               .rank = {[FOR_HOST] = 2, [FOR_HOST_BESIDE_CUDA] = 3}},
    [GLTAP_METHOD_PERSISTENT] = {"persistent", &gltap_persistent,
                                 "Frames are handed out where they arrive, with no CPU copy",
                                 .rank = {[FOR_HOST] = 1, [FOR_HOST_BESIDE_CUDA] = 2}},
    [GLTAP_METHOD_CUDA_MAP] = {"cuda-map", &gltap_cuda_map,
                               "CUDA maps GL's buffer, and copies it on a stream of its own",
                               .rank = {[FOR_CUDA] = 2}},
    [GLTAP_METHOD_CUDA_SHARED] =
        {"cuda-shared", &gltap_cuda_shared,
         "GL writes into CUDA's memory, and the transfer runs beside the application's drawing",
         .rank = {[FOR_HOST_BESIDE_CUDA] = 1, [FOR_CUDA] = 1}},
};

int gltap_method_count(void) {
    return sizeof rows / sizeof *rows;
}

const struct method_row *gltap_method_find(gltap_method method) {
    return (int)method >= 0 && (int)method < gltap_method_count() ? &rows[method] : NULL;
}

gltap_method gltap_method_ranked(enum purpose purpose, int rank) {
    for (int method = 0; method < gltap_method_count(); method++)
        if (rows[method].rank[purpose] == rank)
            return (gltap_method)method;
    return GLTAP_METHOD_AUTO;
}
