/* Buffers in host memory that stay mapped, and are handed out as they are.
 *
 * A transfer on the application's context holds its next frame back. So where a copy can run beside
 * the drawing, the snapshot goes to a buffer on the device, and the second context copies that. */
#include "core/method/transport.h"

enum { HOST, DEVICE };

static gltap_status open(struct guard *guard, struct transport *transport) {
    if (!guard->driver->has.buffer_storage)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the context has no buffer storage, which came with GL "
                                           "4.4 and GL_EXT_buffer_storage; use pbo-copy");
    transport->can_delta = true;
    transport->read_only = true;
    transport->frames_die_with_display = true;
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    enum buffer_use use = transport->converts_on_cpu ? BUFFER_MAPPED_EDIT : BUFFER_MAPPED;
    size_t padded = size + transport->alignment;
    TRY(gltap_buffer_create(guard, use, padded, &buffers->names[HOST]));
    uint8_t *mapping = gltap_buffer_map_for_good(guard, use, padded);
    if (!mapping)
        return FAIL(GLTAP_ERR_MEMORY,
                    "GL cannot map a buffer of %zu bytes; lower slot_count or the frame's size",
                    padded);
    if ((uintptr_t)mapping % 16)
        return FAIL(GLTAP_ERR_DEVICE, "GL's mappings are not aligned to 16 bytes; use pbo-copy");
    uint8_t *data = align_pointer(mapping, transport->alignment);
    buffers->arrived = data;
    buffers->editable = use == BUFFER_MAPPED_EDIT ? data : NULL;
    buffers->host =
        (struct target){.buffer = buffers->names[HOST], .offset = (uintptr_t)(data - mapping)};
    buffers->target = buffers->host;

    /* A software renderer has no bus, and a delta transfer is the shader's own work. */
    bool staged = transport->second_context && !transport->delta &&
                  size >= transport->driver->quirks.smallest_quiet_copy &&
                  !(guard->driver->quirks.software && transport->converts_on_cpu);
    if (staged || transport->delta)
        TRY(gltap_buffer_create(guard, transport->converts_on_cpu ? BUFFER_DEVICE : BUFFER_STAGING,
                                size, &buffers->names[DEVICE]));
    buffers->may_be_unreachable = staged && !transport->converts_on_cpu;
    if (transport->delta)
        buffers->mirror = buffers->names[DEVICE];
    return GLTAP_OK;
}

/* Few bytes cost the application less if the snapshot sends them itself. */
static void choose_target(const struct transport *transport, struct slot_buffers *buffers,
                          size_t expected) {
    buffers->target = buffers->host;
    if (buffers->names[DEVICE] && !transport->delta &&
        expected >= transport->driver->quirks.smallest_quiet_copy)
        buffers->target = (struct target){.buffer = buffers->names[DEVICE],
                                          .unreachable = buffers->may_be_unreachable};
}

static gltap_status start(struct guard *guard, const struct transport *transport,
                          struct slot_buffers *buffers) {
    (void)transport;
    if (transfer_is_direct(buffers))
        return GLTAP_OK;
    /* Binding afresh is what makes the other context's writes visible to this one. */
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, buffers->target.buffer);
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, buffers->host.buffer);
    const struct span *end = buffers->spans + buffers->span_count;
    for (const struct span *span = buffers->spans; span < end; span++) {
        const size_t offset = span->offset;
        span = end_of_run(buffers, span);
        guard->gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)offset,
                                     (GLintptr)(buffers->host.offset + offset),
                                     (GLsizeiptr)(span_end(span) - offset));
    }
    return gltap_fence_create(guard, &buffers->fence);
}

const struct method gltap_persistent = {
    .open = open,
    .allocate = allocate,
    .choose_target = choose_target,
    .start = start,
};
