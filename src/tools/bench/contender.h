/* The code that runs one method for the bench. Everything happens on the render thread,
 * and frames arrive in the order of their submits. */
#ifndef GLTAP_BENCH_CONTENDER_H
#define GLTAP_BENCH_CONTENDER_H

#include "tools/bench/results.h"
#include "tools/bench/stage.h"

/* A row fails if any one wait takes longer than this. */
#define TIMEOUT_NS INT64_C(10000000000)

struct arrival {
    uint32_t number; /* of the stage's frame that it should show */
    int64_t ready_ns;
    const uint8_t *data;
    size_t size;
    /* NULL from a reference, whose `data` is a JPEG, or else RGBA8 as glReadPixels gives it. */
    const gltap_frame *frame;
};

struct contender;

/* A call that returns a negative status has said why in `error`. */
typedef struct contender_calls {
    /* UNSUPPORTED and MEMORY mean that it cannot run here. `close` follows either way. */
    gltap_status (*open)(struct contender *contender);
    /* Starts reading the stage's last frame: OK, or DROPPED if every slot is taken. */
    gltap_status (*submit)(struct contender *contender);
    /* The oldest frame, which is valid until `release`: OK, or AGAIN after `timeout_ns`. */
    gltap_status (*receive)(struct contender *contender, int64_t timeout_ns,
                            struct arrival *arrival);
    void (*close)(struct contender *contender);

    /* Optional. */
    void (*release)(struct contender *contender, const struct arrival *arrival);
    /* For a contender that cannot read the stage. It takes a copy of the stage's last frame, which
     * every submit then sends. This call is not timed. */
    gltap_status (*load)(struct contender *contender);
    /* For a contender that transfers nothing, and so is measured only in the busy scene. It fills
     * in `data` for the check. This call is not timed. */
    void (*fetch)(struct contender *contender);
    /* The bytes moved so far, if that is not all of every frame. */
    int64_t (*transferred)(struct contender *contender);
} contender_calls;

struct contender {
    const contender_calls *calls;
    struct stage *stage;
    struct row *row;
    int slot_count; /* as asked; `open` lowers it if there is no ring */
    void *state;
    struct arrival last; /* for those with no ring */
    text error;
};

extern const contender_calls contender_gltap, contender_readpixels, contender_blit,
    contender_placebo, contender_memcpy, contender_nvjpeg, contender_libjpeg;

/* Puts a message in `error`, and gives `status`. */
#define CONTENDER_FAIL(contender, status, ...)                                                     \
    (text_add(&(contender)->error, __VA_ARGS__), (status))

/* `receive` for a contender whose submit fills in `last`. */
gltap_status contender_receive_last(struct contender *contender, int64_t timeout_ns,
                                    struct arrival *arrival);

#endif
