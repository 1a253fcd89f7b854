/* Another preloaded hook, such as an overlay. It counts the swaps that it sees. KIND is one of: */
#define NEXT 0    /* finds the real function with RTLD_NEXT */
#define HANDLE 1  /* finds it in the library, by dlopen and dlsym */
#define CHAINED 2 /* also replaces dlsym, and passes look-ups to the next dlsym */
#define DIRECT 3  /* likewise, but to the C library's */
#define IDLE 4    /* swaps nothing */

#include <dlfcn.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void *(*finder)(void *, const char *);
typedef unsigned (*swapper)(void *, void *);

static int swaps;

static finder real_dlsym(void) {
    if (KIND != CHAINED && KIND != DIRECT)
        return dlsym;
    finder library = __extension__(finder) dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return KIND == DIRECT ? library : __extension__(finder) library(RTLD_NEXT, "dlsym");
}

static unsigned swap(const char *file, const char *name, void *display, void *window) {
    swaps++;
    if (KIND == IDLE)
        return 1;
    void *real = real_dlsym()(KIND == NEXT ? RTLD_NEXT : dlopen(file, RTLD_LAZY), name);
    return (__extension__(swapper) real)(display, window);
}

static unsigned swap_glx(void *display, void *window) {
    return swap("libGL.so.1", "glXSwapBuffers", display, window);
}

static unsigned swap_egl(void *display, void *window) {
    return swap("libEGL.so.1", "eglSwapBuffers", display, window);
}

EXPORTED unsigned glXSwapBuffers(void *display, void *window) __attribute__((alias("swap_glx")));
EXPORTED unsigned eglSwapBuffers(void *display, void *window) __attribute__((alias("swap_egl")));

#if KIND == CHAINED || KIND == DIRECT
/* A sanitizer calls dlsym before its strcmp works. */
static int same(const char *one, const char *other) {
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

EXPORTED void *dlsym(void *restrict handle, const char *restrict name) {
    if (handle != RTLD_NEXT && same(name, "glXSwapBuffers"))
        return __extension__(void *) swap_glx;
    if (handle != RTLD_NEXT && same(name, "eglSwapBuffers"))
        return __extension__(void *) swap_egl;
    return real_dlsym()(handle, name);
}
#endif

__attribute__((destructor)) static void report(void) {
    if (swaps)
        printf("the rival saw %d swaps\n", swaps);
}
