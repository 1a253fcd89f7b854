/* Loads a driver's library and its functions, in the same way on every system. */
#include "platform/error.h"
#include "platform/system.h"

#include <string.h>

void *gltap_library_load(const char *name, const struct symbol *symbols, size_t count) {
    void *library = gltap_library_open(name);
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
