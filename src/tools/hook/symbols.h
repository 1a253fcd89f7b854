/* How the hook gets between a program and the functions that it watches.
 *
 * A linked call reaches our exported function, which calls the next definition. A look-up gets a
 * stand-in that is bound to the very function that it would have got. So the chain of calls is the
 * one that there would be without us, whatever other hooks do, and cannot loop. */
#ifndef GLTAP_HOOK_SYMBOLS_H
#define GLTAP_HOOK_SYMBOLS_H

#include <stdatomic.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void (*procedure)(void);
typedef void *(*finder)(void *library, const char *name);

/* POSIX makes these pointers alike; ISO C has no cast between them. */
union address {
    void *data;
    procedure function;
    finder find;
};

/* One name has few definitions: libGL's, libGLX's, GetProcAddress's and those of other hooks. */
enum { STAND_INS = 6 };

struct hooked {
    const char *name;
    procedure stand_ins[STAND_INS];
    _Atomic(procedure) bound[STAND_INS];
    _Atomic(procedure) next;
};

/* Whether the hook itself defines it. */
bool symbols_is_ours(procedure function);

/* The C library's dlsym, with no hook in between. */
procedure symbols_find(void *library, const char *name);

/* What our exported function must call, or NULL. `caller` is its return address, or NULL. */
procedure symbols_next(struct hooked *function, const void *caller);

/* What to give a program that looked up `function` and would get `found`. Each may be NULL. */
procedure symbols_stand_in(struct hooked *function, procedure found);

#endif
