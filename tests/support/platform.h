/* What context.c needs from EGL and GLX. */
#ifndef TEST_PLATFORM_H
#define TEST_PLATFORM_H

#include "context.h"

struct test_platform_calls {
    const char *name;
    /* Sets the display, the config and the window. Returns NULL, or what is missing. */
    const char *(*open)(struct test_context *context);
    /* Sets the handle, if the driver has that version. */
    void (*create)(struct test_context *context, int version);
    /* Frees what those two made, however far they got. */
    void (*close)(struct test_context *context);
    bool (*make_current)(const struct test_context *context);
    void (*release)(void);
    void (*swap)(const struct test_context *context);
    void (*resize)(struct test_context *context);
};

extern const struct test_platform_calls test_egl_calls, test_glx_calls;

#endif
