/* CUDA's devices. Nothing here makes a context. */
#include "device/sources.h"

#include <ctype.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

/* An application that shares our runtime would take a failure for its own. */
static bool succeeds(cudaError_t error) {
    if (error != cudaSuccess)
        cudaGetLastError();
    return error == cudaSuccess;
}

static gltap_status count_devices(int *count) {
    const cudaError_t error = cudaGetDeviceCount(count);
    if (succeeds(error) && *count > 0)
        return GLTAP_OK;
    *count = 0;
    if (error == cudaSuccess || error == cudaErrorNoDevice)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "CUDA sees no GPU; if there is one, see that CUDA_VISIBLE_DEVICES includes it");
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "CUDA does not start (%s); it takes an NVIDIA GPU with a driver for CUDA %d or "
                "later",
                cudaGetErrorString(error), CUDART_VERSION / 1000);
}

gltap_status gltap_device_check_cuda(void) {
    int count;
    return count_devices(&count);
}

static int attribute(enum cudaDeviceAttr name, int index) {
    int value = 0;
    return succeeds(cudaDeviceGetAttribute(&value, name, index)) ? value : 0;
}

static void describe(gltap_device *device, int index) {
    *device =
        (gltap_device){.cuda_index = index, .egl_index = -1, .pci_vendor = GLTAP_VENDOR_NVIDIA};
    struct cudaDeviceProp properties;
    if (succeeds(cudaGetDeviceProperties(&properties, index))) {
        snprintf(device->name, sizeof device->name, "%s", properties.name);
        memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
        device->memory_bytes = properties.totalGlobalMem;
    } else {
        snprintf(device->name, sizeof device->name, "CUDA device %d", index);
    }
    if (!succeeds(cudaDeviceGetPCIBusId(device->pci_address, sizeof device->pci_address, index)))
        device->pci_address[0] = '\0';
    for (char *at = device->pci_address; *at; at++)
        *at = (char)tolower((unsigned char)*at); /* as sysfs spells it */

    /* CUDA 13's properties no longer hold the clock. */
    device->memory_clock_khz = attribute(cudaDevAttrMemoryClockRate, index);
    device->bus_bits = attribute(cudaDevAttrGlobalMemoryBusWidth, index);
    device->peak_rate = gltap_peak_rate(device->bus_bits, device->memory_clock_khz);
}

int gltap_cuda_devices(gltap_device *devices) {
    int count;
    count_devices(&count);
    count = count < MAX_DEVICES ? count : MAX_DEVICES;
    for (int i = 0; i < count; i++)
        describe(&devices[i], i);
    return count;
}
