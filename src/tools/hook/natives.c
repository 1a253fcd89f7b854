#include "tools/hook/natives.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

enum { PLATFORM_X11 = 0x31D5, PLATFORM_GBM = 0x31D7, PLATFORM_WAYLAND = 0x31D8 };
enum { PLATFORM_XCB = 0x31DC };
enum { DISPLAYS = 16, MAPPINGS = 64, X_ID_BITS = 29 };

/* The oldest is overwritten. */
static struct display {
    void *_Atomic handle, *_Atomic connection;
    _Atomic(enum native_system) system;
} displays[DISPLAYS];
static _Atomic unsigned noted;

static struct display *find(void *handle) {
    for (int i = 0; i < DISPLAYS; i++) {
        if (displays[i].handle == handle)
            return &displays[i];
    }
    return NULL;
}

/* A wl_display and a gbm_device begin with an address in their library. A Display does not. */
static enum native_system guess(void *connection) {
    Dl_info library;
    return connection && dladdr(*(void **)connection, &library) ? NATIVE_LOCAL : NATIVE_XLIB;
}

static enum native_system system_of(unsigned platform, void *connection) {
    switch (platform) {
    case 0:
        return guess(connection);
    case PLATFORM_X11:
        return NATIVE_XLIB;
    case PLATFORM_XCB:
        return NATIVE_XCB;
    case PLATFORM_GBM:
    case PLATFORM_WAYLAND:
        return NATIVE_LOCAL;
    default:
        return NATIVE_UNKNOWN;
    }
}

void natives_note_display(void *handle, unsigned platform, void *connection) {
    if (!handle)
        return;
    struct display *display = find(handle);
    if (!display)
        display = &displays[noted++ % DISPLAYS];
    display->system = system_of(platform, connection);
    display->connection = connection;
    display->handle = handle;
}

struct native natives_find(void *handle, uintptr_t window) {
    const struct display *display = find(handle);
    if (!display)
        return (struct native){0};
    if (display->system != NATIVE_XLIB && display->system != NATIVE_XCB)
        return (struct native){.system = display->system};
    /* EGL's default display need not be X11. */
    if (window >> X_ID_BITS)
        return (struct native){0};
    return (struct native){display->system, display->connection, (uint32_t)window};
}

struct native natives_find_by_pointer(void *handle, const void *window) {
    const struct display *display = find(handle);
    if (display && display->system == NATIVE_XLIB)
        return natives_find(handle, *(const unsigned long *)window);
    if (display && display->system == NATIVE_XCB)
        return natives_find(handle, *(const uint32_t *)window);
    return natives_find(handle, 0);
}

/* Each has a window's id in the high half, and the time in the low one. */
static _Atomic uint64_t mappings[MAPPINGS];
static _Atomic unsigned mapped;

static uint32_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

void natives_note_mapping(uint32_t x_window, bool shown) {
    for (int i = 0; i < MAPPINGS; i++) {
        if (mappings[i] >> 32 == x_window)
            mappings[i] = 0;
    }
    if (shown)
        mappings[mapped++ % MAPPINGS] = (uint64_t)x_window << 32 | now_ms();
}

bool natives_is_due(uint32_t x_window) {
    for (int i = 0; i < MAPPINGS; i++) {
        const uint64_t mapping = mappings[i];
        if (mapping >> 32 == x_window)
            return now_ms() - (uint32_t)mapping < 3000;
    }
    return false;
}
