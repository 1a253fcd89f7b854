/* Copies within the device. */
#include "device/meter.h"

#define BUDGET_NS (200 * MILLISECOND)
#define TRY_NS (12 * MILLISECOND)

/* Which is fastest differs from one GPU to the next. */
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
    gltap_status status = gltap_meter_kernel(trial->meter, "copy", &trial->kernel);
    trial->run = run_kernel;
    const struct shape *best = shapes;
    double best_rate = 0;
    for (size_t i = 0; i < COUNT(shapes) && status == GLTAP_OK; i++) {
        gltap_timing timing = {0};
        trial->details = &shapes[i];
        status = gltap_meter_time(trial, TRY_NS, trial->size, &timing);
        if (timing.rate > best_rate) {
            best_rate = timing.rate;
            best = &shapes[i];
        }
    }
    trial->details = best;
    return status;
}

/* A power of two, so that every shape divides it, of which two leave a third of the room free. */
static gltap_status choose_size(const gltap_meter *meter, size_t *size) {
    enum { LEAST_BYTES = 16 << 20 };
    size_t room = 0, total = 0;
    int cache = 0;
    gltap_status status = RUNTIME_CALL(cudaMemGetInfo, &room, &total);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaDeviceGetAttribute, &cache, cudaDevAttrL2CacheSize,
                              meter->device.cuda_index);
    if (status != GLTAP_OK)
        return status;
    for (*size = 1 << 30; *size >= LEAST_BYTES && *size / 4 >= (size_t)cache; *size /= 2) {
        if (*size <= room / 3)
            return GLTAP_OK;
    }
    return FAIL(GLTAP_ERR_MEMORY,
                "the GPU has only %zu MiB free, too little to copy past its cache; close other "
                "programs that use it",
                room >> 20);
}

gltap_status gltap_meter_copy(gltap_meter *meter, gltap_copier copier, gltap_timing *timing) {
    static const enum cudaMemcpyKind within = cudaMemcpyDeviceToDevice;
    gltap_status status =
        admit(meter, timing, (unsigned)copier <= GLTAP_COPIER_KERNEL, "and a known copier");
    if (status != GLTAP_OK)
        return status;
    const struct cuda_visit visit = gltap_cuda_enter(&meter->cuda);
    struct trial trial = {.meter = meter,
                          .run = gltap_meter_run_memcpy,
                          .stream = meter->cuda.stream,
                          .details = &within};
    void *source = NULL;
    status = choose_size(meter, &trial.size);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaMalloc, &source, trial.size);
    if (status == GLTAP_OK)
        status = RUNTIME_CALL(cudaMalloc, &trial.target, trial.size);
    trial.source = source;
    if (status == GLTAP_OK)
        status = gltap_meter_fill(meter, source, trial.size);
    if (status == GLTAP_OK && copier == GLTAP_COPIER_KERNEL)
        status = choose_kernel(&trial);
    if (status == GLTAP_OK)
        status = gltap_meter_clear(meter, trial.target, trial.size);
    if (status == GLTAP_OK)
        status = gltap_meter_time(&trial, BUDGET_NS, 2 * (uint64_t)trial.size, timing);
    if (status == GLTAP_OK)
        status = gltap_meter_check(meter, trial.target, trial.size);
    cudaFree(trial.target);
    cudaFree(source);
    return gltap_meter_leave(meter, visit, status, timing);
}
