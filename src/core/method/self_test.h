/* Sends known bytes through a transport, to see that they are there when it says so. */
#ifndef GLTAP_METHOD_SELF_TEST_H
#define GLTAP_METHOD_SELF_TEST_H

#include "core/method/transport.h"

struct self_test {
    const struct transport *transport;
    struct slot_buffers buffers;
    GLuint source;
    struct span span;
    uint32_t round;
};

/* Waits for one round's bytes. GLTAP_ERR_UNSUPPORTED if they are wrong. */
gltap_status gltap_self_test_receive(struct self_test *test);

/* Runs a few rounds on a transport to host memory. After sending each, it calls `receive`, which
 * calls the function above on whichever thread is to be tried. */
gltap_status gltap_self_test(struct guard *guard, const struct transport *transport,
                             gltap_status (*receive)(struct self_test *test, void *user),
                             void *user);

#endif
