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

static _Atomic bool has_glx, has_egl;
static struct mutex mutex = MUTEX_INITIALIZER;
static __typeof__(glGetIntegerv) *get_integers[2]; /* for GLX, and for EGL */

static procedure find_gl(bool egl, const char *name) {
    return egl ? found.eglGetProcAddress(name) : found.glXGetProcAddressARB((const GLubyte *)name);
}

static bool find_glx(void) {
    void *library = gltap_library_find("libGLX.so.0");
    if (!library)
        library = gltap_library_find("libGL.so.1");
    if (!library)
        return false;
    GLX_FUNCTIONS(LOAD)
    return found.glXGetCurrentContext != NULL;
}

static bool find_egl(void) {
    void *library = gltap_library_find("libEGL.so.1");
    if (!library)
        return false;
    EGL_FUNCTIONS(LOAD)
    return found.eglGetCurrentContext != NULL;
}

static bool load(bool egl) {
    _Atomic bool *loaded = egl ? &has_egl : &has_glx;
    if (*loaded)
        return true;
    gltap_lock(&mutex);
    if (!*loaded && (egl ? find_egl() : find_glx())) {
        get_integers[egl] = (__typeof__(glGetIntegerv) *)find_gl(egl, "glGetIntegerv");
        *loaded = true;
    }
    gltap_unlock(&mutex);
    return *loaded;
}

void *window_context(const struct swap *swap) {
    if (swap->egl)
        return load(true) && (uintptr_t)found.eglGetCurrentSurface(EGL_READ) == swap->window
                   ? found.eglGetCurrentContext()
                   : NULL;
    return load(false) && found.glXGetCurrentReadDrawable() == swap->window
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

/* EGL leaves the value alone for any other kind of surface. */
bool window_is_pbuffer(const struct swap *swap) {
    EGLint largest = -1;
    if (swap->egl)
        found.eglQuerySurface(swap->display, (EGLSurface)swap->window, EGL_LARGEST_PBUFFER,
                              &largest);
    return largest != -1;
}

void window_viewport(const struct swap *swap, int *right, int *top) {
    GLint viewport[4] = {0};
    if (get_integers[swap->egl])
        get_integers[swap->egl](GL_VIEWPORT, viewport);
    *right = viewport[0] + viewport[2];
    *top = viewport[1] + viewport[3];
}

const char *window_renderer(const struct swap *swap) {
    const procedure get = find_gl(swap->egl, "glGetString");
    const GLubyte *name = get ? ((__typeof__(glGetString) *)get)(GL_RENDERER) : NULL;
    return name ? (const char *)name : "";
}
