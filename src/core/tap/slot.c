/* A slot's memory, and the CPU's part in making a frame. */
#include "core/cpu/cpu.h"
#include "core/tap/tap.h"

static bool needs_host_copy(const struct slot *slot, const struct recipe *recipe, bool on_cpu) {
    return slot->buffers.transient ||
           (on_cpu && !(slot->buffers.editable && gltap_cpu_converts_in_place(recipe)));
}

static size_t scratch_size(const struct snapshot_plan *plan) {
    const struct recipe *recipe = &plan->recipe;
    if (!plan->on_cpu)
        return 0;
    return recipe_compresses(recipe) ? gltap_compressor_scratch_size(recipe)
                                     : gltap_cpu_scratch_size(recipe);
}

static size_t host_copy_size(const struct slot *slot, const struct snapshot_plan *plan) {
    return needs_host_copy(slot, &plan->recipe, plan->on_cpu) ? plan->recipe.frame.size : 0;
}

bool gltap_slot_suits(const struct slot *slot, const struct snapshot_plan *plan) {
    return capacity_suits(slot->buffers.capacity, with_trailer(snapshot_size(plan))) &&
           capacity_suits(slot->host_copy.capacity, host_copy_size(slot, plan)) &&
           capacity_suits(slot->scratch.capacity, scratch_size(plan));
}

gltap_status gltap_slot_fit(struct guard *guard, const struct transport *transport,
                            struct slot *slot, const struct snapshot_plan *plan) {
    size_t size = with_trailer(snapshot_size(plan));
    if (!capacity_suits(slot->buffers.capacity, size)) {
        slot->mirrored = 0;
        TRY(gltap_buffers_allocate(guard, transport, &slot->buffers, size));
    }
    TRY(gltap_host_fit(&slot->host_copy, host_copy_size(slot, plan), transport->alignment));
    return gltap_host_fit(&slot->scratch, scratch_size(plan), 64);
}

gltap_status gltap_slot_convert(struct slot *slot, struct compressor *compressor,
                                const uint8_t **data, size_t *size) {
    const struct slot_buffers *buffers = &slot->buffers;
    const struct recipe *recipe = &slot->recipe;
    uint8_t *copy = needs_host_copy(slot, recipe, slot->on_cpu) ? slot->host_copy.data : NULL;
    *size = slot->on_cpu ? recipe->frame.size : buffers->payload;
    if (slot->on_cpu && recipe_compresses(recipe))
        TRY(gltap_compress(compressor, recipe, buffers->arrived, copy, slot->scratch.data, size));
    else if (slot->on_cpu)
        gltap_cpu_convert(gltap_cpu_level(), recipe, buffers->arrived,
                          copy ? copy : buffers->editable, slot->scratch.data);
    else if (copy)
        gltap_cpu_copy(gltap_cpu_level(), copy, buffers->arrived, *size);
    *data = copy ? copy : buffers->arrived;
    return GLTAP_OK;
}

void gltap_slot_free_memory(const struct transport *transport, struct slot *slot) {
    gltap_buffers_free_memory(transport, &slot->buffers);
    gltap_host_free(&slot->host_copy);
    gltap_host_free(&slot->scratch);
}

void gltap_slot_empty(const struct guard *guard, const struct transport *transport,
                      struct slot *slot) {
    gltap_buffers_free_gl(guard, transport, &slot->buffers);
    gltap_slot_free_memory(transport, slot);
    slot->mirrored = 0;
}

void gltap_free_shared(gltap *tap) {
    if (tap->gl_freed)
        return;
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    for (int index = 0; tap->transport.method && index <= tap->config.slot_count; index++)
        gltap_buffers_free_gl(&guard, &tap->transport, &tap->slots[index].buffers);
    gltap_packer_close(&guard, &tap->snapshot.packer);
    gltap_reader_delete_shared(&guard, &tap->snapshot.reader);
    gltap_objects_delete_shared(&tap->driver);
    gltap_guard_end(&guard);
    tap->gl_freed = true;
}
