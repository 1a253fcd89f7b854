/* One call in which the program shows a frame. */
#ifndef GLTAP_HOOK_SWAP_H
#define GLTAP_HOOK_SWAP_H

#include <stdbool.h>
#include <stdint.h>

struct swap {
    bool egl;
    void *display;
    uintptr_t window;    /* a GLXDrawable or an EGLSurface */
    bool display_locked; /* this thread is inside XLockDisplay */
};

#endif
