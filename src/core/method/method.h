/* What one way across the bus has to provide. A new method is a file that fills in this table, and
 * a row in list.c. */
#ifndef GLTAP_METHOD_METHOD_H
#define GLTAP_METHOD_METHOD_H

#include "core/gl/buffer.h"
#include "core/gl/target.h"

/* A method, opened for one tap. */
struct transport {
    /* Set before it is opened. */
    struct driver *driver;
    gltap_memory memory;
    size_t alignment; /* of a frame's data */
    bool sizes_vary;  /* the GPU decides how many bytes a frame has */

    /* Set by opening it. */
    const struct method *method;
    bool can_delta;               /* it can send only the bytes that changed */
    const char *why_cpu;          /* why frames must be converted on the CPU, or NULL */
    bool frames_die_with_display; /* they lie in GL's memory */
    int cuda_device;
    struct cuda *cuda;

    /* Settled before the first slot gets its buffers. */
    bool converts_on_cpu; /* as a rule; a single frame may have to even when this is false */
    bool delta;
    bool second_context;
};

/* One slot's memory. */
struct slot_buffers {
    size_t capacity; /* with the trailer; 0 while it has none */
    struct target target;
    bool may_be_unreachable; /* true of the target for some frames, or for all */
    GLuint mirror;           /* for a delta transfer */
    uint8_t *editable;       /* where the bytes arrive, if the CPU may change them there */
    bool transient;          /* the bytes that arrive are gone after gltap_transfer_end */

    size_t payload; /* the bytes of the frame that is on its way, without the trailer */
    GLsync fence;   /* after its snapshot, and then after any GL commands of its transfer */

    /* For frames whose size varies: a trailer apart from the bytes, which gives their number. */
    struct {
        GLuint buffer;
        const void *mapping; /* NULL where buffers cannot stay mapped */
        bool in_use;
        struct trailer copy;
    } detached;

    /* Set by the time that gltap_transfer_poll gives GLTAP_OK. The trailer is in host memory. */
    const uint8_t *arrived;
    const struct trailer *trailer;

    /* The method's own. */
    GLuint names[2];
    struct target host;
    struct host_buffer allocation;
    struct cuda_buffers *cuda;
};

/* All functions are optional but `allocate`. Those that take a guard run with a context of the
 * share group current. */
struct method {
    bool serves_cuda_memory;
    /* `start` runs inside submit, and waits for the bytes. No GL work is left for later. */
    bool blocks;

    /* Says why not, if the method cannot run here. After a failure `close` is still due. */
    gltap_status (*open)(struct guard *guard, struct transport *transport);
    void (*close)(struct transport *transport);

    /* After a failure the two below are still due. */
    gltap_status (*allocate)(struct guard *guard, const struct transport *transport,
                             struct slot_buffers *buffers, size_t size);
    /* Comes before the GL buffers are deleted, and never if there is no context left. */
    void (*detach)(const struct guard *guard, const struct transport *transport,
                   struct slot_buffers *buffers);
    void (*free)(const struct transport *transport, struct slot_buffers *buffers);

    /* Before each snapshot: may change buffers->target, to suit about this many bytes. */
    void (*choose_target)(const struct transport *transport, struct slot_buffers *buffers,
                          size_t expected);
    /* As gltap_transfer_start, gltap_transfer_poll and gltap_transfer_end. */
    gltap_status (*start)(struct guard *guard, const struct transport *transport,
                          struct slot_buffers *buffers);
    gltap_status (*poll)(struct guard *guard, const struct transport *transport,
                         struct slot_buffers *buffers);
    gltap_status (*end)(struct guard *guard, const struct transport *transport,
                        struct slot_buffers *buffers);
};

extern const struct method gltap_readpixels, gltap_pbo_copy, gltap_persistent, gltap_cuda_map,
    gltap_cuda_shared;

#endif
