/* Stands in for glReadPixels where the driver would wait for the GPU and read on the CPU. The image
 * is copied to a texture of our own, and a shader lays that out in the buffer. */
#ifndef GLTAP_SNAPSHOT_FETCH_H
#define GLTAP_SNAPSHOT_FETCH_H

#include "core/gl/target.h"
#include "core/snapshot/copies.h"
#include "core/source/image.h"

enum { FETCH_LAYOUTS = 9 };

struct fetcher {
    GLuint programs[FETCH_LAYOUTS][2]; /* the second is for stencil */
    bool rejected;                     /* the driver does not compile them */
};

/* The format of the texture to copy the image to; 0 if the image need not or cannot be fetched. */
GLenum gltap_fetch_format(const struct guard *guard, const struct image *image);

/* Compiles what the image needs, unless that sets `rejected`. */
gltap_status gltap_fetcher_prepare(const struct guard *guard, struct fetcher *fetcher,
                                   const struct image *image);
void gltap_fetcher_delete(const struct guard *guard, struct fetcher *fetcher);

/* Writes one layer's crop, from a copy that has it in the same place. `flipped` says that the copy
 * has the crop's rows in the opposite order. */
void gltap_fetch(struct guard *guard, const struct fetcher *fetcher, const struct image *image,
                 const struct copy *copy, bool flipped, size_t stride, struct target target);

#endif
