/* A pixel buffer for each slot, mapped for as long as it takes to copy the frame out. */
#include "core/method/method.h"

static gltap_status allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size) {
    (void)link;
    gltap_status status = gltap_buffer_create(guard, BUFFER_STREAMED, size, &cargo->buffers[0]);
    cargo->target.buffer = cargo->buffers[0];
    return status;
}

static gltap_status poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                         size_t payload) {
    (void)link;
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, cargo->buffers[0]);
    cargo->arrived = guard->gl->MapBufferRange(GL_COPY_READ_BUFFER, 0,
                                               (GLsizeiptr)with_trailer(payload), GL_MAP_READ_BIT);
    return cargo->arrived ? GLTAP_OK
                          : FAIL(GLTAP_ERR_MEMORY, "GL cannot map a buffer of %zu bytes", payload);
}

static bool end(struct guard *guard, const struct link *link, struct cargo *cargo) {
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, cargo->buffers[0]);
    bool intact = guard->gl->UnmapBuffer(GL_COPY_READ_BUFFER);
    /* A threaded driver may only have queued that, and the application's context writes next. */
    if (link->second_context)
        guard->gl->Finish();
    return intact;
}

const struct method gltap_pbo_copy = {
    .id = GLTAP_METHOD_PBO_COPY,
    .merit = "The render thread does not wait, at the price of a CPU copy",
    .lends = true,
    .allocate = allocate,
    .poll = poll,
    .end = end,
};
