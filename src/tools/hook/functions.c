/* The functions' types are spelt out here, because GL's headers would declare the names with other
 * attributes. */
#include "tools/hook/functions.h"

#include "tools/hook/natives.h"
#include "tools/hook/watch.h"

#include <stddef.h>

typedef unsigned long xid;
typedef unsigned egl_boolean;

/* Each of these wraps one kind of call to `real`. `real` is NULL only if the program calls a
 * function that no library has. */

static void swap_glx(procedure real, void *display, xid window) {
    struct swap swap = {.display = display, .window = window};
    watch_swap_begin(&swap);
    if (real)
        ((void (*)(void *, xid))real)(display, window);
    watch_swap_end(&swap, true);
}

static egl_boolean swap_egl(procedure real, void *display, void *surface) {
    struct swap swap = {.egl = true, .display = display, .window = (uintptr_t)surface};
    watch_swap_begin(&swap);
    const egl_boolean done = real ? ((egl_boolean(*)(void *, void *))real)(display, surface) : 0;
    watch_swap_end(&swap, done);
    return done;
}

static egl_boolean swap_damage(procedure real, void *display, void *surface,
                               const int32_t *rectangles, int32_t count) {
    typedef egl_boolean (*function)(void *, void *, const int32_t *, int32_t);
    struct swap swap = {.egl = true, .display = display, .window = (uintptr_t)surface};
    watch_swap_begin(&swap);
    const egl_boolean done = real ? ((function)real)(display, surface, rectangles, count) : 0;
    watch_swap_end(&swap, done);
    return done;
}

static void copy_part(procedure real, void *display, xid window, int x, int y, int width,
                      int height) {
    struct swap swap = {.display = display,
                        .window = window,
                        .partial = true,
                        .x = x,
                        .y = y,
                        .width = width,
                        .height = height};
    watch_swap_begin(&swap);
    if (real)
        ((void (*)(void *, xid, int, int, int, int))real)(display, window, x, y, width, height);
    watch_swap_end(&swap, true);
}

static void note_glx(void *display, xid drawable, xid window) {
    watch_window(display, drawable, (struct native){NATIVE_XLIB, display, (uint32_t)window});
}

static xid make_glx_window(procedure real, void *display, void *config, xid window,
                           const int *attributes) {
    typedef xid (*function)(void *, void *, xid, const int *);
    const xid made = real ? ((function)real)(display, config, window, attributes) : 0;
    note_glx(display, made, window);
    return made;
}

/* GLX also takes a plain X window, and this is the first that we hear of it. */
static int use_glx_window(procedure real, void *display, xid window, void *context) {
    const int done = real ? ((int (*)(void *, xid, void *))real)(display, window, context) : 0;
    note_glx(display, done ? window : 0, window);
    return done;
}

static int use_glx_windows(procedure real, void *display, xid window, xid read, void *context) {
    typedef int (*function)(void *, xid, xid, void *);
    const int done = real ? ((function)real)(display, window, read, context) : 0;
    note_glx(display, done ? window : 0, window);
    return done;
}

static void *get_egl_display(procedure real, void *connection) {
    void *display = real ? ((void *(*)(void *))real)(connection) : NULL;
    natives_note_display(display, 0, connection);
    return display;
}

static void *get_platform_display(procedure real, unsigned platform, void *connection,
                                  const void *attributes) {
    typedef void *(*function)(unsigned, void *, const void *);
    void *display = real ? ((function)real)(platform, connection, attributes) : NULL;
    natives_note_display(display, platform, connection);
    return display;
}

static void *make_surface(procedure real, void *display, void *config, uintptr_t window,
                          const void *attributes) {
    typedef void *(*function)(void *, void *, uintptr_t, const void *);
    void *surface = real ? ((function)real)(display, config, window, attributes) : NULL;
    watch_window(display, (uintptr_t)surface, natives_find(display, window));
    return surface;
}

static void *make_platform_surface(procedure real, void *display, void *config, void *window,
                                   const void *attributes) {
    typedef void *(*function)(void *, void *, void *, const void *);
    void *surface = real ? ((function)real)(display, config, window, attributes) : NULL;
    if (surface)
        watch_window(display, (uintptr_t)surface, natives_find_by_pointer(display, window));
    return surface;
}

