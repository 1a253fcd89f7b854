#include "core/method/transport.h"

#include <string.h>

gltap_status gltap_transport_open(struct guard *guard, struct transport *transport,
                                  const struct method *method) {
    if (transport->memory == GLTAP_MEMORY_CUDA && !method->serves_cuda_memory)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "it cannot deliver GLTAP_MEMORY_CUDA; use auto, cuda-shared or cuda-map");
    transport->method = method;
    gltap_status status = method->open ? method->open(guard, transport) : GLTAP_OK;
    if (status != GLTAP_OK)
        gltap_transport_close(transport);
    return status;
}

void gltap_transport_close(struct transport *transport) {
    if (transport->method && transport->method->close)
        transport->method->close(transport);
    transport->method = NULL;
}

gltap_status gltap_transport_enter_thread(struct transport *transport) {
    struct context *context = transport->driver->context;
    if (transport->method->blocks)
        return GLTAP_OK;
    if (transport->driver->quirks.signals_shared_fences_early)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "this Zink tells a second context too early that a "
                                           "frame is done; update to Mesa 25 or later");
    TRY(context->system->open_second(context, &transport->driver->traits));
    transport->second_context = true;
    return GLTAP_OK;
}

/* A reset signals every fence, whatever became of the pixels. */
gltap_status gltap_transport_check_reset(const struct transport *transport) {
    return transport->method->blocks ? GLTAP_OK : gltap_driver_check_reset(transport->driver);
}

static gltap_status allocate(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size) {
    TRY(transport->method->allocate(guard, transport, buffers, size));
    if (!transport->sizes_vary || transport->converts_on_cpu)
        return GLTAP_OK;
    /* A method that blocks has no fence, and relies on the mapping to wait for the GPU. */
    bool stays_mapped = guard->driver->has.buffer_storage && !transport->method->blocks;
    TRY(gltap_buffer_create(guard, stays_mapped ? BUFFER_MAPPED : BUFFER_STREAMED,
                            sizeof(struct trailer), &buffers->detached.buffer));
    if (!stays_mapped)
        return GLTAP_OK;
    buffers->detached.mapping =
        gltap_buffer_map_for_good(guard, BUFFER_MAPPED, sizeof(struct trailer));
    if (!buffers->detached.mapping)
        return FAIL(GLTAP_ERR_MEMORY,
                    "GL cannot map the buffer for a JPEG's length; lower slot_count");
    return GLTAP_OK;
}

gltap_status gltap_buffers_allocate(struct guard *guard, const struct transport *transport,
                                    struct slot_buffers *buffers, size_t size) {
    gltap_buffers_free_gl(guard, transport, buffers);
    gltap_buffers_free_memory(transport, buffers);
    gltap_status status = allocate(guard, transport, buffers, size);
    if (status == GLTAP_OK) {
        buffers->capacity = size;
    } else {
        gltap_buffers_free_gl(guard, transport, buffers);
        gltap_buffers_free_memory(transport, buffers);
    }
    return status;
}

void gltap_buffers_free_gl(const struct guard *guard, const struct transport *transport,
                           struct slot_buffers *buffers) {
    if (transport->method->detach)
        transport->method->detach(guard, transport, buffers);
    gltap_fence_delete(guard->gl, &buffers->fence);
    gltap_buffer_delete(guard, &buffers->names[0]);
    gltap_buffer_delete(guard, &buffers->names[1]);
    gltap_buffer_delete(guard, &buffers->detached.buffer);
}

void gltap_buffers_free_memory(const struct transport *transport, struct slot_buffers *buffers) {
    if (transport->method->free)
        transport->method->free(transport, buffers);
    gltap_host_free(&buffers->allocation);
    *buffers = (struct slot_buffers){0};
}

