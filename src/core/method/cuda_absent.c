/* The CUDA methods of a build without the toolkit: they only say so. */
#include "core/method/method.h"

static gltap_status refuse(struct guard *guard, struct transport *transport) {
    (void)guard;
    (void)transport;
    return FAIL(GLTAP_ERR_UNSUPPORTED, "gltap was built without CUDA; for an NVIDIA GPU, build it "
                                       "with the CUDA toolkit and -DGLTAP_CUDA=ON");
}

const struct method gltap_cuda_map = {.serves_cuda_memory = true, .open = refuse};
const struct method gltap_cuda_shared = {.serves_cuda_memory = true, .open = refuse};
