/* What the measurements share: a context, a stopwatch, the kernels and a pattern to check. */
#ifndef GLTAP_DEVICE_METER_H
#define GLTAP_DEVICE_METER_H

#include "device/sources.h"
#include "platform/cuda.h"

enum { STAGING_BYTES = 8 << 20 };

struct gltap_meter {
    gltap_device device;
    struct cuda cuda; /* its context is ours, not the primary one */
    void *library;
    CUresult (*create_context)(CUcontext *context, unsigned flags, CUdevice device);
    CUresult (*destroy_context)(CUcontext context);
    PFN_cuModuleLoadData_v2000 load_module;
    PFN_cuModuleGetFunction_v2000 find_kernel;
    PFN_cuLaunchKernel_v4000 launch_kernel;

    cudaEvent_t start, end;
    uint64_t *staging; /* pinned, STAGING_BYTES */
    CUmodule module;   /* loaded on first use */
    uint8_t *cube;     /* the array whose faces are copied; made on first use */
};

/* One copy, which `run` makes or queues on `stream`. */
struct trial {
    gltap_meter *meter;
    gltap_status (*run)(const struct trial *trial);
    cudaStream_t stream;
    void *target;
    const void *source;
    size_t size;
    const void *details;
    CUfunction kernel;
};

/* Zeroes `*timing`, and checks a measurement's arguments.
 * `valid` says whether the caller's other arguments are good, and `needs` describes good ones. */
static inline gltap_status check_arguments(const gltap_meter *meter, gltap_timing *timing,
                                           bool valid, const char *needs) {
    if (timing)
        *timing = (gltap_timing){0};
    if (meter && timing && valid)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT, "a measurement needs `meter`, `timing`, %s", needs);
}

/* Ends a measurement that gltap_cuda_enter began, and returns `status`. */
gltap_status gltap_meter_leave(const gltap_meter *meter, struct cuda_visit visit,
                               gltap_status status, gltap_timing *timing);

/* The rest need the meter's context current. */

/* Warms up, then repeats for `budget_ns`, but at least three times. */
gltap_status gltap_meter_time(const struct trial *trial, int64_t budget_ns, uint64_t bytes,
                              gltap_timing *timing);
/* A `run` for any contiguous copy; `details` is its enum cudaMemcpyKind. */
gltap_status gltap_meter_run_memcpy(const struct trial *trial);

gltap_status gltap_meter_kernel(gltap_meter *meter, const char *name, CUfunction *kernel);
gltap_status gltap_meter_launch(const struct trial *trial, unsigned blocks, unsigned threads,
                                void **arguments);

/* No two words of the pattern are alike, and none is zero. */
static inline uint64_t pattern_word(size_t index) {
    return ((uint64_t)index + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

void gltap_pattern_write(uint64_t *words, size_t first, size_t count);
gltap_status gltap_pattern_check(const uint64_t *words, size_t first, size_t count);

/* These work on device memory. Each has finished when it returns. */
gltap_status gltap_meter_fill(const gltap_meter *meter, void *memory, size_t size);
gltap_status gltap_meter_check(const gltap_meter *meter, const void *memory, size_t size);
gltap_status gltap_meter_clear(const gltap_meter *meter, void *memory, size_t size);
gltap_status gltap_meter_move(const gltap_meter *meter, void *target, const void *source,
                              size_t size, enum cudaMemcpyKind kind);

#endif
