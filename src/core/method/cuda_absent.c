/* The CUDA methods of a build without the toolkit: they only say so. */
#include "core/method/method.h"

static gltap_status refuse(struct guard *guard, struct link *link) {
    (void)guard;
    (void)link;
    return FAIL(GLTAP_ERR_UNSUPPORTED, "gltap was built without CUDA; for an NVIDIA GPU, build it "
                                       "with the CUDA toolkit and -DGLTAP_CUDA=ON");
}

const struct method gltap_cuda_map = {
    .id = GLTAP_METHOD_CUDA_MAP, .has_cuda_memory = true, .open = refuse};
const struct method gltap_cuda_shared = {
    .id = GLTAP_METHOD_CUDA_SHARED, .has_cuda_memory = true, .open = refuse};
