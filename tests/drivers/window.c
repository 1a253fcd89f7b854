#include "window.h"

#include "support/driver.h"

#include <wayland-egl.h>
#include <xdg-shell.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <err.h>
#include <string.h>

static struct {
    struct wl_display *display;
    struct wl_compositor *compositor;
    struct xdg_wm_base *shell;
    struct wl_egl_window *native;
    EGLDisplay egl;
    EGLSurface surface;
    EGLContext context;
} window;

static void on_global(void *user, struct wl_registry *registry, uint32_t name,
                      const char *interface, uint32_t version) {
    (void)user, (void)version;
    if (strcmp(interface, wl_compositor_interface.name) == 0)
        window.compositor = wl_registry_bind(registry, name, &wl_compositor_interface, 1);
    if (strcmp(interface, xdg_wm_base_interface.name) == 0)
        window.shell = wl_registry_bind(registry, name, &xdg_wm_base_interface, 1);
}

static void on_configure(void *user, struct xdg_surface *surface, uint32_t serial) {
    (void)user;
    xdg_surface_ack_configure(surface, serial);
}

static struct wl_surface *open_top_level(void) {
    static const struct wl_registry_listener registry_listener = {.global = on_global};
    static const struct xdg_surface_listener surface_listener = {.configure = on_configure};
    window.display = wl_display_connect(NULL);
    if (!window.display)
        errx(1, "no Wayland compositor");
    wl_registry_add_listener(wl_display_get_registry(window.display), &registry_listener, NULL);
    wl_display_roundtrip(window.display);
    if (!window.compositor || !window.shell)
        errx(1, "the compositor has no xdg-shell");
    struct wl_surface *surface = wl_compositor_create_surface(window.compositor);
    struct xdg_surface *role = xdg_wm_base_get_xdg_surface(window.shell, surface);
    xdg_surface_add_listener(role, &surface_listener, NULL);
    xdg_surface_get_toplevel(role);
    wl_surface_commit(surface);
    wl_display_roundtrip(window.display);
    return surface;
}

void window_open(int width, int height) {
    static const EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                                    EGL_NONE};
    window.native = wl_egl_window_create(open_top_level(), width, height);
    window.egl = eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, window.display, NULL);
    EGLConfig config = NULL;
    EGLint count = 0;
    if (!eglInitialize(window.egl, NULL, NULL) ||
        !eglChooseConfig(window.egl, wanted, &config, 1, &count) || !count)
        errx(1, "no EGL config on Wayland");
    window.surface = eglCreatePlatformWindowSurface(window.egl, config, window.native, NULL);
    window.context = eglCreateContext(window.egl, config, EGL_NO_CONTEXT,
                                      (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    if (!window.surface || !window.context ||
        !eglMakeCurrent(window.egl, window.surface, window.surface, window.context))
        errx(1, "no GLES 3 context on the window");
    __typeof__(glGetString) *get = (__typeof__(get))eglGetProcAddress("glGetString");
    test_driver_note((const char *)get(GL_RENDERER), (const char *)get(GL_VERSION));
}

void window_resize(int width, int height) {
    wl_egl_window_resize(window.native, width, height, 0, 0);
}

void window_swap(void) {
    if (!eglSwapBuffers(window.egl, window.surface) || wl_display_roundtrip(window.display) < 0)
        errx(1, "the swap failed");
}

/* The compositor frees its own objects with the connection. */
void window_close(void) {
    eglMakeCurrent(window.egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(window.egl, window.context);
    eglDestroySurface(window.egl, window.surface);
    eglTerminate(window.egl);
    wl_egl_window_destroy(window.native);
    wl_display_disconnect(window.display);
}
