/* The methods that there are, and the order in which GLTAP_METHOD_AUTO tries them. */
#ifndef GLTAP_METHOD_LIST_H
#define GLTAP_METHOD_LIST_H

#include "core/method/method.h"

/* What a tap is for. */
enum purpose {
    FOR_HOST,
    /* The process has paid for starting CUDA, and the frames are large enough to gain by it. */
    FOR_HOST_BESIDE_CUDA,
    FOR_CUDA,
    PURPOSE_COUNT,
};

struct method_row {
    const char *name;
    const struct method *method; /* NULL for GLTAP_METHOD_AUTO */
    const char *merit;           /* why to choose it */
    int rank[PURPOSE_COUNT];     /* AUTO tries 1, 2, 3 and so on, with no gap; 0 never */
};

/* NULL for a value that the enum lacks. */
const struct method_row *gltap_method_find(gltap_method method);
int gltap_method_count(void);
/* The method of this rank, or GLTAP_METHOD_AUTO if there is none. */
gltap_method gltap_method_ranked(enum purpose purpose, int rank);

#endif
