#include "core/tap/window_watch.h"
#include "core/source/source.h"

#include <string.h>

/* A frame that comes this long after the last one is a screenshot, and no other will replace it. */
#define PAUSE SECOND

static uint32_t pack(int width, int height) {
    return (uint32_t)width << 16 | (uint32_t)height;
}

/* 0 while the window's buffers lag behind its size. */
static uint32_t settled_size(const struct probe *probe) {
    return pack(probe->window_width, probe->window_height);
}

void gltap_window_watch_start(struct window_watch *watch, const struct driver *driver,
                              int slot_count, bool may_wait) {
    bool possible =
        driver->context->system->window_is_remote && (may_wait || driver->has.buffer_storage);
    watch->slot_count = possible ? slot_count : 0;
    watch->may_wait = may_wait;
}

/* Most applications follow a new size with a new viewport. Asking then saves their frame. */
static bool viewport_hints_at_resize(const struct window_watch *watch, const GladGLContext *gl) {
    GLint viewport[4];
    gl->GetIntegerv(GL_VIEWPORT, viewport);
    return !watch->viewport_misleads && memcmp(viewport, watch->viewport, sizeof viewport) != 0;
}

static bool is_steady(const struct window_watch *watch, const struct guard *guard) {
    const struct context *context = guard->driver->context;
    return watch->size && watch->size == watch->passed && !watch->awaited &&
           gltap_now_ns() - watch->last_ns < PAUSE &&
           context->system->window(context) == watch->window &&
           !viewport_hints_at_resize(watch, guard->gl);
}

void gltap_window_watch_begin(struct window_watch *watch, const struct guard *guard,
                              struct probe *probe, bool may_assume) {
    /* The window may be back at its old size while its buffers are not, so asking is not enough. */
    if (watch->remote && watch->proven && !watch->passed)
        probe->window_width = probe->window_height = 0;
    watch->size = settled_size(probe);
    watch->assumed = may_assume && watch->remote && is_steady(watch, guard);
    if (watch->remote)
        watch->last_ns = gltap_now_ns();
    if (!watch->assumed)
        return;
    probe->held.width = probe->window_width;
    probe->held.height = probe->window_height;
}

bool gltap_window_watch_retract(struct window_watch *watch, struct probe *probe) {
    if (!watch->assumed || !probe->held.used)
        return false;
    watch->assumed = false;
    probe->held = (struct held_size){0};
    return true;
}

/* Notes what the next submit compares with. */
static void follow(struct window_watch *watch, const struct guard *guard, bool resized) {
    const struct context *context = guard->driver->context;
    uintptr_t window = context->system->window(context);
    if (window != watch->window)
        watch->remote = context->system->window_is_remote(context);
    watch->window = window;
    if (!watch->remote)
        return;
    if (resized)
        watch->viewport_misleads = false;
    else if (!watch->assumed && viewport_hints_at_resize(watch, guard->gl))
        watch->viewport_misleads = true;
    guard->gl->GetIntegerv(GL_VIEWPORT, watch->viewport);
    watch->submitter = gltap_thread_id();
    watch->awaited = false;
}

static bool queue_check(struct window_watch *watch, struct guard *guard, struct probe *probe,
                        int slot) {
    /* Colour, even if the frame is of depth: drivers read that without waiting. */
    struct image window;
    return gltap_describe_source(guard, probe, &(gltap_source){0}, MODEL_RGB, &window) ==
               GLTAP_OK &&
           (watch->corners.cells ||
            gltap_corners_open(guard, &watch->corners, watch->slot_count, watch->may_wait)) &&
           gltap_corner_read(guard, &watch->corners, slot, &window);
}

void gltap_window_watch_check(struct window_watch *watch, struct guard *guard, struct probe *probe,
                              int slot) {
    if (slot >= watch->slot_count)
        return;
    struct window_check *check = &watch->checks[slot];
    check->size = 0;
    if (!probe->held.used)
        return;
    check->measured = !watch->size || watch->size != settled_size(probe);
    follow(watch, guard, check->measured);
    check->queued = watch->remote && queue_check(watch, guard, probe, slot);
    /* A window that cannot be checked is asked about from now on. */
    watch->remote = check->queued;
    if (check->queued || watch->assumed)
        check->size = pack(probe->held.width, probe->held.height);
}

bool gltap_window_watch_confirm(struct window_watch *watch, int slot) {
    if (slot >= watch->slot_count || !watch->checks[slot].size)
        return true;
    const struct window_check *check = &watch->checks[slot];
    bool passed = check->queued && gltap_corner_was_there(&watch->corners, slot);
    watch->passed = passed ? check->size : 0;
    if (passed)
        watch->proven = true;
    return passed || check->measured || !watch->proven;
}

void gltap_window_watch_note_wait(struct window_watch *watch) {
    if (watch->submitter == gltap_thread_id())
        watch->awaited = true;
}
