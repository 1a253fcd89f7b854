#include "x_window.h"
#include "support/context.h"
#include "support/unit.h"

#include <EGL/egl.h>
#include <GL/glx.h>

static void create_x_window(struct x_window *window, int width, int height) {
    Display *display = window->display;
    int count = 0;
    XVisualInfo *visual = XGetVisualInfo(display, VisualIDMask,
                                         &(XVisualInfo){.visualid = window->visual_id}, &count);
    Window root = DefaultRootWindow(display);
    window->colormap = XCreateColormap(display, root, visual->visual, AllocNone);
    XSetWindowAttributes attributes = {.colormap = window->colormap, .override_redirect = True};
    window->id =
        XCreateWindow(display, root, 0, 0, width, height, 0, visual->depth, InputOutput,
                      visual->visual, CWColormap | CWBorderPixel | CWOverrideRedirect, &attributes);
    XFree(visual);
    XMapRaised(display, window->id);
    XSync(display, False);
}

static void show(struct x_window *window, int width, int height) {
    create_x_window(window, width, height);
    if (window->way >= X_EGL) {
        window->surface =
            eglCreateWindowSurface(window->egl_display, window->config, window->id, NULL);
        assert_true(
            eglMakeCurrent(window->egl_display, window->surface, window->surface, window->context));
        return;
    }
    window->drawable = window->way == X_GLX
                           ? window->id
                           : glXCreateWindow(window->display, window->config, window->id, NULL);
    assert_true(glXMakeCurrent(window->display, window->drawable, window->context));
}

static void hide(const struct x_window *window) {
    test_context_release();
    if (window->surface)
        eglDestroySurface(window->egl_display, window->surface);
    if (window->way == X_GLX_WINDOW)
        glXDestroyWindow(window->display, window->drawable);
    XDestroyWindow(window->display, window->id);
    XFreeColormap(window->display, window->colormap);
    XSync(window->display, False);
}

static bool open_glx(struct x_window *window, int samples) {
    Display *display = window->display;
    const int wanted[][2] = {{GLX_DOUBLEBUFFER, True},
                             {GLX_RED_SIZE, 8},
                             {GLX_DEPTH_SIZE, 16},
                             {GLX_SAMPLES, samples},
                             {None, None}};
    int count = 0, visual_id = 0;
    GLXFBConfig *configs =
        glXChooseFBConfig(display, DefaultScreen(display), (const int *)wanted, &count);
    GLXFBConfig config = NULL;
    for (int index = 0, red = 0; index < count && !config; index++) {
        glXGetFBConfigAttrib(display, configs[index], GLX_RED_SIZE, &red);
        glXGetFBConfigAttrib(display, configs[index], GLX_VISUAL_ID, &visual_id);
        config = red == 8 && visual_id ? configs[index] : NULL;
    }
    XFree(configs);
    if (!config)
        return false;
    window->config = config;
    window->visual_id = visual_id;
    window->context = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
    return window->context != NULL;
}

static bool open_egl(struct x_window *window, int samples) {
    const bool gles = window->way == X_EGL_GLES;
    const EGLint wanted[][2] = {{EGL_RENDERABLE_TYPE, gles ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT},
                                {EGL_RED_SIZE, 8},
                                {EGL_DEPTH_SIZE, 16},
                                {EGL_SAMPLES, samples},
                                {EGL_NONE, EGL_NONE}};
    EGLDisplay display = eglGetDisplay(window->display);
    EGLConfig configs[256], config = NULL;
    EGLint count = 0, visual_id = 0;
    if (!eglInitialize(display, NULL, NULL))
        return false;
    window->egl_display = display;
    eglChooseConfig(display, (const EGLint *)wanted, configs, TEST_COUNT(configs), &count);
    for (int index = 0, red = 0; index < count && !config; index++) {
        eglGetConfigAttrib(display, configs[index], EGL_RED_SIZE, &red);
        eglGetConfigAttrib(display, configs[index], EGL_NATIVE_VISUAL_ID, &visual_id);
        config = red == 8 && visual_id ? configs[index] : NULL;
    }
    if (!config)
        return false;
    window->config = config;
    window->visual_id = visual_id;
    eglBindAPI(gles ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    window->context = eglCreateContext(display, config, EGL_NO_CONTEXT,
                                       (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    return window->context != NULL;
}

bool x_window_open(struct x_window *window, enum x_way way, int width, int height, int samples) {
    /* Never closed: an unloaded driver would leave the sanitizers no names for its frames. */
    static Display *display, *manager;
    if (!display) {
        display = XOpenDisplay(NULL);
        manager = XOpenDisplay(NULL);
    }
    assert_true(display && manager);
    *window = (struct x_window){.way = way, .display = display, .manager = manager};
    if (!(way < X_EGL ? open_glx : open_egl)(window, samples))
        return false;
    show(window, width, height);
    return (way == X_EGL_GLES ? gladLoadGLES2 : gladLoadGL)(test_get_proc);
}

void x_window_close(struct x_window *window) {
    if (!window->id)
        return;
    hide(window);
    if (window->surface)
        eglDestroyContext(window->egl_display, window->context);
    else
        glXDestroyContext(window->display, window->context);
    *window = (struct x_window){0};
}

void x_window_replace(struct x_window *window, int width, int height) {
    hide(window);
    show(window, width, height);
}

void x_window_swap(const struct x_window *window) {
    if (window->surface)
        eglSwapBuffers(window->egl_display, window->surface);
    else
        glXSwapBuffers(window->display, window->drawable);
}

void x_window_resize(const struct x_window *window, int width, int height) {
    XResizeWindow(window->manager, window->id, width, height);
    XSync(window->manager, False);
}

/* Xlib learns of the requests that a driver has made through xcb only with its own next one. */
unsigned long x_window_last_request(const struct x_window *window) {
    XNoOp(window->display);
    XSync(window->display, False);
    return LastKnownRequestProcessed(window->display);
}
