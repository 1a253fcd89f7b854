#include "tools/hook/window.h"

#include "platform/system.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glx.h>

#define GLX_FUNCTIONS(X)                                                                           \
    X(glXGetCurrentReadDrawable) X(glXGetProcAddressARB) X(glXQueryDrawable) X(glXGetCurrentContext)
#define EGL_FUNCTIONS(X)                                                                           \
    X(eglGetCurrentSurface) X(eglGetProcAddress) X(eglQuerySurface) X(eglGetCurrentContext)

#define DECLARE(name) __typeof__(name) *(name);
#define LOAD(name) found.name = (__typeof__(found.name))gltap_library_symbol(library, #name);

static struct {
    GLX_FUNCTIONS(DECLARE)
    EGL_FUNCTIONS(DECLARE)
} found;

static bool load_glx(void) {
    if (found.glXGetCurrentContext)
        return true;
    void *library = gltap_library_find("libGLX.so.0");
    if (!library)
        library = gltap_library_find("libGL.so.1");
    if (!library)
        return false;
    GLX_FUNCTIONS(LOAD)
    return found.glXGetCurrentContext != NULL;
}

static bool load_egl(void) {
    if (found.eglGetCurrentContext)
        return true;
    void *library = gltap_library_find("libEGL.so.1");
    if (!library)
        return false;
    EGL_FUNCTIONS(LOAD)
    return found.eglGetCurrentContext != NULL;
}

void *window_context(const struct swap *swap) {
    if (swap->egl)
        return load_egl() && (uintptr_t)found.eglGetCurrentSurface(EGL_READ) == swap->window
                   ? found.eglGetCurrentContext()
                   : NULL;
    return load_glx() && found.glXGetCurrentReadDrawable() == swap->window
               ? found.glXGetCurrentContext()
               : NULL;
}

void window_size(const struct swap *swap, int *width, int *height) {
    *width = *height = 0;
    if (swap->egl) {
        found.eglQuerySurface(swap->display, (EGLSurface)swap->window, EGL_WIDTH, width);
        found.eglQuerySurface(swap->display, (EGLSurface)swap->window, EGL_HEIGHT, height);
    } else {
        found.glXQueryDrawable(swap->display, swap->window, GLX_WIDTH, (unsigned *)width);
        found.glXQueryDrawable(swap->display, swap->window, GLX_HEIGHT, (unsigned *)height);
    }
}

const char *window_renderer(const struct swap *swap) {
    const procedure get = swap->egl ? found.eglGetProcAddress("glGetString")
                                    : found.glXGetProcAddressARB((const GLubyte *)"glGetString");
    const GLubyte *name = get ? ((__typeof__(glGetString) *)get)(GL_RENDERER) : NULL;
    return name ? (const char *)name : "";
}