static int map_x_window(procedure real, bool shown, void *display, xid window) {
    const int result = real ? ((int (*)(void *, xid))real)(display, window) : 0;
    watch_mapping(window, shown);
    return result;
}

static int withdraw_x_window(procedure real, void *display, xid window, int screen) {
    const int result = real ? ((int (*)(void *, xid, int))real)(display, window, screen) : 0;
    watch_mapping(window, false);
    return result;
}

static procedure look_up(procedure real, const char *name) {
    const procedure found = real ? ((procedure(*)(const char *))real)(name) : NULL;
    return symbols_stand_in(functions_find(name), found);
}

static void end_glx_context(procedure real, void *display, void *context) {
    watch_ending(ENDING_CONTEXT, (uintptr_t)context);
    if (real)
        ((void (*)(void *, void *))real)(display, context);
}

static void end_glx_window(procedure real, void *display, xid window) {
    watch_ending(ENDING_WINDOW, window);
    if (real)
        ((void (*)(void *, xid))real)(display, window);
}

static int end_x_window(procedure real, void *display, xid window) {
    watch_ending(ENDING_WINDOW, window);
    return map_x_window(real, false, display, window);
}

static int end_x_display(procedure real, void *display) {
    watch_ending(ENDING_DISPLAY, (uintptr_t)display);
    return real ? ((int (*)(void *))real)(display) : 0;
}

static egl_boolean end_egl_object(procedure real, enum ending kind, void *display, void *object) {
    watch_ending(kind, (uintptr_t)object);
    return real ? ((egl_boolean(*)(void *, void *))real)(display, object) : 0;
}

static egl_boolean end_egl_display(procedure real, void *display) {
    watch_ending(ENDING_DISPLAY, (uintptr_t)display);
    return real ? ((egl_boolean(*)(void *))real)(display) : 0;
}

/* A tap's thread cannot start or stop while the thread that made the tap has the display locked. */
static void lock_display(procedure real, bool locked, void *display) {
    watch_display_lock(locked);
    if (real)
        ((void (*)(void *))real)(display);
}

/* clang-format off */
#define DAMAGE (void *display, void *surface, const int32_t *rectangles, int32_t count)
#define PLATFORM (unsigned platform, void *connection, const void *attributes)
#define SURFACE(type) (void *display, void *config, type window, const void *attributes)

