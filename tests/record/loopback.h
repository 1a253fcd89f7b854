/* Sockets of the test's own, on 127.0.0.1. */
#ifndef TEST_RECORD_LOOPBACK_H
#define TEST_RECORD_LOOPBACK_H

/* Binds a SOCK_STREAM or SOCK_DGRAM socket to a free port. Until it listens, a SOCK_STREAM one
 * refuses every connection. */
int loopback_bind(int type, int *port);

/* The result lasts until the next call. `format` has one %d, for the port. */
__attribute__((format(printf, 1, 2))) const char *loopback_url(const char *format, ...);

#endif
