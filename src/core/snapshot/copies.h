/* Images of our own, which sources are blitted into. The parts of a capture take turns with them,
 * so several are kept, and each goes once nothing has needed it for a while. */
#ifndef GLTAP_SNAPSHOT_COPIES_H
#define GLTAP_SNAPSHOT_COPIES_H

#include "core/gl/guard.h"

enum { MAX_COPIES = 8 };

struct copy {
    GLuint name; /* of a renderbuffer; 0 if this entry is free */
    GLenum format;
    int width, height;
    uint64_t needed; /* when a source last filled a fair part of it */
};

struct copies {
    struct copy all[MAX_COPIES];
    uint64_t clock;
};

/* Finds or makes a copy of the wanted format, and at least the wanted size. It lasts until the next
 * call. */
gltap_status gltap_copies_fit(struct guard *guard, struct copies *copies, struct copy wanted,
                              const struct copy **copy);
/* Counts a source that needs no copy, so that old ones go. */
void gltap_copies_age(struct guard *guard, struct copies *copies);
void gltap_copies_delete(struct guard *guard, struct copies *copies);

#endif
