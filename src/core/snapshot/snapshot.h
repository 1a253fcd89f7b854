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

/* The room that reads need on their way to an unreachable target. */
static inline size_t snapshot_relay_size(const struct snapshot_plan *plan) {
    if (plan->on_cpu)
        return snapshot_size(plan) + sizeof(struct trailer);
    return image_needs_stamp(&plan->image) ? sizeof(struct trailer) : 0;
}

/* Completes a plan that has its `image` and `recipe`, and takes every step that can still refuse
 * the source. The plan can be taken until the guard ends or another is made. */
gltap_status gltap_snapshot_plan(struct guard *guard, struct snapshot_cache *cache, bool on_cpu,
                                 bool delta, struct snapshot_plan *plan);
/* Once for each capture, after its plans have been made: see gltap_scratch_settle. */
gltap_status gltap_snapshot_settle(struct guard *guard, struct snapshot_cache *cache);
/* Allocates now what gltap_snapshot_take would for an unreachable target. */
gltap_status gltap_snapshot_fit_relay(struct guard *guard, struct snapshot_cache *cache,
                                      size_t size);
/* Frees what follows the size of frames. The next snapshot allocates it again. */
void gltap_snapshot_free_memory(struct guard *guard, struct snapshot_cache *cache);

/* Once for each capture, before its snapshots are taken. */
void gltap_snapshot_begin(struct guard *guard);
/* Queues the GL commands. It fails only for want of memory, and has then written nothing. */
gltap_status gltap_snapshot_take(struct guard *guard, struct snapshot_cache *cache,
                                 const struct snapshot_plan *plan,
                                 const struct pack_output *output);

#endif
