#include "tools/hook/watch.h"

#include "tools/hook/channel.h"
#include "tools/hook/natives.h"
#include "tools/hook/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char address[128];
static const struct capture *_Atomic capture;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Thread_local int swap_depth, lock_depth;

/* Read it at load time, because programs clear or overwrite their environment. */
__attribute__((constructor)) static void keep_address(void) {
    const char *value = secure_getenv(CHANNEL_VARIABLE);
    if (value && strlen(value) < sizeof address)
        memcpy(address, value, strlen(value) + 1);
}

static void load_capture(void) {
    keep_address(); /* another library's constructor may swap before ours has run */
    Dl_info self;
    const char *slash = *address && dladdr(address, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/" CAPTURE_FILE, (int)(slash - self.dli_fname),
             self.dli_fname);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    procedure open = module ? symbols_find(module, "gltap_capture_open") : NULL;
    if (open)
        capture = ((__typeof__(gltap_capture_open) *)open)(address, natives_is_due);
    else
        dlerror(); /* not the program's error */
}

/* The state of the program's thread, which we restore on leaving. The thread must not be
 * cancelled while it is inside a tap. */
struct visit {
    int error, cancel_state;
};

static struct visit enter(void) {
    struct visit visit = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit.cancel_state);
    return visit;
}

static void leave(struct visit visit) {
    pthread_setcancelstate(visit.cancel_state, &visit.cancel_state);
    errno = visit.error;
}

void watch_swap_begin(struct swap *swap) {
    if (swap_depth++ > 0)
        return;
    const struct visit visit = enter();
    swap->display_locked = lock_depth > 0;
    pthread_once(&once, load_capture);
    if (capture)
        capture->before_swap(swap);
    leave(visit);
}

void watch_swap_end(const struct swap *swap, bool succeeded) {
    /* After a failure, any EGL call of ours would clear the program's eglGetError. */
    if (swap_depth == 1 && succeeded && capture) {
        const struct visit visit = enter();
        capture->after_swap(swap);
        leave(visit);
    }
    swap_depth--;
}

void watch_ending(enum ending kind, uintptr_t handle) {
    if (!capture || !handle)
        return;
    const struct visit visit = enter();
    capture->before_ending(kind, handle, lock_depth > 0);
    leave(visit);
}

void watch_window(void *display, uintptr_t window, struct native native) {
    if (!window || swap_depth > 0)
        return;
    const struct visit visit = enter();
    pthread_once(&once, load_capture);
    if (capture)
        capture->after_window(display, window, &native);
    leave(visit);
}

void watch_mapping(uintptr_t window, bool shown) {
    natives_note_mapping((uint32_t)window, shown);
    if (capture)
        capture->after_mapping();
}

void watch_display_lock(bool locked) {
    if (locked)
        lock_depth++;
    else if (lock_depth > 0)
        lock_depth--;
}
