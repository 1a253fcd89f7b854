/* The recorder's end of the channel. The program can write anything there at any time, so each
 * value is copied once and then checked. */
#ifndef GLTAP_TOOLS_RECORD_RECEIVER_H
#define GLTAP_TOOLS_RECORD_RECEIVER_H

#include "tools/hook/channel.h"
#include "tools/text.h"

typedef struct receiver receiver;

/* The pixels of one report, until receiver_release. */
typedef struct parcel {
    gltap_frame frame;
    receiver *from;
    int slot;
    _Atomic int held; /* the releases to come */
} parcel;

struct receiver {
    int descriptor;
    char address[96]; /* for CHANNEL_VARIABLE */
    struct channel *channel;
    struct channel_order order;
    struct channel_slots layout;
    const uint8_t *slots;
    gltap_frame shape;       /* of every frame, once one has come */
    size_t plane_offsets[3]; /* likewise */
    parcel parcels[CHANNEL_MOST_SLOTS];
    uint64_t next_ticket;
    int64_t opened_ns, stuck_since_ns;
    uint32_t bell, complaint_edition, renderer_edition;
    uint64_t refused; /* reports that made no sense */
};

/* `slots_bytes` of the order is the most that is wanted. Says why it fails. */
bool receiver_open(receiver *end, const struct channel_order *order);
/* No parcel may be held. */
void receiver_close(receiver *end);

/* Returns when there may be a report, on a signal, or after `timeout_ns`. */
void receiver_wait(receiver *end, int64_t timeout_ns);
/* Ends that wait. For any thread, and for a signal handler. */
void receiver_wake(receiver *end);

/* Takes the next sound report. `*pixels` is NULL if it has none. With `last_call`, a report that
 * its sender never finished is passed over at once. */
bool receiver_take(receiver *end, bool last_call, struct channel_report *report, parcel **pixels);
/* Takes a parcel, on any thread. */
void receiver_release(void *pixels);

/* Each gives its text if that is new. */
bool receiver_complaint(receiver *end, text *message);
bool receiver_renderer(receiver *end, text *name);

/* Whether a process that still exists has the window that is recorded. */
bool receiver_has_sender(const receiver *end);

#endif
