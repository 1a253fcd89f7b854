/* Choosing the kernels for this processor. */
#include "cpu/kernels.h"

enum cpu_level gltap_cpu_level(void) {
    return CPU_PLAIN;
}

const struct kernels *gltap_cpu_kernels(enum cpu_level level) {
    (void)level;
    return &gltap_cpu_plain;
}

void gltap_cpu_copy(enum cpu_level level, void *to, const void *from, size_t size) {
    const struct kernels *kernels = gltap_cpu_kernels(level);
    kernels->copy(to, from, size);
    kernels->fence();
}
