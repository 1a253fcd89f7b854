/* The hook's dlsym, which answers a look-up of a hooked function with a stand-in.
 *
 * A sanitizer or an allocator may call dlsym before any constructor has run, and before its own
 * strcmp or malloc works. So a look-up of any other name must call neither, here or in the
 * functions that this file calls. */
#include "tools/hook/functions.h"

#include <dlfcn.h>
#include <stddef.h>

/* The dlsym of a hook that was preloaded after us, or else the C library's. */
static finder next_dlsym(void) {
    static _Atomic(finder) found;
    if (!found)
        found = (finder)symbols_find(RTLD_NEXT, "dlsym");
    return found;
}

/* Programs look a name up to learn whether its library is loaded, and must not find only ours. */
__attribute__((noinline)) static bool only_we_define(void *library, struct hooked *function) {
    return symbols_is_ours(symbols_find(library, function->name)) && !symbols_next(function, NULL);
}

__attribute__((noinline)) static void *find_for_program(void *library, struct hooked *function) {
    const char *name = function->name;
    if (only_we_define(library, function))
        return (union address){.function = symbols_find(RTLD_NEXT, name)}.data; /* sets dlerror */
    const union address found = {next_dlsym()(library, name)};
    return (union address){.function = symbols_stand_in(function, found.function)}.data;
}

/* What RTLD_NEXT and RTLD_DEFAULT find depends on dlsym's return address, so the last call must be
 * a jump: the build optimises this file whatever its type. They find our exported functions as
 * the linker would. */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name) {
    struct hooked *function = handle == RTLD_NEXT ? NULL : functions_find(name);
    if (function && (handle != RTLD_DEFAULT || only_we_define(handle, function)))
        return find_for_program(handle, function);
    return next_dlsym()(handle, name);
}
