/* Copies within the device. */
#include "device/meter.h"

#define BUDGET_NS (200 * MILLISECOND)
#define SHAPE_BUDGET_NS (12 * MILLISECOND)

/* Ways to launch the kernel. The fastest differs from one GPU to the next. */
static const struct shape {
    unsigned threads, depth;
} shapes[] = {{128, 1}, {256, 1},  {512, 1}, {1024, 1}, {128, 2}, {256, 2},
              {512, 2}, {1024, 2}, {128, 4}, {256, 4},  {512, 4}, {1024, 4}};

static gltap_status run_kernel(const struct trial *trial) {
    struct shape shape = *(const struct shape *)trial->details;
    void *target = trial->target;
    const void *source = trial->source;
    const unsigned blocks = (unsigned)(trial->size / 16 / shape.threads / shape.depth);
    return gltap_meter_launch(trial, blocks, shape.threads,
                              (void *[]){&target, &source, &shape.depth});
}

static gltap_status choose_kernel(struct trial *trial) {
    TRY(gltap_meter_kernel(trial->meter, "copy", &trial->kernel));
    trial->run = run_kernel;
    const struct shape *best = shapes;
    double best_rate = 0;
    for (size_t i = 0; i < COUNT(shapes); i++) {
        gltap_timing timing;
        trial->details = &shapes[i];
        TRY(gltap_meter_time(trial, SHAPE_BUDGET_NS, trial->size, &timing));
        if (timing.rate > best_rate) {
            best_rate = timing.rate;
            best = &shapes[i];
        }
    }
    trial->details = best;
    return GLTAP_OK;
}

/* The size is a power of two, so that every shape divides it. Two buffers of that size leave a
 * third of the free memory to others. */
static gltap_status choose_size(const gltap_meter *meter, size_t *size) {
    enum { LEAST_BYTES = 16 << 20 };
    size_t room = 0, total = 0;
    int cache = 0;
    TRY(RUNTIME_CALL(cudaMemGetInfo, &room, &total));
    TRY(RUNTIME_CALL(cudaDeviceGetAttribute, &cache, cudaDevAttrL2CacheSize,
                     meter->device.cuda_index));
    for (*size = 1 << 30; *size >= LEAST_BYTES && *size / 4 >= (size_t)cache; *size /= 2) {
        if (*size <= room / 3)
            return GLTAP_OK;
    }
    return FAIL(GLTAP_ERR_MEMORY,
                "the GPU has only %zu MiB free, too little to copy past its cache; close other "
                "programs that use it",
                room >> 20);
}

/* The caller frees `*source` and `*target`, whatever the result. */
static gltap_status time_copy(gltap_meter *meter, gltap_copier copier, void **source, void **target,
                              gltap_timing *timing) {
    static const enum cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
    size_t size;
    TRY(choose_size(meter, &size));
    TRY(RUNTIME_CALL(cudaMalloc, source, size));
    TRY(RUNTIME_CALL(cudaMalloc, target, size));
    TRY(gltap_meter_fill(meter, *source, size));
    struct trial trial = {.meter = meter,
                          .run = gltap_meter_run_memcpy,
                          .stream = meter->cuda.stream,
                          .target = *target,
                          .source = *source,
                          .size = size,
                          .details = &kind};
    if (copier == GLTAP_COPIER_KERNEL)
        TRY(choose_kernel(&trial));
    TRY(gltap_meter_clear(meter, *target, size));
    TRY(gltap_meter_time(&trial, BUDGET_NS, 2 * (uint64_t)size, timing));
    return gltap_meter_check(meter, *target, size);
}

gltap_status gltap_meter_copy(gltap_meter *meter, gltap_copier copier, gltap_timing *timing) {
    TRY(check_arguments(meter, timing, (unsigned)copier <= GLTAP_COPIER_KERNEL,
                        "and a known copier"));
    const struct cuda_visit visit = gltap_cuda_enter(&meter->cuda);
    void *source = NULL, *target = NULL;
    const gltap_status status = time_copy(meter, copier, &source, &target, timing);
    cudaFree(target);
    cudaFree(source);
    return gltap_meter_leave(meter, visit, status, timing);
}
