/* Finds out whether the window's buffers have a certain size, without waiting for anyone.
 *
 * It queues a read of 2x2 pixels, of which only the first should lie inside the window. Drivers
 * leave the memory of pixels outside alone, as probe.h also relies on. So the size was right if
 * that pixel is written and the others are not. */
#ifndef GLTAP_SOURCE_CORNER_H
#define GLTAP_SOURCE_CORNER_H

#include "core/gl/guard.h"
#include "core/source/image.h"

/* Memory for several reads, a cell for each. */
struct corners {
    struct corner_cell *cells; /* NULL until opened */
    GLuint buffer;             /* that is mapped there; 0 if the cells are ordinary memory */
    GLuint texture;            /* that a multisampled corner passes through */
};

/* With `may_wait`, each read waits for the GPU. Otherwise this needs buffer storage. False if there
 * is no memory. */
bool gltap_corners_open(struct guard *guard, struct corners *corners, int count, bool may_wait);
/* The first needs a context, and comes before the second, which needs none. */
void gltap_corners_free_gl(const struct guard *guard, struct corners *corners);
void gltap_corners_free_memory(struct corners *corners);

/* Queues the read. `window` describes a colour buffer, with the size that is to be checked. False
 * if this context cannot do that. */
bool gltap_corner_read(struct guard *guard, struct corners *corners, int cell,
                       const struct image *window);
/* Once the GPU has run that read: whether the size was right. It makes no GL call. */
bool gltap_corner_was_there(const struct corners *corners, int cell);

#endif
