/* Remembers what the program tells its window system, which may be long before it has a GL window.
 * Any thread may call. */
#ifndef GLTAP_HOOK_NATIVES_H
#define GLTAP_HOOK_NATIVES_H

#include "tools/hook/swap.h"

/* `handle` is an EGLDisplay. `platform` is EGL's number for its system, or 0 for a guess. */
void natives_note_display(void *handle, unsigned platform, void *connection);

/* `window` is as eglCreateWindowSurface takes it. */
struct native natives_find(void *handle, uintptr_t window);
/* `window` is as eglCreatePlatformWindowSurface takes it. */
struct native natives_find_by_pointer(void *handle, const void *window);

void natives_note_mapping(uint32_t x_window, bool shown);
/* Whether the program has asked for this window to be shown, within the last three seconds. */
bool natives_is_due(uint32_t x_window);

#endif
