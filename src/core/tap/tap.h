/* A tap, and the parts that the public calls are made of.
 *
 * The application's thread takes snapshots (submit.c). The pump (pump.c) sees each one across the
 * bus and into the ring. It runs on the worker's thread or, in a tap with no thread, inside the
 * application's calls. A slot belongs to one of them at a time; the ring's lock hands it over. */
#ifndef GLTAP_TAP_TAP_H
#define GLTAP_TAP_TAP_H

#include "core/cpu/jpeg.h"
#include "core/gl/objects.h"
#include "core/method/list.h"
#include "core/method/transport.h"
#include "core/ring/ring.h"
#include "core/snapshot/snapshot.h"
#include "core/source/source.h"
#include "core/tap/pace.h"
#include "core/tap/turns.h"

enum stage { STAGE_SNAPSHOT, STAGE_TRANSFER, STAGE_COUNT };

/* One slot's memory, and the frame that is in it. */
struct slot {
    struct slot_buffers buffers;
    struct host_buffer host_copy; /* for a frame that cannot stay where it arrives */
    struct host_buffer scratch;   /* for converting on the CPU */
    size_t mirrored; /* the size of the frame that the buffers and their mirror both hold, or 0 */

    struct recipe recipe;
    bool on_cpu;
    bool resolved;  /* the source was multisampled, so the trailer has a stamp for the resolve */
    bool rewritten; /* a delta transfer had no mirror to compare with, and sent everything */
    uint32_t serial;
    enum stage stage;
    int64_t since_ns; /* when the stage began */
    bool failed;
};

/* What the worker does with GL's objects when it stops. */
enum parting {
    LEAVE_SHARED, /* the application's context frees them */
    FREE_SHARED,
    TOUCH_NOTHING, /* the process is ending */
};

struct worker {
    struct thread thread;
    struct mutex mutex;
    struct condition started;
    bool reported;
    gltap_status status;
    char error[ERROR_SIZE];
    enum parting parting;
    gltap *next_running;
};

struct gltap {
    gltap_config config; /* with the defaults filled in */
    long process;
    struct driver driver;
    struct probe probe;
    struct snapshot_cache snapshot;
    gltap_method method; /* the one in use */
    struct transport transport;
    struct ring ring;
    char reason[ERROR_SIZE];
    bool threaded;
    bool may_spin; /* false with one CPU, where the worker would spin in the application's place */

    /* The submitting thread's. */
    uint32_t serial;
    size_t last_size; /* of a snapshot */
    bool told_of_cpu;
    bool gl_freed;

    /* The pump's. */
    struct compressor *compressor; /* opened before the first JPEG that the CPU has to make */
    struct pace paces[STAGE_COUNT];
    int64_t last_arrival_ns;
    bool told_of_failure;

    struct turns turns;
    struct worker worker;
    struct thread deliverer;
    /* The ring's, and then a spare. That has memory only while the size changes: see submit.c. */
    struct slot slots[];
};

/* ---- config.c ---- */

enum preference { PREFER_NEITHER, PREFER_GPU, PREFER_CPU };
struct settings {
    gltap_config config;
    bool method_from_environment;
    enum preference conversion;
};
/* Checks the config and the environment, and fills in the defaults. `config` may be NULL. */
gltap_status gltap_read_settings(const gltap_config *config, struct settings *settings);

/* ---- choose.c ---- */

/* Opens tap->transport and, if frames are converted on the GPU, the packer. Writes tap->reason. */
gltap_status gltap_choose_method(gltap *tap, const struct settings *settings);
/* Gets ready to convert frames on the CPU. `why` says why the GPU does not. */
gltap_status gltap_open_cpu_conversion(gltap *tap, const char *why);
void gltap_add_reason(gltap *tap, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- slot.c ---- */

/* Whether the slot has the memory for a frame of this plan. */
bool gltap_slot_suits(const struct slot *slot, const struct snapshot_plan *plan);
/* Gives a slot the memory for a frame of this plan, unless it has it. */
gltap_status gltap_slot_fit(struct guard *guard, const struct transport *transport,
                            struct slot *slot, const struct snapshot_plan *plan);
/* Turns the bytes that have arrived into the frame, and says where that is and how long. */
gltap_status gltap_slot_convert(struct slot *slot, struct compressor *compressor,
                                const uint8_t **data, size_t *size);
/* The first frees all that the slot has. The second needs no context, and leaves GL's objects. */
void gltap_slot_empty(const struct guard *guard, const struct transport *transport,
                      struct slot *slot);
void gltap_slot_free_memory(const struct transport *transport, struct slot *slot);
/* Deletes every GL object that the tap's contexts share. Any of them may be current. */
void gltap_free_shared(gltap *tap);

/* ---- pump.c ---- */

/* Moves frames along without waiting. Returns how many are still in flight, and when to look at
 * them again. */
int gltap_pump(gltap *tap, int64_t *next_ns);
/* For a tap with no thread, whose context is current: pumps, and calls on_frame. */
void gltap_pump_inline(void *tap);

/* ---- worker.c ---- */

/* Starts the threads and sets tap->threaded, unless no second context can be had. */
gltap_status gltap_start_threads(gltap *tap);
/* These two enclose the GL calls of a submit. The worker wakes while those run, so that it is ready
 * when they end. */
void gltap_worker_stand_by(gltap *tap);
void gltap_worker_go(gltap *tap);
/* May be repeated. */
void gltap_stop_threads(gltap *tap, bool free_gl);

/* ---- callbacks.c ---- */

void gltap_log(gltap *tap, gltap_log_level level, const char *message);
/* Gives on_frame one frame. False if there was none or, with `wait`, once the tap stops. */
bool gltap_deliver(gltap *tap, bool wait);

/* Makes this thread's last error the end of the stream. */
gltap_status gltap_fail(gltap *tap, gltap_status status);

enum entry {
    ENTER_ANYWHERE,
    ENTER_OUTSIDE_CALLBACKS, /* a call that might wait for the callback that it is made from */
};
/* The checks with which every public call begins. */
gltap_status gltap_enter(const gltap *tap, enum entry entry);
/* As gltap_enter, for a call that needs the tap's context to be current and alive. */
gltap_status gltap_enter_context(gltap *tap);

/* What a wait in the ring must do meanwhile, on a thread where the tap's context is current. */
static inline const struct ring_pump *pump_unless_threaded(gltap *tap, struct ring_pump *pump) {
    *pump = (struct ring_pump){gltap_pump_inline, tap};
    return tap->threaded ? NULL : pump;
}

#endif
