/* A real X window with a context, made in each of the ways that applications use. */
#ifndef TEST_X_WINDOW_H
#define TEST_X_WINDOW_H

#include <glad/gl.h>
#include <stdbool.h>

enum x_way {
    X_GLX,        /* the X window is the drawable */
    X_GLX_WINDOW, /* a GLXWindow, which has an id of its own */
    X_EGL,
    X_EGL_GLES,
};

struct x_window {
    enum x_way way;
    struct _XDisplay *display;
    struct _XDisplay *manager; /* another client's connection */
    unsigned long id, colormap, drawable;
    int visual_id;
    void *egl_display, *config, *surface, *context;
};

/* Makes the context current, and loads GLAD. False if there is no such config. */
bool x_window_open(struct x_window *window, enum x_way way, int width, int height, int samples);
/* A zeroed one is fine. */
void x_window_close(struct x_window *window);

/* Destroys the window, and makes the context current on a new one. */
void x_window_replace(struct x_window *window, int width, int height);
void x_window_swap(const struct x_window *window);
/* As a window manager would: the application and its driver are not told. */
void x_window_resize(const struct x_window *window, int width, int height);
/* The number of the last request that the server has had from the application. Asking makes two. */
unsigned long x_window_last_request(const struct x_window *window);
enum { X_REQUESTS_TO_ASK = 2 };

#endif
