/* Where a frame's bytes go: its size, its picture and its planes. */
#ifndef GLTAP_FRAME_LAYOUT_H
#define GLTAP_FRAME_LAYOUT_H

#include "core/frame/recipe.h"

enum { MAX_SIDE = 32768, MAX_LAYERS = 2048, MAX_ROW_ALIGN = 4096 };
/* With sides and layers inside their limits a product has at most 46 bits, so 64 cannot overflow.
 * A 32-bit process gets a lower limit, which leaves room for alignment in a size_t. */
#define MAX_BYTES (SIZE_MAX / 4 < (UINT64_C(8) << 30) ? SIZE_MAX / 4 : (UINT64_C(8) << 30))

/* Refuses what the config's format cannot hold. */
gltap_status gltap_check_format(const gltap_config *config, int layers);

/* Completes a recipe whose `source` has everything but its stride. `raw` is what the source
 * stores, which a RAW frame keeps. Refuses sizes past the limits. */
gltap_status gltap_layout(struct recipe *recipe, const gltap_config *config, int layers,
                          struct samples raw);
/* The recipe for a source of RGBA bytes with one layer. */
gltap_status gltap_layout_plain(struct recipe *recipe, const gltap_config *config, int width,
                                int height);

/* The frames of a capture are constant only to the consumer. */
static inline gltap_frame *next_part(const gltap_frame *frame) {
    return (gltap_frame *)(uintptr_t)frame->next;
}

/* Lays a frame's pointers over its bytes. */
static inline void frame_point_at(gltap_frame *frame, const uint8_t *data) {
    frame->data = data;
    for (int index = 0; index < frame->plane_count; index++) {
        frame->planes[index].data = data;
        data += frame->planes[index].stride * (size_t)frame->planes[index].rows;
    }
}

#endif
