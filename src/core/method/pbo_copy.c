/* A pixel buffer for each slot, mapped for as long as it takes to copy the frame out. */
#include "core/method/method.h"

static gltap_status open(struct guard *guard, struct transport *transport) {
    (void)guard;
    transport->transient = true;
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    (void)transport;
    gltap_status status = gltap_buffer_create(guard, BUFFER_STREAMED, size, &buffers->names[0]);
    buffers->target.buffer = buffers->names[0];
    return status;
}

static gltap_status poll(struct guard *guard, const struct transport *transport,
                         struct slot_buffers *buffers) {
    (void)transport;
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, buffers->names[0]);
    buffers->arrived = guard->gl->MapBufferRange(GL_COPY_READ_BUFFER, 0,
                                                 (GLsizeiptr)spans_end(buffers), GL_MAP_READ_BIT);
    return buffers->arrived
               ? GLTAP_OK
               : FAIL(GLTAP_ERR_MEMORY, "GL cannot map a buffer of %zu bytes", spans_end(buffers));
}

static gltap_status end(struct guard *guard, const struct transport *transport,
                        struct slot_buffers *buffers) {
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, buffers->names[0]);
    bool intact = guard->gl->UnmapBuffer(GL_COPY_READ_BUFFER);
    /* A threaded driver may only have queued that, and the application's context writes next. */
    if (transport->second_context)
        guard->gl->Finish();
    return intact ? GLTAP_OK
                  : FAIL(GLTAP_ERR_DEVICE, "GL's buffer was corrupted while it was mapped");
}

const struct method gltap_pbo_copy = {
    .open = open,
    .allocate = allocate,
    .poll = poll,
    .end = end,
};
