/* Buffers in host memory that stay mapped, and are handed out as they are.
 *
 * A transfer on the application's context would hold its next frame back. So the snapshot goes to a
 * buffer on the device, and the second context copies it from there. */
#include "core/method/method.h"

enum { HOST, DEVICE };

static gltap_status open(struct guard *guard, struct link *link) {
    (void)link;
    if (!guard->driver->has.buffer_storage)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the context has no buffer storage, which came with GL "
                                           "4.4 and GL_EXT_buffer_storage; use pbo-copy");
    return GLTAP_OK;
}

static gltap_status allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size) {
    enum buffer_use use = link->converts_on_cpu ? BUFFER_MAPPED_EDIT : BUFFER_MAPPED;
    size_t padded = size + link->alignment;
    gltap_status status = gltap_buffer_create(guard, use, padded, &cargo->buffers[HOST]);
    if (status != GLTAP_OK)
        return status;
    uint8_t *mapping = gltap_buffer_map_for_good(guard, use, padded);
    if (!mapping)
        return FAIL(GLTAP_ERR_MEMORY,
                    "GL cannot map a buffer of %zu bytes; lower slot_count or the frame's size",
                    padded);
    if ((uintptr_t)mapping % 16)
        return FAIL(GLTAP_ERR_DEVICE, "GL's mappings are not aligned to 16 bytes; use pbo-copy");
    uint8_t *data = align_pointer(mapping, link->alignment);
    cargo->arrived = data;
    cargo->editable = use == BUFFER_MAPPED_EDIT ? data : NULL;
    cargo->host =
        (struct target){.buffer = cargo->buffers[HOST], .offset = (uintptr_t)(data - mapping)};
    cargo->target = cargo->host;

    /* A software renderer has no bus, and a delta transfer is the shader's own work. */
    bool staged =
        link->second_context && !link->delta && !(guard->driver->software && link->converts_on_cpu);
    if (staged || link->delta)
        status = gltap_buffer_create(guard, link->converts_on_cpu ? BUFFER_DEVICE : BUFFER_STAGING,
                                     size, &cargo->buffers[DEVICE]);
    if (staged)
        cargo->target = (struct target){.buffer = cargo->buffers[DEVICE],
                                        .unreachable = !link->converts_on_cpu};
    else
        cargo->mirror = cargo->buffers[DEVICE];
    return status;
}

static gltap_status start(struct guard *guard, const struct link *link, struct cargo *cargo,
                          size_t payload) {
    (void)link;
    if (cargo->target.buffer == cargo->host.buffer)
        return GLTAP_OK;
    /* Binding afresh is what makes the other context's writes visible to this one. */
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, cargo->target.buffer);
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, cargo->host.buffer);
    guard->gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0,
                                 (GLintptr)cargo->host.offset, (GLsizeiptr)with_trailer(payload));
    return gltap_fence_create(guard->gl, &cargo->fence);
}

static gltap_status poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                         size_t payload) {
    (void)link;
    (void)payload;
    return gltap_fence_poll(guard->gl, &cargo->fence);
}

const struct method gltap_persistent = {
    .id = GLTAP_METHOD_PERSISTENT,
    .merit = "Frames are handed out where they arrive, with no CPU copy",
    .in_gl_memory = true,
    .has_delta = true,
    .open = open,
    .allocate = allocate,
    .start = start,
    .poll = poll,
};
