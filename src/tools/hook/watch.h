/* Passes the program's calls to the capturing half, which it loads at the first GL window. Every
 * call keeps errno. */
#ifndef GLTAP_HOOK_WATCH_H
#define GLTAP_HOOK_WATCH_H

#include "tools/hook/capture.h"

/* Call these in pairs. If one swap passes through us twice, only the outer pair counts. */
void watch_swap_begin(struct swap *swap);
void watch_swap_end(const struct swap *swap, bool succeeded);

void watch_ending(enum ending kind, uintptr_t handle);
void watch_window(void *display, uintptr_t window, struct native native);
void watch_mapping(uintptr_t window, bool shown);

void watch_display_lock(bool locked);

#endif
