/* The library's own calls to the C library and CUDA, in a copy of it that is linked with --wrap.
 * Allocations and new threads take their turn in shim.fail_allocation. */
#ifndef TEST_WRAPPED_H
#define TEST_WRAPPED_H

#include <stdatomic.h>
#include <stdbool.h>

struct wrapped {
    atomic_bool refuse_contexts;                  /* EGL and GLX make none for the library */
    atomic_bool hide_libjpeg;                     /* its functions are not found */
    atomic_long allocations;                      /* so far */
    atomic_long heap_bytes, cuda_blocks, threads; /* now */
};

extern struct wrapped wrapped;

#endif
