/* The interface between the two halves of the hook. gltap-hook.so is preloaded into every process
 * of the program, and only watches calls. At a process's first GL window it loads gltap-capture.so,
 * which holds a private copy of the library. */
#ifndef GLTAP_HOOK_CAPTURE_H
#define GLTAP_HOOK_CAPTURE_H

#include "tools/hook/swap.h"

/* For any thread. */
struct capture {
    void (*before_swap)(const struct swap *swap);
    void (*after_swap)(const struct swap *swap);
    /* The program is about to destroy `handle`. */
    void (*before_ending)(enum ending kind, uintptr_t handle, bool display_locked);
    /* The program has made a GLXDrawable or an EGLSurface, or has made it current. */
    void (*after_window)(void *display, uintptr_t window, const struct native *native);
    /* The program has shown, hidden or destroyed an X window. */
    void (*after_mapping)(void);
};

/* `address` is the value of CHANNEL_VARIABLE. NULL if no recorder is there. */
__attribute__((visibility("default"))) const struct capture *
gltap_capture_open(const char *address, due_test window_is_due);

#endif
