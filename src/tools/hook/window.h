/* Questions to GLX or EGL about a swap. Any thread may ask. */
#ifndef GLTAP_HOOK_WINDOW_H
#define GLTAP_HOOK_WINDOW_H

#include "tools/hook/swap.h"

/* This thread's context, if that reads from the swap's window; else NULL. */
void *window_context(const struct swap *swap);

/* These need a swap that has a context. */
void window_size(const struct swap *swap, int *width, int *height);
bool window_is_pbuffer(const struct swap *swap);
/* The far corner of the viewport. It costs no round trip. */
void window_viewport(const struct swap *swap, int *right, int *top);
const char *window_renderer(const struct swap *swap);

#endif
