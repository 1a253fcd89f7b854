#include "tools/hook/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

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

static Dl_info object_of(const void *address) {
    Dl_info object;
    return dladdr(address, &object) ? object : (Dl_info){0};
}

static Dl_info definer_of(procedure function) {
    return object_of((union address){.function = function}.data);
}

bool symbols_is_ours(procedure function) {
    static const char ours = 0;
    return definer_of(function).dli_fbase == object_of(&ours).dli_fbase;
}

/* Pins a function's library, because we keep the address and toolkits unload and reload GL. */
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
    return symbols_is_ours(found) || definer_of(found).dli_fbase == plug_in.dli_fbase ? NULL
                                                                                      : found;
}

/* Most EGL libraries export no extension. */
static procedure find_extension(const char *name) {
    const procedure get = *name == 'e' ? find_if_loaded("libEGL.so.1", "eglGetProcAddress") : NULL;
    const procedure found = get ? ((procedure(*)(const char *))get)(name) : NULL;
    return symbols_is_ours(found) ? NULL : found;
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

procedure symbols_stand_in(struct hooked *function, procedure found) {
    if (!function || !found || symbols_is_ours(found))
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
