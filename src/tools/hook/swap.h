/* One call in which the program shows a frame, and what it has said of its windows before. */
#ifndef GLTAP_HOOK_SWAP_H
#define GLTAP_HOOK_SWAP_H

#include <stdbool.h>
#include <stdint.h>

struct swap {
    bool egl;
    void *display;
    uintptr_t window;    /* a GLXDrawable or an EGLSurface */
    bool display_locked; /* this thread is inside XLockDisplay */
    bool partial;        /* the call shows only this rectangle */
    int x, y, width, height;
};

enum ending { ENDING_WINDOW, ENDING_CONTEXT, ENDING_DISPLAY };

enum native_system {
    NATIVE_UNKNOWN,
    NATIVE_XLIB,  /* the connection is a Display, or NULL for the default one */
    NATIVE_XCB,   /* the connection is an xcb_connection_t, or NULL likewise */
    NATIVE_LOCAL, /* Wayland or GBM, where the program itself decides a window's size */
};

/* What lies behind a GLXDrawable or an EGLSurface. Neither GLX nor EGL will say. */
struct native {
    enum native_system system;
    void *connection;
    uint32_t x_window;
};

/* Whether the program has just asked for this X window to be shown. */
typedef bool (*due_test)(uint32_t x_window);

#endif
