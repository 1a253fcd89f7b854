#include "core/tap/pins.h"

#include <stdlib.h>

struct pin {
    struct range range;
    _Atomic enum pinning pinning;
    struct pin *next;
};

static gltap_status insert(struct pins *pins, struct pin *pin) {
    for (const struct pin *other = pins->first; other; other = other->next)
        if (ranges_overlap(other->range, pin->range))
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "this memory overlaps the %zu bytes that are pinned at %p; unpin those "
                        "first",
                        other->range.size, (void *)other->range.start);
    pin->next = pins->first;
    pins->first = pin;
    return GLTAP_OK;
}

/* Pinning takes milliseconds, and a submit needs the mutex, so that is not held meanwhile. */
gltap_status gltap_pins_add(struct pins *pins, const struct transport *transport, void *memory,
                            size_t size) {
    struct pin *pin = malloc(sizeof *pin);
    if (!pin)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    *pin = (struct pin){.range = {(uintptr_t)memory, size}, .pinning = NOT_PINNED};
    gltap_lock(&pins->mutex);
    gltap_status status = insert(pins, pin);
    gltap_unlock(&pins->mutex);
    if (status == GLTAP_OK)
        pin->pinning = gltap_transport_pin(transport, memory, size);
    else
        free(pin);
    return status;
}

size_t gltap_pins_find(struct pins *pins, const void *memory) {
    size_t size = 0;
    gltap_lock(&pins->mutex);
    for (const struct pin *pin = pins->first; pin && !size; pin = pin->next)
        size = pin->range.start == (uintptr_t)memory ? pin->range.size : 0;
    gltap_unlock(&pins->mutex);
    return size;
}

void gltap_pins_remove(struct pins *pins, const struct transport *transport, const void *memory) {
    gltap_lock(&pins->mutex);
    for (struct pin **link = &pins->first; *link;) {
        struct pin *pin = *link;
        if (memory && pin->range.start != (uintptr_t)memory) {
            link = &pin->next;
            continue;
        }
        if (pin->pinning == PINNED_BY_US)
            gltap_transport_unpin(transport, (void *)pin->range.start);
        *link = pin->next;
        free(pin);
    }
    gltap_unlock(&pins->mutex);
}

bool gltap_pins_cover(struct pins *pins, const void *memory, size_t size) {
    bool covered = false;
    gltap_lock(&pins->mutex);
    for (const struct pin *pin = pins->first; pin && !covered; pin = pin->next) {
        const size_t offset = (uintptr_t)memory - pin->range.start;
        covered = pin->pinning != NOT_PINNED && offset < pin->range.size &&
                  size <= pin->range.size - offset;
    }
    gltap_unlock(&pins->mutex);
    return covered;
}
