/* The calls through which the rest of gltap uses a method. A transport gives each slot a place for
 * the GPU to write to, and brings what was written there to the consumer's side. It knows nothing
 * of pixels. */
#ifndef GLTAP_METHOD_TRANSPORT_H
#define GLTAP_METHOD_TRANSPORT_H

#include "core/method/method.h"

/* Says why not, if the method cannot run here. Nothing is then left to close. */
gltap_status gltap_transport_open(struct guard *guard, struct transport *transport,
                                  const struct method *method);
/* Makes no GL call. A transport that is not open is fine. */
void gltap_transport_close(struct transport *transport);
/* On the thread that will move the frames: makes a second context current, if one is needed. */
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

/* Begins a frame of `size` bytes, or of at most that many if its size `varies`. The GPU must
 * write them to buffers->target, and the trailer to the place that this returns. */
struct target gltap_transfer_begin(const struct transport *transport, struct slot_buffers *buffers,
                                   size_t size, bool varies);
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
