#include "tools/common/headless.h"

#include <stdio.h>
#include <string.h>

static bool lists(const char *extensions, const char *name) {
    return extensions && strstr(extensions, name);
}

int headless_devices(EGLDeviceEXT devices[HEADLESS_MAX_DEVICES]) {
    PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLint count = 0;
    return query && query(HEADLESS_MAX_DEVICES, devices, &count) ? count : 0;
}

static bool is_software_device(EGLDeviceEXT device) {
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return query && lists(query(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

static EGLContext create_best_context(EGLDisplay display, EGLConfig config) {
    EGLContext context = EGL_NO_CONTEXT;
    for (const int *version = graphics_versions; *version && !context; version++) {
        const EGLint attributes[] = {
            EGL_CONTEXT_MAJOR_VERSION,
            *version / 10,
            EGL_CONTEXT_MINOR_VERSION,
            *version % 10,
            EGL_CONTEXT_OPENGL_PROFILE_MASK,
            EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
            EGL_NONE,
        };
        context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
    }
    return context;
}

/* Returns what went wrong, or NULL. */
static const char *set_up(headless *gl) {
    static const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT,   EGL_RED_SIZE,    8,
                                    EGL_NONE};
    static const EGLint size[] = {EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE};
    EGLConfig config;
    EGLint count = 0;
    if (!gl->display || !eglInitialize(gl->display, NULL, NULL))
        return "no EGL driver would start";
    if (!eglBindAPI(EGL_OPENGL_API) || !eglChooseConfig(gl->display, wanted, &config, 1, &count) ||
        count == 0)
        return "the EGL driver has no desktop OpenGL";
    gl->context = create_best_context(gl->display, config);
    if (!gl->context)
        return "the EGL driver has no OpenGL 3.3 or later";
    gl->surface = eglCreatePbufferSurface(gl->display, config, size);
    if (!gl->surface || !eglMakeCurrent(gl->display, gl->surface, gl->surface, gl->context))
        return "the EGL context could not be made current";
    return gladLoadGL(eglGetProcAddress) ? NULL : "OpenGL's functions could not be loaded";
}

static bool open_platform(headless *gl, EGLenum platform, void *native) {
    *gl = (headless){.display = eglGetPlatformDisplay(platform, native, NULL)};
    const char *fault = set_up(gl);
    if (fault) {
        snprintf(gl->error, sizeof gl->error, "%s (EGL error 0x%x)", fault,
                 (unsigned)eglGetError());
        headless_close(gl);
    }
    return !fault;
}

bool headless_open(headless *gl, EGLDeviceEXT device) {
    if (device != EGL_NO_DEVICE_EXT)
        return open_platform(gl, EGL_PLATFORM_DEVICE_EXT, device);

    EGLDeviceEXT devices[HEADLESS_MAX_DEVICES];
    EGLDeviceEXT software = EGL_NO_DEVICE_EXT;
    int count = headless_devices(devices);
    for (int i = 0; i < count; i++) {
        if (is_software_device(devices[i])) {
            software = devices[i];
        } else if (open_platform(gl, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
            /* Mesa also lists the cards that it has no driver for, and draws them in software. */
            if (!graphics_is_software())
                return true;
            headless_close(gl);
        }
    }
    return open_platform(gl, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY) ||
           (software && open_platform(gl, EGL_PLATFORM_DEVICE_EXT, software));
}

void headless_close(headless *gl) {
    if (!gl->display)
        return;
    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (gl->surface)
        eglDestroySurface(gl->display, gl->surface);
    if (gl->context)
        eglDestroyContext(gl->display, gl->context);
    eglTerminate(gl->display);
    eglReleaseThread();
    gl->display = gl->surface = gl->context = NULL;
}
