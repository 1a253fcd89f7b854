/* One slot's memory, the capture that is in it, and the CPU's part in making its frames. */
#ifndef GLTAP_TAP_SLOT_H
#define GLTAP_TAP_SLOT_H

#include "core/cpu/jpeg.h"
#include "core/method/transport.h"
#include "core/tap/crew.h"

enum stage { STAGE_SNAPSHOT, STAGE_TRANSFER, STAGE_COUNT };

/* What a capture asks of a slot. */
struct needs {
    size_t buffers, host_copy, scratch;
    size_t relay; /* of the tap, if the slot's target is unreachable */
    int parts;
    int varying; /* how many parts there are up to the last one whose size varies */
};

struct part {
    struct recipe recipe;
    gltap_frame frame;  /* as it is handed out, but that the ring has its own copy of the first */
    uint8_t *memory;    /* the caller's, or NULL */
    size_t copy_offset; /* in host_copy, if it goes there */
    bool on_cpu;
    bool resolved;  /* the source was multisampled, so the trailer has a stamp for the resolve */
    bool rewritten; /* a delta transfer had no mirror to compare with, and sent everything */
};

struct slot {
    struct slot_buffers buffers;
    struct host_buffer host_copy; /* for frames that cannot stay where they arrive */
    struct host_buffer scratch;   /* for converting on the CPU */
    struct host_buffer rescued;   /* see gltap_slot_rescue */
    struct part *parts;
    struct span *spans; /* one for each part */
    int part_capacity;
    bool mirrored; /* the buffers and their mirror both hold the last capture */

    int part_count;
    uint32_t serial;
    enum stage stage;
    int64_t since_ns; /* when the stage began */
    bool failed;
    bool trial;   /* gltap_prepare's */
    bool light;   /* see attend.c */
    bool borrows; /* some part's memory is the caller's, and no flush has given it back */
};

/* Whether a part that the ring keeps needs room in host_copy. */
bool gltap_needs_host_copy(const struct transport *transport, const struct recipe *recipe,
                           bool on_cpu);

bool gltap_slot_suits(const struct slot *slot, const struct needs *needs);
/* Gives a slot that memory, unless it has it. */
gltap_status gltap_slot_fit(struct guard *guard, const struct transport *transport,
                            struct slot *slot, const struct needs *needs);
/* The first frees all that the slot has. The second needs no context, and leaves GL's objects. */
void gltap_slot_empty(const struct guard *guard, const struct transport *transport,
                      struct slot *slot);
void gltap_slot_free_memory(const struct transport *transport, struct slot *slot);

/* What one thread uses to finish frames. Both may be NULL until a frame needs them. */
struct finisher {
    struct compressor *compressor;
    struct crew *crew;
};

/* Turns the bytes that have arrived into frames, and ends the transfer. */
gltap_status gltap_slot_finish(const struct transport *transport, struct slot *slot,
                               const struct finisher *finisher);
/* The pixel bytes that came to the host. Ask before gltap_slot_finish. */
uint64_t gltap_slot_bytes_sent(const struct transport *transport, const struct slot *slot);

/* Copies the frames from `first` on out of the method's memory, and points them at the copy. */
void gltap_slot_rescue(struct slot *slot, gltap_frame *first);

#endif