struct target gltap_transfer_begin(const struct transport *transport, struct slot_buffers *buffers,
                                   size_t size, bool varies) {
    /* A file is likely to be about as long as the slot's last one. */
    size_t expected = varies && buffers->payload ? buffers->payload : size;
    if (transport->method->choose_target)
        transport->method->choose_target(transport, buffers, expected);
    buffers->payload = size;
    buffers->detached.in_use = varies;
    if (varies)
        return (struct target){.buffer = buffers->detached.buffer};
    struct target trailer = buffers->target;
    trailer.offset += trailer_offset(size);
    return trailer;
}

static gltap_status learn_size(struct guard *guard, const struct transport *transport,
                               struct slot_buffers *buffers) {
    struct trailer *trailer = &buffers->detached.copy;
    if (buffers->detached.mapping) {
        memcpy(trailer, buffers->detached.mapping, sizeof *trailer);
    } else {
        TRY(gltap_buffer_read(guard, buffers->detached.buffer, trailer, sizeof *trailer));
        /* A threaded driver may only have queued the unmapping, and a submit writes next. */
        if (transport->second_context)
            guard->gl->Finish();
    }
    /* If GL discarded the frame, this is any number. The stamp will then fail the frame. */
    if (trailer->size < buffers->payload)
        buffers->payload = trailer->size;
    return GLTAP_OK;
}

static gltap_status start(struct guard *guard, const struct transport *transport,
                          struct slot_buffers *buffers) {
    if (buffers->detached.in_use)
        TRY(learn_size(guard, transport, buffers));
    return transport->method->start ? transport->method->start(guard, transport, buffers)
                                    : GLTAP_OK;
}

gltap_status gltap_transfer_queue(struct guard *guard, const struct transport *transport,
                                  struct slot_buffers *buffers, bool *arrived) {
    *arrived = transport->method->blocks;
    if (*arrived) {
        gltap_status status = start(guard, transport, buffers);
        TRY(gltap_driver_check_reset(guard->driver));
        return status;
    }
    /* With no memory for a fence, waiting for the GPU now still saves the frame. */
    if (gltap_fence_create(guard->gl, &buffers->fence) != GLTAP_OK)
        guard->gl->Finish();
    return GLTAP_OK;
}

/* A missing step needs no context, which the thread of a method that blocks does not have. */
static gltap_status run_step(gltap_status (*step)(struct guard *, const struct transport *,
                                                  struct slot_buffers *),
                             const struct transport *transport, struct slot_buffers *buffers) {
    if (!step)
        return GLTAP_OK;
    struct guard guard;
    gltap_guard_begin(&guard, transport->driver);
    gltap_status status = step(&guard, transport, buffers);
    gltap_guard_end(&guard);
    return status;
}

static gltap_status poll_fence(struct guard *guard, const struct transport *transport,
                               struct slot_buffers *buffers) {
    (void)transport;
    return gltap_fence_poll(guard->gl, &buffers->fence);
}

gltap_status gltap_transfer_poll_snapshot(const struct transport *transport,
                                          struct slot_buffers *buffers) {
    return run_step(buffers->fence ? poll_fence : NULL, transport, buffers);
}

gltap_status gltap_transfer_start(const struct transport *transport, struct slot_buffers *buffers) {
    return run_step(transport->method->blocks ? NULL : start, transport, buffers);
}

gltap_status gltap_transfer_poll(const struct transport *transport, struct slot_buffers *buffers) {
    TRY(run_step(buffers->fence ? poll_fence : NULL, transport, buffers));
    TRY(run_step(transport->method->poll, transport, buffers));
    if (buffers->detached.in_use)
        buffers->trailer = &buffers->detached.copy;
    else if (transport->memory == GLTAP_MEMORY_HOST)
        buffers->trailer = (const void *)(buffers->arrived + trailer_offset(buffers->payload));
    return GLTAP_OK;
}

gltap_status gltap_transfer_end(const struct transport *transport, struct slot_buffers *buffers) {
    return run_step(transport->method->end, transport, buffers);
}
