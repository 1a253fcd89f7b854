/* A method, opened for one tap. It gives each slot a place for the GPU to write to, and brings what
 * was written there to the consumer's side. It knows nothing of pixels. The rest of gltap uses a
 * method through these calls alone. */
#ifndef GLTAP_METHOD_TRANSPORT_H
#define GLTAP_METHOD_TRANSPORT_H

#include "core/gl/buffer.h"
#include "core/gl/target.h"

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
    GLuint mirror;     /* for a delta transfer */
    uint8_t *editable; /* where the bytes arrive, if the CPU may change them there */
    bool transient;    /* the bytes that arrive are gone after gltap_transfer_end */

    size_t payload; /* the bytes of the frame that is on its way, without the trailer */
    GLsync fence;   /* after its snapshot, and then after any GL commands of its transfer */

    /* For frames whose size varies: a trailer apart from the bytes, which says how many they are.
     */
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

/* Says why not, if the method cannot run here. Nothing is then left to close. */
gltap_status gltap_transport_open(struct guard *guard, struct transport *transport,
                                  const struct method *method);
/* Makes no GL call. A transport that is not open is fine. */
void gltap_transport_close(struct transport *transport);
/* On the thread that will move the frames: makes a second context current, if the method needs one.
 */
gltap_status gltap_transport_enter_thread(struct transport *transport);
/* GLTAP_ERR_CONTEXT if a GPU reset may have spoilt the frames that are on their way. */
gltap_status gltap_transport_check_reset(const struct transport *transport);

/* Frees what the slot has, and gives it `size` bytes. After a failure it has nothing. */
gltap_status gltap_buffers_allocate(struct guard *guard, const struct transport *transport,
                                    struct slot_buffers *buffers, size_t size);
/* The first needs a context, and comes before the second, which needs none. */
void gltap_buffers_free_gl(const struct guard *guard, const struct transport *transport,
                           struct slot_buffers *buffers);
void gltap_buffers_free_memory(const struct transport *transport, struct slot_buffers *buffers);

/* ---- One frame's transfer, step by step ---- */

/* Begins a frame of `size` bytes, or of at most that many if its size `varies`. Returns where the
 * GPU must write the trailer. */
struct target gltap_transfer_begin(struct slot_buffers *buffers, size_t size, bool varies);
/* On the application's context, after the commands that write the bytes and the trailer.
 * `*arrived` says whether they are in host memory already. */
gltap_status gltap_transfer_queue(struct guard *guard, const struct transport *transport,
                                  struct slot_buffers *buffers, bool *arrived);
/* GLTAP_AGAIN until the GPU has run those commands. */
gltap_status gltap_transfer_poll_snapshot(const struct transport *transport,
                                          struct slot_buffers *buffers);
gltap_status gltap_transfer_start(const struct transport *transport, struct slot_buffers *buffers);
/* GLTAP_AGAIN until the bytes have arrived. */
gltap_status gltap_transfer_poll(const struct transport *transport, struct slot_buffers *buffers);
/* Fails if the bytes that arrived turn out to have been corrupt. */
gltap_status gltap_transfer_end(const struct transport *transport, struct slot_buffers *buffers);

#endif
