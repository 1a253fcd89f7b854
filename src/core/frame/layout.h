/* Where a frame's bytes go: its size, its picture and its planes. */
#ifndef GLTAP_FRAME_LAYOUT_H
#define GLTAP_FRAME_LAYOUT_H

#include "core/frame/recipe.h"

enum { MAX_SIDE = 32768, MAX_LAYERS = 2048 };

static inline size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Completes a recipe whose `source` has everything but its stride. `raw` is what the source
 * stores, which a RAW frame keeps. Refuses sizes past the limits. */
gltap_status gltap_layout(struct recipe *recipe, const gltap_config *config, int layers,
                          struct samples raw);
/* The recipe for a source of RGBA bytes with one layer. */
gltap_status gltap_layout_plain(struct recipe *recipe, const gltap_config *config, int width,
                                int height);

/* Lays a frame's pointers over its bytes. */
void gltap_point_planes(gltap_frame *frame, const uint8_t *data);

#endif
