/* Where a frame's bytes go: its size, its picture and its planes. */
#ifndef GLTAP_RING_LAYOUT_H
#define GLTAP_RING_LAYOUT_H

#include "recipe.h"

enum { MAX_SIDE = 32768, MAX_LAYERS = 2048 };

/* The samples of a GLTAP_FORMAT_RAW frame. */
struct raw_samples {
    int channels, sample_bytes;
    gltap_sample sample;
};

static inline size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Completes a recipe whose `source` has everything but its stride. Refuses sizes past the limits.
 */
gltap_status gltap_layout(struct recipe *recipe, const gltap_config *config, int layers,
                          const struct raw_samples *raw);

#endif
