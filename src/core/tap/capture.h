/* From the caller's parts to a snapshot in a slot: what submit, read and prepare have in common.
 * Every step that can refuse a part comes before a slot is needed, so a refusal costs no frame. */
#ifndef GLTAP_TAP_CAPTURE_H
#define GLTAP_TAP_CAPTURE_H

#include "core/tap/tap.h"

struct capture {
    gltap *tap;
    const struct transport *transport;
    struct finisher *finisher;
    const gltap_part *parts;
    int count;
    bool awaited;         /* the caller makes no GL command until it has arrived */
    bool may_assume_size; /* of the window: see window_watch.h */
    struct guard guard;   /* the caller begins it and ends it */

    /* Set by gltap_capture_plan, with tap->places. */
    struct needs needs;
    struct snapshot_plan plan; /* of one part at a time */
    char why_cpu[sizeof((struct snapshot_plan *)0)->why_cpu];
};

/* Checks what needs no context. */
gltap_status gltap_check_parts(const gltap_part *parts, int count);
/* Fills in the plan's image and recipe. */
gltap_status gltap_describe_part(struct guard *guard, gltap *tap, const gltap_part *part,
                                 struct snapshot_plan *plan);

gltap_status gltap_capture_plan(struct capture *capture);
/* Gives the slot, and the tap, all the memory that the planned capture needs. */
gltap_status gltap_capture_fit(struct capture *capture, struct slot *slot);
/* Queues the snapshot, into a slot that has that memory. `*arrived` says whether the bytes are in
 * host memory already. GLTAP_AGAIN if a source has changed since the plan. */
gltap_status gltap_capture_take(struct capture *capture, struct slot *slot, int64_t submit_ns,
                                bool *arrived);
/* Once the guard has ended: warns of the tap's first frame that falls back to the CPU. */
void gltap_capture_warn(const struct capture *capture);

#endif
