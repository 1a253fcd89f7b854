/* How the hook gets between a program and the functions that it watches.
 *
 * A linked call reaches our exported function, which calls the next definition. A look-up gets a
 * stand-in that is bound to the very function that it would have got. So the chain of calls is the
 * one that there would be without us, whatever other hooks do, and cannot loop. */
#ifndef GLTAP_HOOK_SYMBOLS_H
#define GLTAP_HOOK_SYMBOLS_H

#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void (*procedure)(void);

/* One name has few definitions: libGL's, libGLX's, GetProcAddress's and those of other hooks. */
enum { STAND_INS = 6 };

struct hooked {
    const char *name;
    procedure stand_ins[STAND_INS];
    _Atomic(procedure) bound[STAND_INS];
    _Atomic(procedure) next;
};

/* Ends with NULL. */
extern struct hooked *const hooked_functions[];

/* The C library's dlsym, with no hook in between. */
procedure symbols_find(void *library, const char *name);

/* What our exported function must call, or NULL. `caller` is its return address, or NULL. */
procedure symbols_next(struct hooked *function, const void *caller);

/* What to give a program that looked `name` up and would have got `found`. */
procedure symbols_stand_in(const char *name, procedure found);

#endif
