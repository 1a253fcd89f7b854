/* Remembers which window system each EGLDisplay stands for. Any thread may call. */
#ifndef GLTAP_HOOK_NATIVES_H
#define GLTAP_HOOK_NATIVES_H

#include "tools/hook/swap.h"

/* `handle` is an EGLDisplay. `platform` is EGL's number for its system, or 0 for a guess. */
void natives_note_display(void *handle, unsigned platform, void *connection);

/* `window` is as eglCreateWindowSurface takes it. */
struct native natives_find(void *handle, uintptr_t window);
/* `window` is as eglCreatePlatformWindowSurface takes it. */
struct native natives_find_by_pointer(void *handle, const void *window);

#endif
