/* The memory that `gltap record` shares with the program: a header, then slots for pixels.
 *
 * It is a memfd, so it has no name and goes with its last user. The program opens it through
 * /proc, maps it and keeps no descriptor. Nobody waits on a lock in it, since any process may die
 * at any moment. */
#ifndef GLTAP_HOOK_CHANNEL_H
#define GLTAP_HOOK_CHANNEL_H

#include <gltap/gltap.h>

#include <stdatomic.h>

/* Holds "DEVICE:INODE:PATH". The numbers tell the channel from whatever has that path later. */
#define CHANNEL_VARIABLE "GLTAP_RECORD_CHANNEL"
/* Change it whenever a struct below changes. */
#define CHANNEL_MAGIC UINT64_C(0x676c746170000005)
/* In `slot_taken`: the frame is there, and the slot is the recorder's to free. */
#define CHANNEL_SLOT_SENT UINT32_MAX
/* In `frame_sides`: the recording is paused and has yet to begin, so the size follows the window.
 * Only the recorder sets and clears it. */
#define CHANNEL_SIDES_OPEN (UINT64_C(1) << 63)

enum {
    CHANNEL_REPORTS = 4096,
    CHANNEL_MOST_SLOTS = 128,
    CHANNEL_NO_SLOT = -1,
    CHANNEL_TEXT = 512,
    CHANNEL_TITLE = 256,
    CHANNEL_PLACE_BITS = 6,
    CHANNEL_WINDOWS = 1 << CHANNEL_PLACE_BITS,
    CHANNEL_TAKEOVERS = 16,
    CHANNEL_SLOTS_OFFSET = 1 << 20,
};

/* What the recorder wants. It is written before the program starts. */
struct channel_order {
    /* With no pointers. The second is for a program in which the first is unsupported. */
    gltap_config taps[2];
    int32_t tap_count;
    int64_t period_ns;    /* the least time from one frame to the next, on average; or 0 */
    uint64_t slots_bytes; /* room for all slots; 0 asks for the times alone */
    int32_t least_slots;
    char title[CHANNEL_TITLE]; /* what the window's title must hold; may be empty */
    bool any_window;           /* hidden windows, menus and tool windows count too */
};

/* What became of one swap. */
struct channel_report {
    uint64_t number;
    int64_t submit_ns, call_ns, ready_ns;
    uint64_t size;
    int32_t width, height, method;
    int32_t tap; /* its place in the order */
    int32_t slot;
    int32_t dropped;
    int32_t refused; /* dropped for a resize or a cause that was complained of, not for time */
    int32_t crowded; /* dropped because the recorder had yet to free a slot */
};

struct channel_text {
    _Atomic uint32_t edition;
    char bytes[CHANNEL_TEXT];
};

/* A GL window of any process. */
struct channel_window {
    _Atomic uint64_t holder;   /* a process's id in the high half, or 0 if the place is free */
    _Atomic uint64_t standing; /* the highest is recorded, and 0 never is */
    _Atomic uint64_t sides;
    _Atomic int64_t first_swap_ns, swapped_ns; /* 0 before the first swap */
    _Atomic uint32_t server, x_window, top;    /* 0 if not known */
    char title[CHANNEL_TITLE];                 /* once it has swapped; it outlasts the window */
};

/* A window became the recorded one. */
struct channel_takeover {
    int64_t at_ns;
    uint64_t sides;
    char title[CHANNEL_TITLE];
};

/* What the hook has seen, from which the recorder can tell why there are no frames. */
enum {
    SEEN_CONTEXT = 1 << 0, /* a window was given to GL */
    SEEN_HIDDEN = 1 << 1,  /* this and the rest are of windows that swapped */
    SEEN_ACCESSORY = 1 << 2,
    SEEN_OTHER_TITLE = 1 << 3,
    SEEN_NOT_X11 = 1 << 4,
};

