/* A gltap_config.get_proc that counts what the library asks of GL, and makes GL misbehave. */
#ifndef TEST_SHIM_H
#define TEST_SHIM_H

#include <stdatomic.h>
#include <stdbool.h>

struct shim {
    /* What the test sets. Zero is the truth. */
    atomic_uint fences;      /* glClientWaitSync's answer, such as GL_TIMEOUT_EXPIRED */
    atomic_bool lost;        /* glGetGraphicsResetStatus reports a reset */
    atomic_bool discard;     /* dispatches vanish, as under conditional rendering */
    atomic_bool late_copies; /* copies between buffers have not landed when their fence signals */
    atomic_bool refuse_imports; /* glImportMemoryFdEXT does nothing */
    atomic_int fail_allocation; /* this many allocations from now, one does nothing */
    _Atomic(const char *) vendor, renderer, version;

    /* What the library did. */
    atomic_int made, deleted; /* objects of every kind but fences */
    atomic_int live_fences;
    atomic_int allocations; /* of buffer, texture and renderbuffer storage */
    atomic_int polls;       /* of fences */
    atomic_int stalls;      /* glFinish and fence waits with a timeout, on the test's thread */
    atomic_int copies;      /* between buffers, on the tap's thread */
    atomic_int error_queries;
    _Atomic(const char *) failed; /* the call that fail_allocation struck */
};

extern struct shim shim;

/* Zeroes everything, and takes the caller's thread for the test's. */
void shim_reset(void);
/* Counts shim.fail_allocation down. True if the caller is the one to fail. */
bool shim_strikes(const char *name);
void (*shim_get_proc(const char *name))(void);

#endif
