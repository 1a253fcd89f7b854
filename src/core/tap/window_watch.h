/* Spares a live tap the question to the X server about its window's size.
 *
 * Submit assumes the size that the last frame had, and queues a check of it behind the snapshot
 * (source/corner.h). The pump drops a frame whose check fails. Submit then asks and measures again,
 * until a frame passes. The check looks at the very buffers that the snapshot saw, so it does not
 * matter what the X window does before or after.
 *
 * Submit also asks wherever a new size is likely, or a lost frame would hurt. */
#ifndef GLTAP_TAP_WINDOW_WATCH_H
#define GLTAP_TAP_WINDOW_WATCH_H

#include "core/ring/ring.h"
#include "core/source/corner.h"
#include "core/source/probe.h"

struct window_check {
    uint32_t size; /* packed; 0 if the slot's frame is not checked */
    bool queued;   /* otherwise it fails */
    bool measured; /* the size was right, whatever the check says */
};

struct window_watch {
    int slot_count; /* 0 if the tap always asks */
    bool may_wait;  /* submit waits for the GPU anyway */
    struct corners corners;
    struct window_check checks[RING_MAX_SLOTS]; /* each belongs to whoever has its slot */

    /* The submitting thread's. */
    uintptr_t window;
    bool remote;
    uint32_t size; /* the probe's, as this submit began */
    bool assumed;
    int64_t last_ns;
    GLint viewport[4];
    bool viewport_misleads; /* it has changed while the size stayed */

    _Atomic uintptr_t submitter;
    _Atomic bool awaited;
    _Atomic uint32_t passed; /* the size of the last frame that was checked, or 0 if that failed */
    _Atomic bool proven;     /* a check has passed, so this driver can do them */
};

/* For a tap that may drop frames. Any other leaves the struct zeroed. */
void gltap_window_watch_start(struct window_watch *watch, const struct driver *driver,
                              int slot_count, bool may_wait);

/* Before the sources of a capture for the ring are described. It may give the probe a size to hold.
 */
void gltap_window_watch_begin(struct window_watch *watch, const struct guard *guard,
                              struct probe *probe, bool may_assume);
/* After a refusal, which an outdated size may have caused. True if the sources should be described
 * again. */
bool gltap_window_watch_retract(struct window_watch *watch, struct probe *probe);
/* After each snapshot into a slot, and before its fence. */
void gltap_window_watch_check(struct window_watch *watch, struct guard *guard, struct probe *probe,
                              int slot);
/* For the pump, once that fence has signalled. False if the frame must be dropped. */
bool gltap_window_watch_confirm(struct window_watch *watch, int slot);

/* The calling thread is about to wait for frames. If it also submits them, it would wait in vain
 * for one that is dropped. */
void gltap_window_watch_note_wait(struct window_watch *watch);

#endif
