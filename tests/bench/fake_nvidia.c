/* Makes the bench believe that GL runs on a GPU with CUDA. fake_nvjpeg.c has the rest.
 * With FAULT=absent no nvJPEG loads, and with FAULT=old only version 12 does. */
#include "tools/commands.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void *__real_gltap_library_open(const char *name);

void *__wrap_gltap_library_open(const char *name) {
    const char *fault = getenv("FAULT");
    if (!fault || !strstr(name, "libnvjpeg"))
        return __real_gltap_library_open(name);
    if (strcmp(fault, "absent") == 0 || (strcmp(fault, "old") == 0 && !strstr(name, ".so.12")))
        return NULL;
    return __real_gltap_library_open("libnvjpeg.so.13");
}

bool __wrap_graphics_is_nvidia(void) {
    return true;
}

cudaError_t __wrap_cudaGLGetDevices(unsigned *count, int *devices, unsigned room, int which) {
    (void)room, (void)which;
    *count = 1;
    devices[0] = 0;
    return cudaSuccess;
}

cudaError_t __wrap_cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t __wrap_cudaDeviceSynchronize(void) {
    return cudaSuccess;
}

/* The first argument is "bench", as for gltap. */
int main(int argc, char **argv) {
    return bench_main(argc - 1, argv + 1);
}
