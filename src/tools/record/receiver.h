/* The recorder's end of the channel. The program can write anything there at any time, so each
 * value is copied once and then checked. */
#ifndef GLTAP_TOOLS_RECORD_RECEIVER_H
#define GLTAP_TOOLS_RECORD_RECEIVER_H

#include "tools/hook/channel.h"
#include "tools/text.h"

/* The pixels of one report, until receiver_release. */
struct parcel {
    gltap_frame frame;
    _Atomic uint32_t *taken; /* its slot's flag in the channel */
    _Atomic bool held;
};

struct receiver {
    int descriptor;
    char address[96]; /* for CHANNEL_VARIABLE */
    struct channel *channel;
    struct channel_order order;
    struct channel_slots layout;
    const uint8_t *slots;
    int width, height, tap; /* of every frame, once one has come */
    bool size_is_open;      /* then they are only the latest frame's */
    struct parcel parcels[CHANNEL_MOST_SLOTS];
    uint64_t next_ticket;
    int64_t opened_ns, stuck_since_ns;
    uint32_t bell, complaint_edition, renderer_edition;
    uint64_t refused; /* reports that made no sense */
};

/* The order's `slots_bytes` is cut to what the system allows. Prints the cause if it fails. */
bool receiver_open(struct receiver *receiver, const struct channel_order *order);
/* No parcel may be held. */
void receiver_close(struct receiver *receiver);

/* Returns when there may be a report, on a signal, or after `timeout_ns`. */
void receiver_wait(struct receiver *receiver, int64_t timeout_ns);
/* Ends that wait. For any thread, and for a signal handler. */
void receiver_wake(struct receiver *receiver);

/* Takes the next valid report. `*parcel` is NULL if the report has no pixels. With `last_call`, it
 * does not wait for a report that its sender has not finished. */
bool receiver_take(struct receiver *receiver, bool last_call, struct channel_report *report,
                   struct parcel **parcel);
/* Releases the parcel that `user` points to. Any thread may call it. */
void receiver_release(void *user);

/* Lets the frames' size follow the window, unless it is fixed already. From then on, read a
 * parcel's pixels only if receiver_fix_size has returned true. */
void receiver_open_size(struct receiver *receiver);
/* Makes the parcel's size that of all later frames. False if the program has gone on to another. */
bool receiver_fix_size(struct receiver *receiver, const struct parcel *parcel);

/* Each returns whether its text has changed since the last call, and gives the text if so. */
bool receiver_complaint(struct receiver *receiver, text *message);
bool receiver_renderer(struct receiver *receiver, text *name);

/* Whether a process that still exists has the window that is recorded. */
bool receiver_has_sender(const struct receiver *receiver);

#endif
