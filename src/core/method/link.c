/* What all methods do alike. */
#include "core/method/method.h"

#include <stdlib.h>

gltap_status gltap_cargo_allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                                  size_t size) {
    gltap_cargo_free_gl(guard, link, cargo);
    gltap_cargo_free_memory(link, cargo);
    gltap_status status = link->method->allocate(guard, link, cargo, size);
    if (status == GLTAP_OK) {
        cargo->capacity = size;
    } else {
        gltap_cargo_free_gl(guard, link, cargo);
        gltap_cargo_free_memory(link, cargo);
    }
    return status;
}

void gltap_cargo_free_gl(const struct guard *guard, const struct link *link, struct cargo *cargo) {
    if (link->method->detach)
        link->method->detach(guard, link, cargo);
    gltap_fence_delete(guard->gl, &cargo->fence);
    gltap_buffer_delete(guard, &cargo->buffers[0]);
    gltap_buffer_delete(guard, &cargo->buffers[1]);
}

void gltap_cargo_free_memory(const struct link *link, struct cargo *cargo) {
    if (link->method->free)
        link->method->free(link, cargo);
    free(cargo->allocation);
    *cargo = (struct cargo){0};
}

gltap_status gltap_cargo_start(struct guard *guard, const struct link *link, struct cargo *cargo,
                               size_t payload) {
    return link->method->start ? link->method->start(guard, link, cargo, payload) : GLTAP_OK;
}

gltap_status gltap_cargo_poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                              size_t payload) {
    gltap_status status =
        link->method->poll ? link->method->poll(guard, link, cargo, payload) : GLTAP_OK;
    if (status == GLTAP_OK && link->memory == GLTAP_MEMORY_HOST)
        cargo->trailer = (const void *)(cargo->arrived + trailer_offset(payload));
    return status;
}

gltap_status gltap_host_allocate(size_t size, size_t alignment, void **memory) {
    *memory = aligned_alloc(alignment, round_up(size, alignment));
    if (!*memory)
        return FAIL(GLTAP_ERR_MEMORY,
                    "out of host memory for %zu bytes; lower slot_count or the frame's size", size);
    return GLTAP_OK;
}
