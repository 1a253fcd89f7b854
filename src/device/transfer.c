/* Copies across the link. */
#include "device/meter.h"

#include <stdlib.h>
#include <string.h>

#define BUDGET_NS (20 * MILLISECOND)

static gltap_status allocate_host(gltap_host_memory memory, size_t size, void **host) {
    if (memory == GLTAP_HOST_PAGEABLE)
        return (*host = malloc(size)) ? GLTAP_OK : FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    return RUNTIME_CALL(cudaHostAlloc, host, size,
                        memory == GLTAP_HOST_PINNED ? cudaHostAllocDefault
                                                    : cudaHostAllocWriteCombined);
}

static gltap_status time_copy(gltap_meter *meter, void *target, const void *source, size_t size,
                              enum cudaMemcpyKind kind, gltap_timing *timing) {
    const struct trial trial = {.meter = meter,
                                .run = gltap_meter_run_memcpy,
                                .stream = meter->cuda.stream,
                                .target = target,
                                .source = source,
                                .size = size,
                                .details = &kind};
    return gltap_meter_time(&trial, BUDGET_NS, size, timing);
}

static gltap_status to_device(gltap_meter *meter, void *device, void *host, size_t size,
                              gltap_timing *timing) {
    gltap_pattern_write(host, 0, size / 8);
    TRY(gltap_meter_clear(meter, device, size));
    TRY(time_copy(meter, device, host, size, cudaMemcpyHostToDevice, timing));
    return gltap_meter_check(meter, device, size);
}

static gltap_status to_host(gltap_meter *meter, void *device, void *host, size_t size,
                            bool uncached, gltap_timing *timing) {
    memset(host, 0, size);
    TRY(gltap_meter_fill(meter, device, size));
    TRY(time_copy(meter, host, device, size, cudaMemcpyDeviceToHost, timing));
    if (!uncached)
        return gltap_pattern_check(host, 0, size / 8);
    /* The CPU would take seconds to read it, so it is checked by way of the device. */
    TRY(gltap_meter_clear(meter, device, size));
    TRY(gltap_meter_move(meter, device, host, size, cudaMemcpyHostToDevice));
    return gltap_meter_check(meter, device, size);
}

gltap_status gltap_meter_transfer(gltap_meter *meter, gltap_direction direction,
                                  gltap_host_memory memory, size_t size, gltap_timing *timing) {
    const bool valid = (unsigned)direction <= GLTAP_DIRECTION_TO_DEVICE &&
                       (unsigned)memory <= GLTAP_HOST_WRITE_COMBINED && size > 0 && size % 8 == 0 &&
                       size <= 1 << 30;
    TRY(check_arguments(meter, timing, valid,
                        "a known direction and memory, and a multiple of 8 bytes up to 1 GiB"));
    const struct cuda_visit visit = gltap_cuda_enter(&meter->cuda);
    void *device = NULL, *host = NULL;
    gltap_status status = RUNTIME_CALL(cudaMalloc, &device, size);
    if (status != GLTAP_OK)
        goto done;
    status = allocate_host(memory, size, &host);
    if (status != GLTAP_OK)
        goto done;
    if (direction == GLTAP_DIRECTION_TO_DEVICE)
        status = to_device(meter, device, host, size, timing);
    else
        status = to_host(meter, device, host, size, memory == GLTAP_HOST_WRITE_COMBINED, timing);
done:
    cudaFree(device);
    if (memory == GLTAP_HOST_PAGEABLE)
        free(host);
    else if (host)
        cudaFreeHost(host);
    return gltap_meter_leave(meter, visit, status, timing);
}

struct load {
    const gltap_meter *meter;
    void *device;
    bool failed;
};

/* Returns with copies in flight, so that the link is busy when it is read. */
static gltap_status queue_copies(const gltap_meter *meter, const void *device) {
    enum { QUEUED = 32 };
    TRY(RUNTIME_CALL(cudaStreamSynchronize, meter->cuda.stream));
    for (int i = 0; i < QUEUED; i++)
        TRY(RUNTIME_CALL(cudaMemcpyAsync, meter->staging, device, STAGING_BYTES,
                         cudaMemcpyDeviceToHost, meter->cuda.stream));
    return GLTAP_OK;
}

static void keep_busy(void *user) {
    struct load *load = user;
    load->failed = load->failed || queue_copies(load->meter, load->device) != GLTAP_OK;
}

gltap_status gltap_meter_link(gltap_meter *meter, gltap_link *link) {
    if (!meter || !link)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_meter_link needs `meter` and `link`");
    *link = (gltap_link){0};
    const struct cuda_visit visit = gltap_cuda_enter(&meter->cuda);
    struct load load = {.meter = meter};
    gltap_status status = RUNTIME_CALL(cudaMalloc, &load.device, STAGING_BYTES);
    if (status == GLTAP_OK) {
        status = gltap_device_link(&meter->device, keep_busy, &load, link);
        link->under_load = !load.failed;
        cudaStreamSynchronize(meter->cuda.stream);
        cudaFree(load.device);
    }
    gltap_cuda_leave(&meter->cuda, visit);
    return status;
}
