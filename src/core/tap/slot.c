#include "core/tap/slot.h"
#include "core/frame/layout.h"

#include <stdlib.h>
#include <string.h>

/* ---- Memory ---- */

bool gltap_needs_host_copy(const struct transport *transport, const struct recipe *recipe,
                           bool on_cpu) {
    return transport->transient ||
           (on_cpu && !(transport_lets_cpu_edit(transport) && gltap_cpu_converts_in_place(recipe)));
}

static bool buffers_suit(const struct slot *slot, const struct needs *needs) {
    return capacity_suits(slot->buffers.capacity, needs->buffers) &&
           slot->buffers.detached.count >= needs->varying;
}

bool gltap_slot_suits(const struct slot *slot, const struct needs *needs) {
    return buffers_suit(slot, needs) && slot->part_capacity >= needs->parts &&
           capacity_suits(slot->host_copy.capacity, needs->host_copy) &&
           capacity_suits(slot->scratch.capacity, needs->scratch);
}

static void free_parts(struct slot *slot) {
    free(slot->parts);
    free(slot->spans);
    slot->parts = NULL;
    slot->spans = NULL;
    slot->part_capacity = slot->part_count = 0;
}

static gltap_status fit_parts(struct slot *slot, int count) {
    if (slot->part_capacity >= count)
        return GLTAP_OK;
    free_parts(slot);
    slot->parts = calloc((size_t)count, sizeof *slot->parts);
    slot->spans = calloc((size_t)count, sizeof *slot->spans);
    if (!slot->parts || !slot->spans)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    slot->part_capacity = count;
    return GLTAP_OK;
}

gltap_status gltap_slot_fit(struct guard *guard, const struct transport *transport,
                            struct slot *slot, const struct needs *needs) {
    if (!buffers_suit(slot, needs)) {
        slot->mirrored = false;
        TRY(gltap_buffers_allocate(guard, transport, &slot->buffers, needs->buffers,
                                   needs->varying));
    }
    TRY(fit_parts(slot, needs->parts));
    TRY(gltap_host_fit(&slot->host_copy, needs->host_copy, transport->alignment));
    return gltap_host_fit(&slot->scratch, needs->scratch, 64);
}

void gltap_slot_free_memory(const struct transport *transport, struct slot *slot) {
    gltap_buffers_free_memory(transport, &slot->buffers);
    gltap_host_free(&slot->host_copy);
    gltap_host_free(&slot->scratch);
    gltap_host_free(&slot->rescued);
    free_parts(slot);
}

void gltap_slot_empty(const struct guard *guard, const struct transport *transport,
                      struct slot *slot) {
    gltap_buffers_free_gl(guard, transport, &slot->buffers);
    gltap_slot_free_memory(transport, slot);
}

void gltap_slot_rescue(struct slot *slot, gltap_frame *first) {
    const uintptr_t arrived = (uintptr_t)slot->buffers.arrived;
    const size_t size = spans_end(&slot->buffers);
    if (slot->rescued.data || gltap_host_fit(&slot->rescued, size, MAX_ROW_ALIGN) != GLTAP_OK)
        return;
    for (gltap_frame *frame = first; frame; frame = next_part(frame)) {
        const size_t offset = (uintptr_t)frame->data - arrived;
        if (offset < size)
            frame_point_at(frame, memcpy(slot->rescued.data + offset, frame->data, frame->size));
    }
}

/* ---- Frames ---- */

uint64_t gltap_slot_bytes_sent(const struct transport *transport, const struct slot *slot) {
    uint64_t bytes = 0;
    for (int i = 0; transport->memory == GLTAP_MEMORY_HOST && i < slot->part_count; i++) {
        const struct span *span = &slot->spans[i];
        uint64_t changed = 16 * (uint64_t)span->trailer->changed_words;
        if (!transport->delta || slot->parts[i].on_cpu || span->varies)
            bytes += span->size;
        else if (span->trailer->packed == slot->serial)
            bytes += slot->parts[i].rewritten || changed > span->size ? span->size : changed;
    }
    return bytes;
}

static gltap_status check_stamps(const struct slot *slot, int index) {
    const struct trailer *trailer = slot->spans[index].trailer;
    const struct part *part = &slot->parts[index];
    if ((part->on_cpu || trailer->packed == slot->serial) &&
        (!part->resolved || trailer->resolved[0] == slot->serial))
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_DEVICE,
                "GL discarded its capture, as it does under conditional rendering; "
                "submit outside that");
}

static gltap_status finish_part(const struct transport *transport, struct slot *slot, int index,
                                const struct finisher *finisher) {
    struct part *part = &slot->parts[index];
    const struct span *span = &slot->spans[index];
    const struct recipe *recipe = &part->recipe;
    const uint8_t *arrived = slot->buffers.arrived + span->offset;
    uint8_t *to = part->memory;
    if (!to && gltap_needs_host_copy(transport, recipe, part->on_cpu))
        to = slot->host_copy.data + part->copy_offset;

    size_t size = part->on_cpu ? recipe->frame.size : span->size;
    if (part->on_cpu && recipe_compresses(recipe))
        TRY(gltap_compress(finisher->compressor, recipe, arrived, to, slot->scratch.data, &size));
    else if (part->on_cpu)
        gltap_cpu_convert(gltap_cpu_level(), recipe, arrived,
                          to ? to : slot->buffers.editable + span->offset, slot->scratch.data);
    else if (to && !span->destination)
        gltap_crew_copy(finisher->crew, to, arrived, size);
    frame_point_at(&part->frame, to ? to : arrived);
    part->frame.size = size;
    return GLTAP_OK;
}

static gltap_status finish_parts(const struct transport *transport, struct slot *slot,
                                 const struct finisher *finisher) {
    for (int i = 0; i < slot->part_count; i++)
        TRY(check_stamps(slot, i));
    for (int i = 0; i < slot->part_count; i++)
        TRY(finish_part(transport, slot, i, finisher));
    return GLTAP_OK;
}

gltap_status gltap_slot_finish(const struct transport *transport, struct slot *slot,
                               const struct finisher *finisher) {
    gltap_status status = finish_parts(transport, slot, finisher);
    TRY(gltap_transfer_end(transport, &slot->buffers));
    slot->mirrored = status == GLTAP_OK && transport->delta && !slot->trial;
    return status;
}
