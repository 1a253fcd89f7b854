/* What one way across the bus has to provide. A new method is a file that fills in this table, and
 * a row in list.c. */
#ifndef GLTAP_METHOD_METHOD_H
#define GLTAP_METHOD_METHOD_H

#include "core/gl/buffer.h"
#include "core/gl/target.h"

enum pinning { NOT_PINNED, PINNED_BY_US, PINNED_BY_OTHERS };

/* A method, opened for one tap. */
struct transport {
    /* Set before it is opened. */
    struct driver *driver;
    gltap_memory memory;
    size_t alignment; /* of a frame's data */
    bool sizes_vary;  /* as a rule, the GPU decides how many bytes a frame has */

    /* Set by opening it. */
    const struct method *method;
    bool can_delta;               /* it can send only the bytes that changed */
    const char *why_cpu;          /* why frames must be converted on the CPU, or NULL */
    bool frames_die_with_display; /* they lie in GL's memory */
    bool transient;               /* the bytes that arrive are gone after gltap_transfer_end */
    bool read_only;               /* the CPU may change them only if it converts as a rule */
    int cuda_device;              /* -1 for a method without CUDA */
    struct cuda *cuda;

    /* Settled before the first slot gets its buffers. */
    bool converts_on_cpu; /* as a rule; a single frame may have to even when this is false */
    bool delta;
    bool second_context;
};

/* The bytes of one part of a capture. A trailer follows them. */
struct span {
    size_t offset; /* in the slot's buffers: a multiple of STORAGE_ALIGNMENT */
    size_t size;
    bool varies; /* `size` is the most that it may be, until the transfer starts */
    /* Where the method itself puts the bytes: CUDA memory, or memory that it has pinned. If this is
     * NULL, they arrive in the slot. */
    void *destination;

    /* Set by the time that gltap_transfer_poll gives GLTAP_OK. It is in host memory. */
    const struct trailer *trailer;
    struct trailer copy; /* of a trailer that came apart from the bytes */
};

/* One slot's memory. */
struct slot_buffers {
    size_t capacity; /* with the trailers; 0 while it has none */
    struct target target;
    bool may_be_unreachable; /* true of the target for some frames, or for all */
    GLuint mirror;           /* for a delta transfer */
    uint8_t *editable;       /* where the bytes arrive, if the CPU may change them there */

    /* The capture that is on its way. */
    struct span *spans;
    int span_count;
    GLsync fence; /* after its snapshot, and then after any GL commands of its transfer */
    /* Set by the time that gltap_transfer_poll gives GLTAP_OK. */
    const uint8_t *arrived;

    /* For spans whose size varies: trailers apart from the bytes, which give their number. */
    struct {
        GLuint buffer;
        int count;
        const uint8_t *mapping; /* NULL where buffers cannot stay mapped */
        size_t last_total;      /* the bytes of the slot's last capture that had such a span */
    } detached;

    /* The method's own. */
    GLuint names[2];
    struct target host;
    struct host_buffer allocation;
    struct cuda_buffers *cuda;
};

static inline size_t span_end(const struct span *span) {
    return span->offset + with_trailer(span->size);
}

static inline size_t spans_end(const struct slot_buffers *buffers) {
    return span_end(&buffers->spans[buffers->span_count - 1]);
}

/* The last of the spans from `first` on that one copy can bring into the slot with no waste. */
static inline const struct span *end_of_run(const struct slot_buffers *buffers,
                                            const struct span *first) {
    const struct span *last = &buffers->spans[buffers->span_count - 1];
    while (first < last && !first->varies && !first[1].destination)
        first++;
    return first;
}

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

    /* As gltap_transport_pin, gltap_transport_unpin and gltap_transport_drain. */
    enum pinning (*pin)(const struct transport *transport, void *memory, size_t size);
    void (*unpin)(const struct transport *transport, void *memory);
    void (*drain)(const struct transport *transport);
};

extern const struct method gltap_readpixels, gltap_pbo_copy, gltap_persistent, gltap_cuda_map,
    gltap_cuda_shared;

#endif
