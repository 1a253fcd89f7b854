/* Stands in for the libcuda.so.1 of a driver from the days of CUDA 9. */
#define EXPORT __attribute__((visibility("default")))

EXPORT int cuInit(unsigned flags) {
    (void)flags;
    return 0;
}

EXPORT int cuDriverGetVersion(int *version) {
    *version = 9000;
    return 0;
}
