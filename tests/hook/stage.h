/* X windows with GLX or EGL contexts, for the subject. With LINKED the functions are linked;
 * without it they come from dlopen and dlsym, as a toolkit gets them. */
#ifndef TEST_HOOK_STAGE_H
#define TEST_HOOK_STAGE_H

#include "picture.h"

#include <stdbool.h>

typedef struct window {
    unsigned long id;
    void *surface;
    int width, height;
} window;

/* `swap` is a function's name. `way` is how it is got: "usual", "default" (RTLD_DEFAULT), or the
 * name of a GetProcAddress. STAGE_EGL_DISPLAY may be "default" or "platform", for those ways to get
 * an EGL display. */
void stage_open(const char *swap, const char *way);
void stage_close(void);

/* The X display. */
void *stage_display(void);

window stage_make_hidden_window(int width, int height);
window stage_make_window(int width, int height);
void stage_resize(window *shown, int width, int height);
void stage_destroy_window(window *shown);
void *stage_make_context(void);
void stage_destroy_context(void *context);

/* Both may be NULL. */
void stage_use(const window *shown, void *context);
void stage_swap(const window *shown);
void stage_lock(bool locked);
gl_function stage_find(const char *name);

#endif
