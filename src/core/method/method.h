/* What one way across the bus has to provide. A new method is a file that fills in this table, and
 * a row in list.c. */
#ifndef GLTAP_METHOD_METHOD_H
#define GLTAP_METHOD_METHOD_H

#include "core/method/transport.h"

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
