/* One way of getting frames back, as the bench drives it. Everything happens on the render thread,
 * and frames arrive in the order of their submits. */
#ifndef GLTAP_BENCH_CONTENDER_H
#define GLTAP_BENCH_CONTENDER_H

#include "tools/bench/results.h"
#include "tools/bench/stage.h"

/* How long anything may take before its row is given up. */
#define PATIENCE_NS INT64_C(10000000000)

typedef struct arrival {
    uint32_t number; /* of the stage's frame that it should show */
    int64_t ready_ns;
    const uint8_t *data;
    size_t size;
    const gltap_frame *frame; /* NULL from a reference: `data` is RGBA8 as glReadPixels gives it */
} arrival;

typedef struct contender contender;

/* A call that returns a negative status has said why in `error`. */
typedef struct contender_calls {
    /* UNSUPPORTED and MEMORY mean that it cannot run here. `close` follows either way. */
    gltap_status (*open)(contender *self);
    /* Starts reading the stage's last frame: OK, or DROPPED if every slot is taken. */
    gltap_status (*submit)(contender *self);
    /* The oldest frame, which is valid until `release`: OK, or AGAIN after `timeout_ns`. */
    gltap_status (*receive)(contender *self, int64_t timeout_ns, arrival *got);
    void (*close)(contender *self);

    /* Optional. */
    void (*release)(contender *self, const arrival *got);
    /* Outside the timing, for one that cannot read the stage: takes a copy of its last frame, and
     * sends that until the next call. */
    gltap_status (*load)(contender *self);
    /* Outside the timing, for one that transfers nothing: fills in `data`. It is then measured in
     * the busy scene alone. */
    void (*fetch)(contender *self);
    /* The bytes moved so far, if that is not all of every frame. */
    int64_t (*transferred)(contender *self);
} contender_calls;

struct contender {
    const contender_calls *calls;
    stage *scene;
    row *result;
    int slot_count; /* as asked; `open` lowers it if there is no ring */
    void *own;
    arrival last; /* for those with no ring */
    text error;
};

extern const contender_calls contender_gltap, contender_readpixels, contender_blit,
    contender_placebo, contender_memcpy;

/* Puts a message in `error`, and gives `status`. */
#define CONTENDER_FAIL(self, status, ...) (text_add(&(self)->error, __VA_ARGS__), (status))

/* `receive` for a contender whose submit fills in `last`. */
gltap_status contender_receive_last(contender *self, int64_t timeout_ns, arrival *got);

/* Starts CUDA on the GPU that GL runs on, if that can be done. The memcpy contender needs it
 * called first, and gives the reason if it failed. */
bool contender_start_cuda(void);

#endif
