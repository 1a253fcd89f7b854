/* The NVML, EGL devices and sysfs of fake.h's machine. */
#include "fake.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *__real_dlopen(const char *name, int flags);
procedure __real_gltap_library_symbol(void *library, const char *name);

bool fake_has(const char *fault) {
    const char *faults = getenv("FAKE");
    return faults && strstr(faults, fault);
}

const char *__wrap_gltap_sysfs_root(void) {
    const char *root = getenv("FAKE_SYSFS");
    return root ? root : "no-sysfs";
}

void *__wrap_dlopen(const char *name, int flags) {
    const bool nvml = name && strcmp(name, "libnvidia-ml.so.1") == 0;
    if (nvml && fake_has("no-nvml"))
        return NULL;
    const bool faked = nvml || (name && strcmp(name, "libcuda.so.1") == 0);
    return __real_dlopen(faked ? NULL : name, flags);
}

/* ---- NVML ---- */

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6 };

static int succeed(void) {
    return SUCCESS;
}

static const char *error_text(int error) {
    return error == NOT_FOUND ? "Not Found" : "Not Supported";
}

static int find_gpu(const char *name, const char **handle) {
    static const char *const names[] = {"0000:0b:00.0", "0000:02:00.0",
                                        "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0",
                                        "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"};
    for (int i = 0; i < 4; i++) {
        if (strcmp(name, *handle = names[i]) == 0)
            return SUCCESS;
    }
    return NOT_FOUND;
}

static int answer(const void *handle, unsigned *figure, unsigned value) {
    if (!handle || fake_has("shy-nvml"))
        return NOT_SUPPORTED;
    *figure = value;
    return SUCCESS;
}

static int generation(const void *handle, unsigned *figure) {
    return answer(handle, figure, fake_link_busy ? 3 : 1);
}

static int width(const void *handle, unsigned *figure) {
    return answer(handle, figure, fake_has("x8") ? 8 : 16);
}

static int max_generation(const void *handle, unsigned *figure) {
    return answer(handle, figure, 3);
}

static int max_width(const void *handle, unsigned *figure) {
    return answer(handle, figure, fake_has("x8-slot") ? 8 : 16);
}

/* ---- EGL ---- */

static char mesa_double, gtx_770, gtx_960;

static EGLBoolean query_devices(EGLint room, EGLDeviceEXT *devices, EGLint *count) {
    PFNEGLQUERYDEVICESEXTPROC real =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!real(room - 3, devices, count))
        *count = 0;
    devices[(*count)++] = &mesa_double;
    if (fake_has("other-maker"))
        return EGL_TRUE;
    devices[(*count)++] = &gtx_770;
    devices[(*count)++] = &gtx_960;
    return EGL_TRUE;
}

static const char *query_string(EGLDeviceEXT device, EGLint name) {
    if (device == &mesa_double)
        return name == EGL_EXTENSIONS ? "EGL_EXT_device_drm" : "/dev/dri/card7";
    if (device == &gtx_770 && fake_has("stranger")) /* has the 770's number, and another UUID */
        return "EGL_NV_device_cuda EGL_EXT_device_persistent_id";
    if (device == &gtx_770)
        return "EGL_NV_device_cuda";
    if (device == &gtx_960)
        return "EGL_EXT_device_persistent_id";
    PFNEGLQUERYDEVICESTRINGEXTPROC real =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return real(device, name);
}

static EGLBoolean query_attribute(EGLDeviceEXT device, EGLint name, EGLAttrib *value) {
    *value = 1;
    return device == &gtx_770 && name == EGL_CUDA_DEVICE_NV;
}

static EGLBoolean query_binary(EGLDeviceEXT device, EGLint name, EGLint room, void *value,
                               EGLint *size) {
    memset(value, device == &gtx_960 ? FAKE_UUID_BYTE : 0x55, (size_t)(*size = room));
    return name == EGL_DEVICE_UUID_EXT;
}

static procedure find(const char *name) {
    const struct {
        const char *name;
        procedure function;
    } functions[] = {
        {"nvmlInit_v2", (procedure)succeed},
        {"nvmlShutdown", (procedure)succeed},
        {"nvmlErrorString", (procedure)error_text},
        {"nvmlDeviceGetHandleByPciBusId_v2", (procedure)find_gpu},
        {"nvmlDeviceGetHandleByUUID", (procedure)find_gpu},
        {"nvmlDeviceGetCurrPcieLinkGeneration", (procedure)generation},
        {"nvmlDeviceGetCurrPcieLinkWidth", (procedure)width},
        {"nvmlDeviceGetMaxPcieLinkGeneration", (procedure)max_generation},
        {"nvmlDeviceGetMaxPcieLinkWidth", (procedure)max_width},
        {"eglQueryDevicesEXT", (procedure)query_devices},
        {"eglQueryDeviceStringEXT", (procedure)query_string},
        {"eglQueryDeviceAttribEXT", (procedure)query_attribute},
        {"eglQueryDeviceBinaryEXT", (procedure)query_binary},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    }
    return fake_driver_function(name);
}

static procedure find_in_egl(const char *name) {
    return find(name) ? find(name) : eglGetProcAddress(name);
}

procedure __wrap_gltap_library_symbol(void *library, const char *name) {
    if (strcmp(name, "eglGetProcAddress") == 0)
        return (procedure)find_in_egl;
    return find(name) ? find(name) : __real_gltap_library_symbol(library, name);
}