/* X(name, result, parameters, body), where the body calls `real`. */
#define FUNCTIONS(X)                                                                               \
    X(glXSwapBuffers, void, (void *display, xid window), swap_glx(real, display, window))          \
    X(eglSwapBuffers, egl_boolean, (void *display, void *surface),                                 \
      return swap_egl(real, display, surface))                                                     \
    X(eglSwapBuffersWithDamageKHR, egl_boolean, DAMAGE,                                            \
      return swap_damage(real, display, surface, rectangles, count))                               \
    X(eglSwapBuffersWithDamageEXT, egl_boolean, DAMAGE,                                            \
      return swap_damage(real, display, surface, rectangles, count))                               \
    X(glXCopySubBufferMESA, void, (void *display, xid window, int x, int y, int width, int height),\
      copy_part(real, display, window, x, y, width, height))                                       \
    X(glXCreateWindow, xid, SURFACE(xid),                                                          \
      return make_glx_window(real, display, config, window, attributes))                           \
    X(glXMakeCurrent, int, (void *display, xid window, void *context),                             \
      return use_glx_window(real, display, window, context))                                       \
    X(glXMakeContextCurrent, int, (void *display, xid window, xid read, void *context),            \
      return use_glx_windows(real, display, window, read, context))                                \
    X(eglGetDisplay, void *, (void *connection), return get_egl_display(real, connection))         \
    X(eglGetPlatformDisplay, void *, PLATFORM,                                                     \
      return get_platform_display(real, platform, connection, attributes))                         \
    X(eglGetPlatformDisplayEXT, void *, PLATFORM,                                                  \
      return get_platform_display(real, platform, connection, attributes))                         \
    X(eglCreateWindowSurface, void *, SURFACE(uintptr_t),                                          \
      return make_surface(real, display, config, window, attributes))                              \
    X(eglCreatePlatformWindowSurface, void *, SURFACE(void *),                                     \
      return make_platform_surface(real, display, config, window, attributes))                     \
    X(eglCreatePlatformWindowSurfaceEXT, void *, SURFACE(void *),                                  \
      return make_platform_surface(real, display, config, window, attributes))                     \
    X(XMapWindow, int, (void *display, xid window),                                                \
      return map_x_window(real, true, display, window))                                            \
    X(XMapRaised, int, (void *display, xid window),                                                \
      return map_x_window(real, true, display, window))                                            \
    X(XUnmapWindow, int, (void *display, xid window),                                              \
      return map_x_window(real, false, display, window))                                           \
    X(XWithdrawWindow, int, (void *display, xid window, int screen),                               \
      return withdraw_x_window(real, display, window, screen))                                     \
    X(glXGetProcAddress, procedure, (const char *name), return look_up(real, name))                \
    X(glXGetProcAddressARB, procedure, (const char *name), return look_up(real, name))             \
    X(eglGetProcAddress, procedure, (const char *name), return look_up(real, name))                \
    X(glXDestroyContext, void, (void *display, void *context),                                     \
      end_glx_context(real, display, context))                                                     \
    X(glXDestroyWindow, void, (void *display, xid window), end_glx_window(real, display, window))  \
    X(XDestroyWindow, int, (void *display, xid window),                                            \
      return end_x_window(real, display, window))                                                  \
    X(XCloseDisplay, int, (void *display), return end_x_display(real, display))                    \
    X(eglDestroyContext, egl_boolean, (void *display, void *context),                              \
      return end_egl_object(real, ENDING_CONTEXT, display, context))                               \
    X(eglDestroySurface, egl_boolean, (void *display, void *surface),                              \
      return end_egl_object(real, ENDING_WINDOW, display, surface))                                \
    X(eglTerminate, egl_boolean, (void *display), return end_egl_display(real, display))           \
    X(XLockDisplay, void, (void *display), lock_display(real, true, display))                      \
    X(XUnlockDisplay, void, (void *display), lock_display(real, false, display))

#define EACH_STAND_IN(X, ...)                                                                      \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__)                                          \
    X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__)
_Static_assert(STAND_INS == 6, "EACH_STAND_IN must count to STAND_INS");

#define DECLARE_STAND_IN(index, id, result, parameters) static result id##_##index parameters;
#define LIST_STAND_IN(index, id) (procedure)id##_##index,
#define DEFINE_STAND_IN(index, id, result, parameters, body)                                       \
    static result id##_##index parameters {                                                        \
        const procedure real = hooked_##id.bound[index];                                           \
        body;                                                                                      \
    }

#define DEFINE(id, result, parameters, body)                                                       \
    EACH_STAND_IN(DECLARE_STAND_IN, id, result, parameters)                                        \
    static struct hooked hooked_##id = {.name = #id,                                               \
                                        .stand_ins = {EACH_STAND_IN(LIST_STAND_IN, id)}};          \
    EACH_STAND_IN(DEFINE_STAND_IN, id, result, parameters, body)                                   \
    EXPORTED result id parameters;                                                                 \
    result id parameters {                                                                         \
        const procedure real = symbols_next(&hooked_##id, __builtin_return_address(0));            \
        body;                                                                                      \
    }
FUNCTIONS(DEFINE)

#define LIST(id, result, parameters, body) &hooked_##id,
static struct hooked *const hooked_functions[] = {FUNCTIONS(LIST) NULL};
/* clang-format on */

/* It compares by hand, because dlsym calls it when strcmp may not work yet. */
struct hooked *functions_find(const char *name) {
    for (struct hooked *const *function = hooked_functions; name && *function; function++) {
        const char *ours = (*function)->name;
        for (size_t i = 0; ours[i] == name[i]; i++) {
            if (!ours[i])
                return *function;
        }
    }
    return NULL;
}
