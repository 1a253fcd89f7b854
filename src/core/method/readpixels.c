/* glReadPixels into ordinary memory. */
#include "core/method/method.h"

#include <string.h>

static gltap_status open(struct guard *guard, struct transport *transport) {
    (void)guard;
    transport->why_cpu = "the pixels are read straight into host memory";
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    (void)guard;
    TRY(gltap_host_fit(&buffers->allocation, size, transport->alignment));
    uint8_t *memory = buffers->allocation.data;
    /* Takes the page faults now, and not in the middle of a stream. */
    memset(memory, 0, size);
    buffers->target.offset = (uintptr_t)memory;
    buffers->arrived = buffers->editable = memory;
    return GLTAP_OK;
}

const struct method gltap_readpixels = {.blocks = true, .open = open, .allocate = allocate};
