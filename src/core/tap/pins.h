/* The caller's memory that a tap has been asked to pin. Any thread may use these. */
#ifndef GLTAP_TAP_PINS_H
#define GLTAP_TAP_PINS_H

#include "core/method/transport.h"

struct range {
    uintptr_t start;
    size_t size;
};

static inline bool ranges_overlap(struct range one, struct range other) {
    return one.start < other.start + other.size && other.start < one.start + one.size;
}

struct pins {
    struct mutex mutex;
    struct pin *first;
};

gltap_status gltap_pins_add(struct pins *pins, const struct transport *transport, void *memory,
                            size_t size);
/* The size of the pin that begins at `memory`; 0 if there is none. */
size_t gltap_pins_find(struct pins *pins, const void *memory);
/* Ends the pin that begins at `memory`, or every pin if that is NULL. */
void gltap_pins_remove(struct pins *pins, const struct transport *transport, const void *memory);
/* Whether the method can write to all of this memory itself. */
bool gltap_pins_cover(struct pins *pins, const void *memory, size_t size);

#endif
