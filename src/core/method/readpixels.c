/* glReadPixels into ordinary memory, while submit waits. A JPEG is still made on the GPU if it can
 * be, and submit then waits for the file. */
#include "core/method/method.h"

#include <string.h>

static gltap_status open(struct guard *guard, struct transport *transport) {
    (void)guard;
    if (!transport->sizes_vary)
        transport->why_cpu = "the pixels are read straight into host memory";
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    TRY(gltap_host_fit(&buffers->allocation, size, transport->alignment));
    uint8_t *memory = buffers->allocation.data;
    /* Takes the page faults now, and not in the middle of a stream. */
    memset(memory, 0, size);
    buffers->arrived = buffers->editable = memory;
    if (transport->converts_on_cpu) {
        buffers->target.offset = (uintptr_t)memory;
        return GLTAP_OK;
    }
    TRY(gltap_buffer_create(guard, BUFFER_STREAMED, size, &buffers->names[0]));
    buffers->target.buffer = buffers->names[0];
    return GLTAP_OK;
}

static gltap_status start(struct guard *guard, const struct transport *transport,
                          struct slot_buffers *buffers) {
    if (transport->converts_on_cpu)
        return GLTAP_OK;
    return gltap_buffer_read(guard, buffers->names[0], 0, buffers->editable, spans_end(buffers));
}

const struct method gltap_readpixels = {
    .blocks = true, .open = open, .allocate = allocate, .start = start};
