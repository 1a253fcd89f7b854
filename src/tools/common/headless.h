/* An OpenGL context that needs no display, through EGL. */
#ifndef GLTAP_COMMON_HEADLESS_H
#define GLTAP_COMMON_HEADLESS_H

#include "tools/common/graphics.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { HEADLESS_MAX_DEVICES = 64 };

typedef struct headless {
    EGLDisplay display;
    EGLSurface surface; /* a tiny pbuffer: draw into textures */
    EGLContext context;
    char error[256]; /* why headless_open failed */
} headless;

/* Lists this machine's EGL devices and returns how many there are. */
int headless_devices(EGLDeviceEXT devices[HEADLESS_MAX_DEVICES]);

/* Makes the highest core context to be had, at least 3.3, current on this thread, and loads GL.
 * With EGL_NO_DEVICE_EXT it takes the first GPU that works, or else a software renderer.
 * After a failure there is nothing to close. */
bool headless_open(headless *gl, EGLDeviceEXT device);

/* Terminates the device's display too, so keep one open on a device at a time. */
void headless_close(headless *gl);

#endif
