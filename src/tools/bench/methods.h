/* The methods that the bench compares: gltap's own, and references that do without it. */
#ifndef GLTAP_BENCH_METHODS_H
#define GLTAP_BENCH_METHODS_H

#include <gltap/gltap.h>

enum { MAX_METHODS = 24 };

typedef enum contender_kind {
    CONTENDER_GLTAP,
    CONTENDER_READPIXELS,
    CONTENDER_PLACEBO,
    CONTENDER_BLIT,
    CONTENDER_MEMCPY,
    CONTENDER_NVJPEG,
    CONTENDER_LIBJPEG,
} contender_kind;

struct method {
    const char *name;
    contender_kind contender; /* the code that runs it */
    gltap_method value;       /* for gltap_config, if it is gltap's */
    bool reference;           /* it is not gltap's */
    bool automatic;           /* gltap picks another method in its place */
    bool alternative;         /* an application could use this reference instead of gltap */
    bool link_limit;          /* its rate counts as the most that the link can carry */
    bool compresses;          /* a reference for JPEG, which has the pixels already */
    bool uses_cuda, reads_into_pbo, needs_window;
};

/* gltap's come first, best first, and then the references. NULL past the last. */
const struct method *method_at(int index);

/* NULL if no method has this name. */
const struct method *method_named(const char *name);

#endif
