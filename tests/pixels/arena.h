/* The caller's memory for one capture: one block, in which guard bytes surround the parts. */
#ifndef TEST_ARENA_H
#define TEST_ARENA_H

#include <gltap/gltap.h>

struct arena {
    uint8_t *memory; /* at a multiple of ARENA_ALIGNMENT */
    size_t size;
    bool on_device;
};

enum { ARENA_ALIGNMENT = 256 };

/* Full of guard bytes. It is CUDA memory if `cuda_device` is not negative. */
struct arena arena_create(size_t size, int cuda_device);
void arena_destroy(const struct arena *arena);

/* Puts guard bytes back over a frame that has been checked. */
void arena_wipe(const struct arena *arena, const void *start, size_t size);
/* The offset of the first byte that is not a guard byte, or -1. */
long arena_first_change(const struct arena *arena);

#endif