struct channel {
    uint64_t magic;
    struct channel_order order;
    _Atomic uint32_t stopped; /* the recorder wants no more */
    _Atomic uint32_t paused;  /* it wants none for now */

    struct channel_window windows[CHANNEL_WINDOWS];
    _Atomic uint32_t window_changes; /* rises when a window is shown, hidden or destroyed */
    _Atomic uint32_t seen;

    /* The recorded window: its holder plus its place, or 0. */
    _Atomic uint64_t owner;
    /* Swaps of its equals since that one's last, and when the first of them was. */
    _Atomic uint32_t rival_swaps;
    _Atomic int64_t rival_since_ns;

    /* A ring. The count rises once the place is filled. */
    struct channel_takeover takeovers[CHANNEL_TAKEOVERS];
    _Atomic uint32_t takeover_count;
    _Atomic int64_t announced_ns;  /* the first swap of the latest one's window */
    _Atomic uint64_t shrunk_sides; /* of the largest window that did not fit the frames, or 0 */

    _Atomic uint64_t frame_sides; /* the first window sets it */
    _Atomic int32_t tap_chosen;   /* its place in the order, plus 1; the first window sets it */
    _Atomic uint32_t converts_on_cpu;
    _Atomic uint64_t submitted;
    struct channel_text renderer, complaint;

    /* A sender takes a ticket, fills that cell and stamps it with the ticket plus 1. */
    _Atomic uint64_t next_ticket, next_to_read;
    _Atomic uint32_t bell; /* a futex, which changes after each stamp */
    struct channel_cell {
        _Atomic uint64_t stamp;
        struct channel_report report;
    } cells[CHANNEL_REPORTS];

    /* 0 if the slot is free, the id of the process that is filling it, or CHANNEL_SLOT_SENT. */
    _Atomic uint32_t slot_taken[CHANNEL_MOST_SLOTS];
};
_Static_assert(sizeof(struct channel) <= CHANNEL_SLOTS_OFFSET, "the header overlaps the slots");

/* A size as one number, which can be read and written at once. */
static inline uint64_t channel_sides(int width, int height) {
    return (uint64_t)width << 32 | (uint32_t)height;
}

static inline int channel_width(uint64_t sides) {
    return (int)((sides & ~CHANNEL_SIDES_OPEN) >> 32);
}

static inline int channel_height(uint64_t sides) {
    return (int)(sides & UINT32_MAX);
}

struct channel_slots {
    size_t stride;
    int count; /* 0 if the frames are too large */
};

/* The frame that a report describes, laid over `memory`. For a JPEG, the size is the most that it
 * can have. */
static inline bool channel_lay_out(const struct channel_order *order,
                                   const struct channel_report *report, const uint8_t *memory,
                                   gltap_frame *frame) {
    gltap_config config = order->taps[report->tap];
    config.width = config.height = 0; /* the report's size is already the scaled one */
    return gltap_frame_layout(&config, report->width, report->height, (void *)memory, frame) ==
           GLTAP_OK;
}

/* The layout depends on the frames' size alone, so both sides can work it out. There are enough
 * slots to cover an encoder's start; the lowest free one is used, so the rest seldom take memory.
 * Nor does the part of a slot that no JPEG has reached. */
static inline struct channel_slots channel_slots(const struct channel_order *order,
                                                 uint64_t frame_size) {
    /* Encoders read up to 64 bytes past a frame. */
    const uint64_t stride = (frame_size + 64 + 4095) / 4096 * 4096;
    const uint64_t least = (uint64_t)order->least_slots, room = order->slots_bytes / stride;
    uint64_t count = (UINT64_C(256) << 20) / stride;
    count = count < least ? least : count;
    count = count < room ? count : room;
    count = count < CHANNEL_MOST_SLOTS ? count : CHANNEL_MOST_SLOTS;
    return (struct channel_slots){(size_t)stride, count < least ? 0 : (int)count};
}

#endif
