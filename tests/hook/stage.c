#include "stage.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

static bool egl;
static Display *display;
static XVisualInfo *visual;
static EGLDisplay egl_display;
static EGLConfig config;
static gl_function swap_function;
static bool with_damage;

static gl_function from_library(void *library, const char *name) {
    void *found = dlsym(library, name);
    if (!found)
        errx(1, "no %s", name);
    return __extension__(gl_function) found;
}

#ifdef LINKED
/* No library at hand exports these, but some drivers' do. */
__attribute__((weak)) EGLBoolean eglSwapBuffersWithDamageKHR(EGLDisplay, EGLSurface, const EGLint *,
                                                             EGLint);
__attribute__((weak)) EGLBoolean eglSwapBuffersWithDamageEXT(EGLDisplay, EGLSurface, const EGLint *,
                                                             EGLint);
#define CALL(name) name

static gl_function usual(const char *name) {
#define OFFER(function)                                                                            \
    if (strcmp(name, #function) == 0)                                                              \
    return (gl_function)function
    OFFER(glXSwapBuffers);
    OFFER(eglSwapBuffers);
    OFFER(eglSwapBuffersWithDamageKHR);
    OFFER(eglSwapBuffersWithDamageEXT);
    errx(1, "%s is not linked", name);
}
#else
#define CALL(name) ((__typeof__(name) *)usual(#name))

static gl_function usual(const char *name) {
    const char *file = *name == 'X' ? "libX11.so.6" : *name == 'e' ? "libEGL.so.1" : "libGL.so.1";
    return from_library(dlopen(file, RTLD_LAZY | RTLD_LOCAL), name);
}
#endif

gl_function stage_find(const char *name) {
    return egl ? CALL(eglGetProcAddress)(name) : CALL(glXGetProcAddress)((const GLubyte *)name);
}

static bool gets_display_by(const char *means) {
    const char *wanted = getenv("STAGE_EGL_DISPLAY");
    return wanted && strcmp(wanted, means) == 0;
}

static void open_egl(void) {
    static const EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
                                    EGL_NONE};
    EGLint count = 0, id = 0;
    if (gets_display_by("platform"))
        egl_display = CALL(eglGetPlatformDisplay)(EGL_PLATFORM_X11_KHR, display, NULL);
    else
        egl_display = CALL(eglGetDisplay)(gets_display_by("default") ? NULL : display);
    if (!CALL(eglInitialize)(egl_display, NULL, NULL) ||
        !CALL(eglChooseConfig)(egl_display, wanted, &config, 1, &count) || !count)
        errx(1, "no EGL config");
    CALL(eglGetConfigAttrib)(egl_display, config, EGL_NATIVE_VISUAL_ID, &id);
    visual = CALL(XGetVisualInfo)(display, VisualIDMask, &(XVisualInfo){.visualid = id}, &count);
}

void stage_open(const char *swap, const char *way) {
    egl = *swap == 'e';
    CALL(XInitThreads)();
    display = CALL(XOpenDisplay)(NULL);
    if (!display)
        errx(1, "no display");
    if (egl)
        open_egl();
    else
        visual = CALL(glXChooseVisual)(display, DefaultScreen(display),
                                       (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None});
    with_damage = strstr(swap, "Damage") != NULL;
    if (strcmp(way, "usual") == 0)
        swap_function = usual(swap);
    else if (strcmp(way, "default") == 0)
        swap_function = from_library(RTLD_DEFAULT, swap);
    else if (egl)
        swap_function = CALL(eglGetProcAddress)(swap);
    else if (strstr(way, "ARB"))
        swap_function = CALL(glXGetProcAddressARB)((const GLubyte *)swap);
    else
        swap_function = CALL(glXGetProcAddress)((const GLubyte *)swap);
    if (!visual || !swap_function)
        errx(1, "no visual, or no %s", swap);
}

void stage_close(void) {
    if (egl)
        CALL(eglTerminate)(egl_display);
    CALL(XFree)(visual);
    CALL(XCloseDisplay)(display);
}

void *stage_display(void) {
    return display;
}

window stage_make_hidden_window(int width, int height) {
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = CALL(XCreateColormap)(display, root, visual->visual, AllocNone)};
    window made = {.width = width, .height = height};
    made.id = CALL(XCreateWindow)(display, root, 0, 0, width, height, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap | CWBorderPixel, &attributes);
    CALL(XSync)(display, False);
    if (egl && gets_display_by("platform"))
        made.surface = CALL(eglCreatePlatformWindowSurface)(egl_display, config, &made.id, NULL);
    else if (egl)
        made.surface = CALL(eglCreateWindowSurface)(egl_display, config, made.id, NULL);
    return made;
}

window stage_make_window(int width, int height) {
    const window made = stage_make_hidden_window(width, height);
    CALL(XMapWindow)(display, made.id);
    CALL(XSync)(display, False);
    return made;
}

void stage_resize(window *shown, int width, int height) {
    CALL(XResizeWindow)(display, shown->id, shown->width = width, shown->height = height);
    CALL(XSync)(display, False);
}

void stage_destroy_window(window *shown) {
    if (egl)
        CALL(eglDestroySurface)(egl_display, shown->surface);
    CALL(XDestroyWindow)(display, shown->id);
    shown->id = 0;
}

void *stage_make_context(void) {
    if (!egl)
        return CALL(glXCreateContext)(display, visual, NULL, True);
    return CALL(eglCreateContext)(egl_display, config, EGL_NO_CONTEXT,
                                  (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
}

void stage_destroy_context(void *context) {
    if (egl)
        CALL(eglDestroyContext)(egl_display, context);
    else
        CALL(glXDestroyContext)(display, context);
}

void stage_use(const window *shown, void *context) {
    void *surface = shown ? shown->surface : NULL;
    if (egl ? !CALL(eglMakeCurrent)(egl_display, surface, surface, context)
            : !CALL(glXMakeCurrent)(display, shown ? shown->id : None, context))
        errx(1, "cannot make the context current");
}

void stage_swap(const window *shown) {
    if (!egl)
        ((__typeof__(glXSwapBuffers) *)swap_function)(display, shown->id);
    else if (with_damage ? !((PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)swap_function)(
                               egl_display, shown->surface, (EGLint[]){1, 1, 2, 2}, 1)
                         : !((PFNEGLSWAPBUFFERSPROC)swap_function)(egl_display, shown->surface))
        errx(1, "the swap failed");
}

void stage_lock(bool locked) {
    if (locked)
        CALL(XLockDisplay)(display);
    else
        CALL(XUnlockDisplay)(display);
}
