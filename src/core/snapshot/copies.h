/* Images of our own, which sources are copied into. The parts of a capture take turns with them,
 * so several are kept, and each goes once nothing has needed it for a while. */
#ifndef GLTAP_SNAPSHOT_COPIES_H
#define GLTAP_SNAPSHOT_COPIES_H

#include "core/gl/guard.h"

enum { MAX_COPIES = 8 };

struct copy {
    GLuint name;     /* 0 if this entry is free */
    bool is_texture; /* 2D; otherwise a renderbuffer */
    GLenum format;
    int width, height;
    bool in_use; /* by this capture */
    int idle;    /* captures since a source last filled a fair part of it */
};

struct copies {
    struct copy all[MAX_COPIES];
};

/* Finds or makes a copy of the wanted kind and format, and at least the wanted size. It lasts until
 * the next call. */
gltap_status gltap_copies_fit(struct guard *guard, struct copies *copies, struct copy wanted,
                              const struct copy **copy);
/* Once for each capture, after its plans have been made. Spares the copies that those use. */
void gltap_copies_settle(struct guard *guard, struct copies *copies);
void gltap_copies_delete(struct guard *guard, struct copies *copies);

/* Binds a texture on our unit, with no sampler. The caller must bind the result there again: it may
 * be the source. */
GLuint gltap_copy_bind(struct guard *guard, const struct copy *copy);

#endif
