/* The four sources of facts about devices: CUDA, EGL, sysfs and NVML. Any may be missing. */
#ifndef GLTAP_DEVICE_SOURCES_H
#define GLTAP_DEVICE_SOURCES_H

#include <gltap/device.h>

#include "platform/error.h"
#include "platform/system.h"

enum { MAX_DEVICES = 64 };

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UNKNOWN_DEVICE ((gltap_device){.cuda_index = -1, .egl_index = -1})

/* Each describes up to MAX_DEVICES devices, as far as it can, and returns how many. */
int gltap_cuda_devices(gltap_device *devices);
int gltap_egl_devices(gltap_device *devices);
int gltap_sysfs_devices(gltap_device *devices);

bool gltap_egl_is_loaded(void);

/* Sets the device's PCI address from a node such as /dev/dri/card0, if sysfs tells. */
void gltap_sysfs_locate(const char *node, gltap_device *device);
/* Leaves alone the figures that sysfs lacks. */
void gltap_sysfs_link(const char *address, gltap_link *link);

struct nvml {
    int (*start)(void), (*stop)(void);
    int (*find_by_address)(const char *address, void **handle);
    int (*find_by_uuid)(const char *uuid, void **handle);
    const char *(*error_text)(int error);
    void *library, *handle;
    bool started;
};

/* Close it whatever the result. */
gltap_status gltap_nvml_open(struct nvml *nvml, const gltap_device *device);
/* Leaves alone the figures that NVML lacks. */
void gltap_nvml_link(const struct nvml *nvml, gltap_link *link);
void gltap_nvml_close(struct nvml *nvml);

static inline int greater(int one, int other) {
    return one > other ? one : other;
}

static inline bool has_uuid(const gltap_device *device) {
    uint8_t bits = 0;
    for (size_t i = 0; i < sizeof device->uuid; i++)
        bits |= device->uuid[i];
    return bits != 0;
}

#endif
