/* From a described source to bytes in a slot's buffer, on the application's context. Either the GPU
 * makes the whole frame, or the stored pixels are read as they are, for the CPU to convert. */
#ifndef GLTAP_SNAPSHOT_SNAPSHOT_H
#define GLTAP_SNAPSHOT_SNAPSHOT_H

#include "core/snapshot/pack.h"
#include "core/snapshot/read.h"

/* What a tap keeps from one snapshot to the next. */
struct snapshot_cache {
    struct reader reader;
    struct packer packer; /* open unless every frame is converted on the CPU */
};

struct snapshot_plan {
    struct image image;
    struct recipe recipe;
    bool on_cpu;
    struct pack_plan pack;
    /* Why the CPU converts this frame, in a tap that converts on the GPU. Otherwise empty. */
    char why_cpu[256];
};

/* Whether the GPU makes a file, whose length the trailer then gives. */
static inline bool snapshot_size_varies(const struct snapshot_plan *plan) {
    return !plan->on_cpu && recipe_compresses(&plan->recipe);
}

/* The bytes that the GPU writes, or the most that it may. */
static inline size_t snapshot_size(const struct snapshot_plan *plan) {
    return plan->on_cpu ? recipe_read_size(&plan->recipe) : plan->recipe.frame.size;
}

/* Completes a plan that has its `image`, and takes every step that can refuse the source. */
gltap_status gltap_snapshot_plan(struct guard *guard, struct snapshot_cache *cache,
                                 const gltap_config *config, bool on_cpu,
                                 struct snapshot_plan *plan);

/* Allocates now what gltap_snapshot_take would, for a target that is or is not unreachable. */
gltap_status gltap_snapshot_fit(struct guard *guard, struct snapshot_cache *cache,
                                const struct snapshot_plan *plan, bool unreachable);
/* Frees what follows the size of frames. The next snapshot allocates it again. */
void gltap_snapshot_free_memory(struct guard *guard, struct snapshot_cache *cache);

/* Queues the GL commands. It fails only for want of memory, and has then written nothing. */
gltap_status gltap_snapshot_take(struct guard *guard, struct snapshot_cache *cache,
                                 const struct snapshot_plan *plan,
                                 const struct pack_output *output);

#endif
