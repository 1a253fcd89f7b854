/* glReadPixels into ordinary memory. */
#include "core/method/method.h"

#include <string.h>

static gltap_status allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size) {
    (void)guard;
    gltap_status status = gltap_host_allocate(size, link->alignment, &cargo->allocation);
    if (status != GLTAP_OK)
        return status;
    /* Takes the page faults now, and not in the middle of a stream. */
    memset(cargo->allocation, 0, size);
    cargo->target.offset = (uintptr_t)cargo->allocation;
    cargo->arrived = cargo->editable = cargo->allocation;
    return GLTAP_OK;
}

const struct method gltap_readpixels = {
    .id = GLTAP_METHOD_READPIXELS,
    .merit = "It works everywhere, but holds the render thread for the whole transfer",
    .blocks = true,
    .allocate = allocate,
};
