#include "tools/hook/slots.h"

#include "tools/hook/sender.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic uint32_t *taken;
static const struct channel_order *order;
static uint32_t process;

static uint8_t *memory;
static struct channel_slots layout;

void slots_begin(struct channel *channel, const struct channel_order *wanted) {
    taken = channel->slot_taken;
    order = wanted;
    process = (uint32_t)getpid();
    slots_reclaim(); /* from before an exec */
}

static bool map(struct channel_slots wanted) {
    if (!wanted.count) {
        sender_complain("the frames do not fit the shared memory, which is 4 GiB or `ulimit -f`; "
                        "give a smaller --size");
        return false;
    }
    if (memory && layout.stride != wanted.stride && !slots_are_filling())
        slots_close();
    if (!memory) {
        layout = wanted;
        memory = sender_map(CHANNEL_SLOTS_OFFSET, layout.stride * (size_t)layout.count);
    }
    if (!memory)
        sender_complain("the program cannot map the shared memory; raise its `ulimit -v`");
    return memory && layout.stride == wanted.stride;
}

bool slots_open(gltap *tap, int place, int width, int height) {
    const struct channel_report report = {.width = width, .height = height, .tap = place};
    gltap_frame fullest;
    if (!channel_lay_out(order, &report, NULL, &fullest)) {
        sender_complain(gltap_last_error());
        return false;
    }
    if (!map(channel_slots(order, fullest.size)))
        return false;
    /* A pin takes real memory, and milliseconds a slot. So it covers only the slots that are used
     * while the encoder keeps up, and none for JPEG, which fills little of a slot. If it fails,
     * frames still arrive, by a copy. */
    if (fullest.plane_count)
        gltap_pin(tap, memory, layout.stride * (size_t)order->least_slots);
    return true;
}

void slots_unpin(gltap *tap) {
    if (memory)
        gltap_unpin(tap, memory);
}

void slots_close(void) {
    if (memory)
        munmap(memory, layout.stride * (size_t)layout.count);
    memory = NULL;
}

/* Unlike kill, this also sees that a zombie has ended. */
static bool has_ended(uint32_t other) {
    char path[32], first;
    snprintf(path, sizeof path, "/proc/%u/exe", other);
    return readlink(path, &first, 1) < 0 && errno == ENOENT;
}

/* A process that is killed leaves the slots of its last frames taken. */
static bool is_free(uint32_t holder) {
    return !holder || (holder != process && holder != CHANNEL_SLOT_SENT && has_ended(holder));
}

bool slots_take(gltap_part *part) {
    for (int slot = 0; slot < layout.count; slot++) {
        uint32_t holder = taken[slot];
        if (is_free(holder) && atomic_compare_exchange_strong(&taken[slot], &holder, process)) {
            part->memory = memory + layout.stride * (size_t)slot;
            part->size = layout.stride;
            return true;
        }
    }
    return false;
}

static int index_of(const void *slot) {
    return (int)((size_t)((const uint8_t *)slot - memory) / layout.stride);
}

int slots_hand_over(const void *slot) {
    taken[index_of(slot)] = CHANNEL_SLOT_SENT;
    return index_of(slot);
}

void slots_give_back(const void *slot) {
    taken[index_of(slot)] = 0;
}

bool slots_are_filled_elsewhere(void) {
    for (int slot = 0; slot < CHANNEL_MOST_SLOTS; slot++) {
        const uint32_t holder = taken[slot];
        if (holder != process && holder != CHANNEL_SLOT_SENT && !is_free(holder))
            return true;
    }
    return false;
}

bool slots_are_filling(void) {
    for (int slot = 0; slot < layout.count; slot++) {
        if (taken[slot] == process)
            return true;
    }
    return false;
}

void slots_reclaim(void) {
    for (int slot = 0; slot < CHANNEL_MOST_SLOTS; slot++)
        atomic_compare_exchange_strong(&taken[slot], &(uint32_t){process}, 0);
}
