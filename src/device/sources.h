/* Where word of devices comes from: CUDA, EGL, sysfs and NVML. Any of them may be missing. */
#ifndef GLTAP_DEVICE_SOURCES_H
#define GLTAP_DEVICE_SOURCES_H

#include <gltap/device.h>

#include "platform/error.h"
#include "platform/system.h"

enum { MAX_DEVICES = 64 };

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UNSEEN_DEVICE ((gltap_device){.cuda_index = -1, .egl_index = -1})

/* Each fills in what it knows of up to MAX_DEVICES, and returns how many. */
int gltap_cuda_devices(gltap_device *devices);
int gltap_egl_devices(gltap_device *devices);
int gltap_sysfs_devices(gltap_device *devices);

bool gltap_egl_is_loaded(void);

/* Sets the device's PCI address from a node such as /dev/dri/card0, if sysfs tells. */
void gltap_sysfs_locate(const char *node, gltap_device *device);
/* These two leave alone the figures that they cannot tell. */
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
void gltap_nvml_link(const struct nvml *nvml, gltap_link *link);
void gltap_nvml_close(struct nvml *nvml);

/* ---- The machine around them. ---- */

const char *gltap_sysfs_root(void);

struct symbol {
    const char *name;
    void *function; /* the address of a function pointer */
};

/* Looks each one up. The library is loaded if need be, and stays: a driver's cannot be unloaded
 * safely. Returns it, for gltap_library_close, or NULL with the cause in the last error. */
void *gltap_library_load(const char *name, const struct symbol *symbols, size_t count);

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
