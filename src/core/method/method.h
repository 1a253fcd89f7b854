/* The ways across the bus. A method lends each slot a place for the GPU to write to, and brings
 * whatever was written there to the consumer's side. It knows nothing of pixels. */
#ifndef GLTAP_METHOD_METHOD_H
#define GLTAP_METHOD_METHOD_H

#include "core/gl/buffer.h"
#include "core/gl/target.h"

/* A method, opened for one tap. */
struct link {
    const struct method *method;
    gltap_memory memory;
    size_t alignment;     /* of a frame's data */
    bool converts_on_cpu; /* as a rule; a single frame may have to even when this is false */
    bool delta;
    bool second_context;
    int cuda_device;
    struct cuda *cuda;
};

/* One slot's memory. */
struct cargo {
    size_t capacity; /* with the trailer; 0 while it has none */
    struct target target;
    GLuint mirror;     /* for a delta transfer */
    uint8_t *editable; /* where the bytes arrive, if the CPU may change them there */

    /* Set by the time that `poll` gives GLTAP_OK. The trailer is always in host memory. */
    const uint8_t *arrived;
    const struct trailer *trailer;

    /* The method's own. */
    GLuint buffers[2];
    struct target host;
    GLsync fence;
    void *allocation;
    struct cuda_cargo *cuda;
};

/* Those that take a guard run with a context of the share group current. All are optional but
 * `allocate`. */
struct method {
    gltap_method id;
    const char *merit;    /* why to choose it */
    bool blocks;          /* the bytes are in host memory as soon as they have been read */
    bool lends;           /* the arrived bytes must be copied out before `end` */
    bool in_gl_memory;    /* a frame dies with the contexts */
    bool has_cuda_memory; /* serves GLTAP_MEMORY_CUDA */
    bool has_delta;

    /* Says why not, if the method cannot run here. After a failure `close` is still due. */
    gltap_status (*open)(struct guard *guard, struct link *link);
    void (*close)(struct link *link);

    /* After a failure the two below are still due. */
    gltap_status (*allocate)(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size);
    /* Comes before the buffers are deleted, and never if there is no context left. */
    void (*detach)(const struct guard *guard, const struct link *link, struct cargo *cargo);
    void (*free)(const struct link *link, struct cargo *cargo);

    /* GL has written `payload` bytes and the trailer: starts them on their way. */
    gltap_status (*start)(struct guard *guard, const struct link *link, struct cargo *cargo,
                          size_t payload);
    /* GLTAP_AGAIN until they have arrived. */
    gltap_status (*poll)(struct guard *guard, const struct link *link, struct cargo *cargo,
                         size_t payload);
    /* False if what was lent turned out to be corrupt. */
    bool (*end)(struct guard *guard, const struct link *link, struct cargo *cargo);
};

extern const struct method gltap_readpixels, gltap_pbo_copy, gltap_persistent, gltap_cuda_map,
    gltap_cuda_shared;

/* The calls through which the rest of gltap uses a method. */
gltap_status gltap_cargo_allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                                  size_t size);
/* The first needs a context, and comes before the second, which needs none. */
void gltap_cargo_free_gl(const struct guard *guard, const struct link *link, struct cargo *cargo);
void gltap_cargo_free_memory(const struct link *link, struct cargo *cargo);
gltap_status gltap_cargo_start(struct guard *guard, const struct link *link, struct cargo *cargo,
                               size_t payload);
gltap_status gltap_cargo_poll(struct guard *guard, const struct link *link, struct cargo *cargo,
                              size_t payload);

/* Aligned host memory, for free(). */
gltap_status gltap_host_allocate(size_t size, size_t alignment, void **memory);

static inline uint8_t *align_pointer(void *pointer, size_t alignment) {
    return (uint8_t *)pointer + (round_up((uintptr_t)pointer, alignment) - (uintptr_t)pointer);
}

#endif
