#include "tools/hook/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

typedef void *(*finder)(void *library, const char *name);

/* POSIX makes these pointers alike; ISO C has no cast between them. */
union address {
    void *data;
    procedure function;
    finder find;
};

/* A sanitizer or an allocator may call dlsym before any constructor has run, and before its own
 * strcmp or malloc works. So all that dlsym does with a name that we do not hook is done by hand.
 */

static finder library_dlsym(void) {
    /* The present version, then the first ones of x86-64, AArch64, RISC-V and the rest. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27",
                                           "GLIBC_2.0"};
    static _Atomic(finder) found;
    for (size_t i = 0; !found && i < sizeof versions / sizeof *versions; i++)
        found = (union address){dlvsym(RTLD_NEXT, "dlsym", versions[i])}.find;
    return found;
}

/* RTLD_NEXT counts from the return address, so this must not end in a jump. */
__attribute__((noinline)) procedure symbols_find(void *library, const char *name) {
    void *volatile found = library_dlsym()(library, name);
    return (union address){found}.function;
}

/* That of a hook that was preloaded after us, or else the C library's. */
static finder next_dlsym(void) {
    static _Atomic(finder) found;
    if (!found)
        found = (finder)symbols_find(RTLD_NEXT, "dlsym");
    return found;
}

static struct hooked *find_hooked(const char *name) {
    for (struct hooked *const *function = hooked_functions; name && *function; function++) {
        const char *ours = (*function)->name;
        for (size_t i = 0; ours[i] == name[i]; i++) {
            if (!ours[i])
                return *function;
        }
    }
    return NULL;
}

static Dl_info object_of(const void *address) {
    Dl_info object;
    return dladdr(address, &object) ? object : (Dl_info){0};
}

static Dl_info definer_of(procedure function) {
    return object_of((union address){.function = function}.data);
}

static bool is_ours(procedure function) {
    return definer_of(function).dli_fbase == object_of(hooked_functions).dli_fbase;
}

/* We keep its address, and toolkits unload GL and load it again. */
static void keep_loaded(procedure function) {
    const char *file = definer_of(function).dli_fname;
    if (file && !dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

static procedure find_if_loaded(const char *file, const char *name) {
    void *library = file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    const procedure found = symbols_find(library, name);
    dlclose(library);
    return found;
}

/* RTLD_NEXT does not see what a plug-in has brought in with RTLD_LOCAL. */
static procedure find_local(const char *name, const void *caller) {
    static const char *const usual[] = {"libGLX.so.0", "libGL.so.1", "libEGL.so.1", "libX11.so.6"};
    procedure found = NULL;
    for (size_t i = 0; !found && i < sizeof usual / sizeof *usual; i++)
        found = find_if_loaded(usual[i], name);
    if (found || !caller)
        return found;
    const Dl_info plug_in = object_of(caller);
    found = find_if_loaded(plug_in.dli_fname, name);
    return is_ours(found) || definer_of(found).dli_fbase == plug_in.dli_fbase ? NULL : found;
}

/* Most EGL libraries export no extension. */
static procedure find_extension(const char *name) {
    const procedure get = *name == 'e' ? find_if_loaded("libEGL.so.1", "eglGetProcAddress") : NULL;
    const procedure found = get ? ((procedure(*)(const char *))get)(name) : NULL;
    return is_ours(found) ? NULL : found;
}

procedure symbols_next(struct hooked *function, const void *caller) {
    procedure next = function->next;
    if (next)
        return next;
    const int error = errno;
    next = symbols_find(RTLD_NEXT, function->name);
    if (!next)
        next = find_local(function->name, caller);
    if (!next)
        next = find_extension(function->name);
    dlerror();
    keep_loaded(next);
    function->next = next;
    errno = error;
    return next;
}

procedure symbols_stand_in(const char *name, procedure found) {
    struct hooked *function = find_hooked(name);
    if (!function || !found || is_ours(found))
        return found;
    for (int i = 0; i < STAND_INS; i++) {
        procedure bound = NULL;
        if (atomic_compare_exchange_strong(&function->bound[i], &bound, found)) {
            const int error = errno;
            keep_loaded(found);
            errno = error;
        }
        if (!bound || bound == found)
            return function->stand_ins[i];
    }
    return found;
}

/* Programs look a name up to learn whether its library is loaded, and must not find only ours. */
__attribute__((noinline)) static bool only_we_define(void *library, struct hooked *function) {
    return is_ours(symbols_find(library, function->name)) && !symbols_next(function, NULL);
}

__attribute__((noinline)) static void *find_for_program(void *library, struct hooked *function) {
    const char *name = function->name;
    if (only_we_define(library, function))
        return (union address){.function = symbols_find(RTLD_NEXT, name)}.data; /* sets dlerror */
    const union address found = {next_dlsym()(library, name)};
    return (union address){.function = symbols_stand_in(name, found.function)}.data;
}

/* What RTLD_NEXT and RTLD_DEFAULT find depends on dlsym's return address, so the last call must be
 * a jump: the build optimises this file whatever its type. They find our exported functions as
 * the linker would. */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name) {
    struct hooked *function = handle == RTLD_NEXT ? NULL : find_hooked(name);
    if (function && (handle != RTLD_DEFAULT || only_we_define(handle, function)))
        return find_for_program(handle, function);
    return next_dlsym()(handle, name);
}
