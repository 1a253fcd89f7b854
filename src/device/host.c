/* The ways in to the machine: its drivers' libraries, and sysfs. */
#include "device/sources.h"

#include <dlfcn.h>
#include <string.h>

const char *gltap_sysfs_root(void) {
    return "/sys";
}

void *gltap_library_load(const char *name, const struct symbol *symbols, size_t count) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return FAIL(NULL, "%s is not installed", name);
    for (size_t i = 0; i < count; i++) {
        const procedure function = gltap_library_symbol(library, symbols[i].name);
        if (!function) {
            gltap_library_close(library);
            return FAIL(NULL, "%s has no %s; update the driver", name, symbols[i].name);
        }
        memcpy(symbols[i].function, &function, sizeof function);
    }
    return library;
}
