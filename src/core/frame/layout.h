/* Where a frame's bytes go: its size, its picture and its planes. */
#ifndef GLTAP_FRAME_LAYOUT_H
#define GLTAP_FRAME_LAYOUT_H

#include "core/frame/recipe.h"

enum { MAX_SIDE = 32768, MAX_LAYERS = 2048 };

/* Refuses what the config's format cannot hold. */
gltap_status gltap_check_format(const gltap_config *config, int layers);

/* Completes a recipe whose `source` has everything but its stride. `raw` is what the source
 * stores, which a RAW frame keeps. Refuses sizes past the limits. */
gltap_status gltap_layout(struct recipe *recipe, const gltap_config *config, int layers,
                          struct samples raw);
/* The recipe for a source of RGBA bytes with one layer. */
gltap_status gltap_layout_plain(struct recipe *recipe, const gltap_config *config, int width,
                                int height);

/* Lays a frame's pointers over its bytes. */
static inline void frame_point_at(gltap_frame *frame, const uint8_t *data) {
    frame->data = data;
    for (int index = 0; index < frame->plane_count; index++) {
        frame->planes[index].data = data;
        data += frame->planes[index].stride * (size_t)frame->planes[index].rows;
    }
}

#endif
