/* One way to draw a frame and have its RGBA pixels at once. After a failure every call on it does
 * nothing, and `state` and `reason` say why. */
#ifndef GLTAP_BENCH_WAY_H
#define GLTAP_BENCH_WAY_H

#include "tools/bench/results.h"
#include "tools/scene/canvas.h"
#include "tools/scene/pattern.h"

typedef enum way_call { WAY_READPIXELS, WAY_READ, WAY_READ_PINNED, WAY_SUBMIT } way_call;

struct way_kind {
    const char *name;
    way_call call;
    gltap_method method;
};

enum { WAY_COUNT = 6 };
extern const struct way_kind way_kinds[WAY_COUNT];

/* The picture that all the ways draw and read. */
struct easel {
    canvas canvas;
    pattern *expected;
    uint32_t number; /* of the frame drawn last */
};

/* One at a time, since a canvas leaves itself bound. Says why if it fails; close it either way. */
bool easel_open(struct easel *easel, int width, int height);
void easel_close(struct easel *easel);
void easel_draw(struct easel *easel);

struct way {
    const struct way_kind *kind;
    row_state state;
    text reason;
    const char *method_used; /* NULL without a tap */
    int64_t checked;

    gltap *tap;
    uint8_t *memory; /* where a read puts the pixels */
    size_t size;
    const gltap_frame *held; /* the last that a submit gave */
};

static inline bool way_works(const struct way *way) {
    return way->state == ROW_MEASURED;
}

/* Makes the tap, if this way has one. Close it even if that fails; it may then be opened again. */
void way_open(struct way *way, int slot_count);
void way_close(struct way *way);

/* Gets ready for frames of this easel, and gives up the memory of the last. */
void way_prepare(struct way *way, const struct easel *easel);

/* Gets the pixels of the frame drawn last, and waits for them. */
void way_fetch(struct way *way, const struct easel *easel);

/* Compares every pixel that way_fetch or way_acquire got last. */
void way_check(struct way *way, const struct easel *easel);

/* The halves of a fetch by submit. way_acquire returns whether a frame came. */
void way_submit(struct way *way, const struct easel *easel);
bool way_acquire(struct way *way, int64_t timeout_ns);
void way_release(struct way *way);

/* Acquires until it holds the frame drawn last. */
void way_await(struct way *way, const struct easel *easel);

#endif
