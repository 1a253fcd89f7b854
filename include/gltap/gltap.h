/* gltap: frames out of OpenGL, without slowing the application down.
 * SPDX-License-Identifier: MIT
 *
 * Zero always means the default, so `(gltap_config){0}` is valid. New fields are carved out of
 * `reserved`; non-zero `reserved` and unknown enum values are refused.
 *
 * Every call that returns a negative status leaves the cause in gltap_last_error(). Every call
 * that takes a tap gives GLTAP_ERR_ARGUMENT for a NULL pointer that it needs, and GLTAP_ERR_STATE
 * in the child of a fork. */
#ifndef GLTAP_H
#define GLTAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GLTAP_VERSION_MAJOR 0
#define GLTAP_VERSION_MINOR 1
#define GLTAP_VERSION_PATCH 0

#if defined(__GNUC__)
#define GLTAP_API __attribute__((visibility("default")))
#else
#define GLTAP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One stream of frames out of one OpenGL context. */
typedef struct gltap gltap;

/* Negative values are failures. */
typedef enum gltap_status {
    GLTAP_OK = 0,
    GLTAP_AGAIN = 1,   /* acquire: no frame within the timeout */
    GLTAP_DROPPED = 2, /* submit: no free slot, so this frame was not captured */
    GLTAP_SKIPPED = 3, /* submit: the window has no area (minimised) */
    GLTAP_END = 4,     /* acquire: finished, and every frame was handed out */
    GLTAP_ERR_ARGUMENT = -1,
    GLTAP_ERR_UNSUPPORTED = -2, /* a valid request that this context or machine cannot serve */
    GLTAP_ERR_MEMORY = -3,
    GLTAP_ERR_CONTEXT = -4, /* none current, the wrong one, or lost */
    GLTAP_ERR_DEVICE = -5,  /* a GL or CUDA call failed */
    GLTAP_ERR_TIMEOUT = -6,
    GLTAP_ERR_BUSY = -7,
    GLTAP_ERR_IO = -8,    /* recording */
    GLTAP_ERR_STATE = -9, /* after finish, cancel or fork, or from inside on_frame */
    GLTAP_STATUS_MAX_ENUM = 0x7fffffff
} gltap_status;

/* How pixels cross the bus. */
typedef enum gltap_method {
    GLTAP_METHOD_AUTO,        /* the fastest that works, or the one that $GLTAP_METHOD names */
    GLTAP_METHOD_READPIXELS,  /* "readpixels": blocking glReadPixels */
    GLTAP_METHOD_PBO_COPY,    /* "pbo-copy": PBO, map, SSE2 streaming copy */
    GLTAP_METHOD_PERSISTENT,  /* "persistent": ring of persistent-mapped PBOs, no CPU copy */
    GLTAP_METHOD_CUDA_MAP,    /* "cuda-map": cuda_gl_interop, then cudaMemcpy to pinned memory */
    GLTAP_METHOD_CUDA_SHARED, /* "cuda-shared": GL writes into CUDA memory, then the same copy */
    GLTAP_METHOD_MAX_ENUM = 0x7fffffff
} gltap_method;

/* Stored values pass through: nothing decodes or applies a transfer curve, sRGB included.
 * 4:2:0 chroma is left-sited ([1 2 1]/4 across, the mean of two rows, edges repeated);
 * odd sizes round the chroma planes up. */
typedef enum gltap_format {
    GLTAP_FORMAT_RGBA8, /* names give the order of bytes in memory */
    GLTAP_FORMAT_BGRA8,
    GLTAP_FORMAT_RGB8,
    GLTAP_FORMAT_BGR8,
    GLTAP_FORMAT_NV12, /* Y, then interleaved Cb and Cr at half size */
    GLTAP_FORMAT_I420, /* Y, then Cb and Cr planes at half size */
    GLTAP_FORMAT_I444, /* Y, Cb and Cr planes at full size */
    GLTAP_FORMAT_P010, /* as NV12, with 10 bits at the top of 16-bit samples */
    GLTAP_FORMAT_RGBA16F,
    GLTAP_FORMAT_RGBA32F,
    GLTAP_FORMAT_DEPTH32F, /* the depth buffer's own values, as floats; never averaged */
    GLTAP_FORMAT_RAW,      /* the source's texels, bit for bit (ids, simulation data); likewise */
    GLTAP_FORMAT_MAX_ENUM = 0x7fffffff
} gltap_format;

/* What submit does when every slot is taken. */
typedef enum gltap_when_full {
    GLTAP_FULL_DROP_NEWEST, /* submit never waits for the consumer */
    GLTAP_FULL_DROP_OLDEST, /* nor here: the oldest waiting frame gives way, if one has arrived */
    GLTAP_FULL_BLOCK,       /* nothing is dropped: offline rendering */
    GLTAP_FULL_MAX_ENUM = 0x7fffffff
} gltap_when_full;

typedef enum gltap_memory {
    GLTAP_MEMORY_HOST,
    GLTAP_MEMORY_CUDA, /* a frame's pointers are CUDA device pointers */
    GLTAP_MEMORY_MAX_ENUM = 0x7fffffff
} gltap_memory;

/* The RGB to YCbCr matrix. BT.2020 is the non-constant-luminance one. */
typedef enum gltap_matrix {
    GLTAP_MATRIX_BT709,
    GLTAP_MATRIX_BT601,
    GLTAP_MATRIX_BT2020,
    GLTAP_MATRIX_MAX_ENUM = 0x7fffffff
} gltap_matrix;

typedef enum gltap_sample {
    GLTAP_SAMPLE_UINT,
    GLTAP_SAMPLE_INT,
    GLTAP_SAMPLE_FLOAT,
    GLTAP_SAMPLE_MAX_ENUM = 0x7fffffff
} gltap_sample;

typedef enum gltap_log_level {
    GLTAP_LOG_ERROR,
    GLTAP_LOG_WARNING,
    GLTAP_LOG_INFO,
    GLTAP_LOG_MAX_ENUM = 0x7fffffff
} gltap_log_level;

#define GLTAP_FOREVER INT64_C(-1)
/* For a thread that both submits and acquires: waits only while no slot is free. */
#define GLTAP_IF_FULL INT64_C(-2)

typedef struct gltap_plane {
    const uint8_t *data;
    size_t stride;    /* bytes from one row to the next */
    size_t row_bytes; /* of those, the ones that hold pixels; the rest are zero */
    int rows;         /* of all layers together, one layer after another */
    int channels, sample_bytes;
    gltap_sample sample;
    uint64_t reserved[2];
} gltap_plane;

/* Owned by the library, read-only, valid until it is released. */
typedef struct gltap_frame {
    uint64_t index; /* from 0; dropped and failed frames use one up, so a gap shows a loss */
    int64_t pts;    /* from the source, untouched */
    uint64_t tag;   /* likewise */
    int width, height, layers;
    gltap_format format;
    gltap_matrix matrix;
    bool full_range, bottom_up;
    gltap_memory memory;
    int cuda_device;     /* whose primary context owns a GLTAP_MEMORY_CUDA frame; else -1 */
    const uint8_t *data; /* all planes, back to back; aligned to 64 bytes and to row_align */
    size_t size;
    int plane_count;
    gltap_plane planes[4];
    int64_t submit_ns; /* gltap_now_ns() when submit was entered */
    int64_t call_ns;   /* how long submit held the render thread */
    int64_t ready_ns;  /* gltap_now_ns() when the pixels had arrived */
    uint64_t reserved[8];
} gltap_frame;

typedef struct gltap_config {
    gltap_method method; /* one asked for by name works or fails; only AUTO falls back */
    gltap_format format;
    gltap_memory memory;
    gltap_when_full when_full;
    gltap_matrix matrix;
    int slot_count;    /* 1 to 64; default 4 */
    int width, height; /* scale to this (one alone keeps the aspect); default: the source's size */
    int row_align;     /* power of two up to 4096; default: rows packed tight */
    bool stretch;      /* default: a scaled picture keeps its aspect, between black bars */
    bool full_range;   /* default: YUV in limited (video) range */
    bool bottom_up;    /* GL's row order; default: top row first */
    bool keep_alpha;   /* default: the colour formats deliver alpha opaque */
    bool delta_transfer; /* only changed bytes cross the bus; frames still arrive whole */
    bool no_thread;      /* no thread, no second context: see gltap_poll */
    int64_t timeout_ns;  /* a blocking submit or flush gives up after this long without
                            progress; default 30 s, or GLTAP_FOREVER */
    /* Optional, in place of acquire. Gets each frame in order, one at a time, with no lock held;
     * the frame is released when it returns. It runs on a thread of the tap's that has no GL
     * context or, in a tap with no thread, inside submit, poll, flush, finish and destroy. Of its
     * own tap it may call retain, release, cancel and get_stats. */
    void (*on_frame)(const gltap_frame *frame, void *user);
    /* Optional. Gets the choice of method, and faults that no call is there to return. It may run
     * on any thread, under on_frame's rules. Without it the library prints nothing. */
    void (*on_log)(gltap_log_level level, const char *message, void *user);
    void *user;
    void (*(*get_proc)(const char *name))(void); /* optional, e.g. glfwGetProcAddress */
    uint64_t reserved[16];
} gltap_config;

typedef struct gltap_source {
    unsigned texture;     /* if 0, read `framebuffer` */
    unsigned target;      /* default GL_TEXTURE_2D; GL_RENDERBUFFER makes `texture` one of those */
    unsigned framebuffer; /* 0: the window's back buffer, before the swap */
    unsigned attachment;  /* a GL enum; default: colour 0, or depth for GLTAP_FORMAT_DEPTH32F */
    int level, layer, layers; /* mip level; first array layer, cube face or 3D slice; how many */
    int x, y;                 /* GL's coordinates */
    int width, height;        /* default: the rest of the image, a window's too */
    bool top_down;            /* the source's row 0 is its top row (an uploaded image) */
    int64_t pts;
    uint64_t tag;
    uint64_t reserved[8];
} gltap_source;

/* submitted == delivered + dropped + failed + pending, in every snapshot.
 * A refused or skipped submit is not counted as submitted. A frame is pending until acquire or
 * on_frame has taken it. */
typedef struct gltap_stats {
    uint64_t submitted, delivered, dropped, failed, pending, skipped;
    uint64_t bytes_transferred; /* pixel bytes that went from the GPU to the host */
    gltap_method method;        /* the one in use, never AUTO */
    bool threaded;              /* false: frames advance only as gltap_poll describes */
    const char *reason; /* why that one, and why not a faster one; lives as long as the tap */
    uint64_t converted_on_cpu; /* of the frames submitted, those that no shader made */
    uint64_t reserved[15];
} gltap_stats;

/* ---- Calls made with the application's context current. ----
 * They leave the context's state, its pending GL error and its debug log as they found them.
 * With no context current, another one, or a lost one, they give GLTAP_ERR_CONTEXT; from inside
 * the tap's own callbacks, GLTAP_ERR_STATE. */

/* Makes a tap on the current context. `config` may be NULL, and is copied.
 * Errors: ARGUMENT; UNSUPPORTED (a context older than GL 3.3 or GLES 3.0, or a method that cannot
 *   run here); MEMORY; DEVICE. `*tap` is then NULL.
 * Lifetime: until gltap_destroy. Frame memory is allocated by the first submit of each size. */
GLTAP_API gltap_status gltap_create(const gltap_config *config, gltap **tap);

/* Captures the source as it stands after the commands issued so far; draw over it at once.
 * NULL means the whole window. Flushes the context.
 * Returns: OK, DROPPED or SKIPPED.
 * Errors: ARGUMENT (no such source, a rectangle outside it, a size past the limits); UNSUPPORTED;
 *   MEMORY; TIMEOUT (GLTAP_FULL_BLOCK only); STATE after finish or cancel; or the tap's fatal
 *   error. After the first four the tap goes on working. */
GLTAP_API gltap_status gltap_submit(gltap *tap, const gltap_source *source);

/* Moves frames along without waiting. A tap with no thread advances only in the calls made with
 * its context current, acquire among them.
 * Errors: the tap's fatal error. */
GLTAP_API gltap_status gltap_poll(gltap *tap);

/* Waits until every submitted frame has arrived (and on_frame has had it). Submits may follow.
 * Errors: TIMEOUT, which loses nothing and may be retried; the tap's fatal error. */
GLTAP_API gltap_status gltap_flush(gltap *tap);

/* Flushes and ends the stream: acquire hands out what is left, then GLTAP_END. May be repeated.
 * Errors: as gltap_flush. After a TIMEOUT the frames still in flight count as failed, so that
 *   consumers reach GLTAP_END. */
GLTAP_API gltap_status gltap_finish(gltap *tap);

/* Finishes and frees; join the consumers first. With its context gone or not current it still
 * stops and frees, and touches no other context. NULL is fine.
 * Errors: BUSY, and it does nothing, while a frame is held or a thread is inside acquire; BUSY
 *   too, with the stream ended, if on_frame retains one of the last frames or outlasts timeout_ns.
 * Lifetime: the tap is gone if and only if the result is OK. */
GLTAP_API gltap_status gltap_destroy(gltap *tap);

/* ---- Calls for any thread, with no context. ---- */

/* Hands out the oldest frame that has arrived. `timeout_ns` is 0 to poll, a time, GLTAP_FOREVER or
 * GLTAP_IF_FULL. `*frame` is NULL unless the result is GLTAP_OK.
 * Returns: OK, AGAIN or END.
 * Errors: after a fatal error come the frames that had arrived, then that error; STATE in a tap
 *   that has on_frame; TIMEOUT if GLTAP_IF_FULL waits out the tap's timeout_ns.
 * Lifetime: the frame holds its slot until gltap_release. */
GLTAP_API gltap_status gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame);

/* As gltap_acquire, but the newest frame that has arrived; the older ones count as dropped. */
GLTAP_API gltap_status gltap_acquire_latest(gltap *tap, int64_t timeout_ns,
                                            const gltap_frame **frame);

/* Keeps a held frame, or on_frame's, for one more gltap_release.
 * Errors: ARGUMENT if this tap has no such frame out. */
GLTAP_API gltap_status gltap_retain(gltap *tap, const gltap_frame *frame);

/* Gives a frame back: in any order, once every reader (a queued CUDA kernel too) is done with it.
 * Errors: ARGUMENT for a second release or a pointer that this tap did not hand out. */
GLTAP_API gltap_status gltap_release(gltap *tap, const gltap_frame *frame);

/* Drops what is pending and wakes every waiter: acquire gives GLTAP_END, submit GLTAP_ERR_STATE.
 * Held frames stay valid. Not for use in a signal handler. */
GLTAP_API gltap_status gltap_cancel(gltap *tap);

/* Fills `stats` with one consistent snapshot. */
GLTAP_API gltap_status gltap_get_stats(gltap *tap, gltap_stats *stats);

/* Describes the frame that a tap with this config makes of a source of this size. Its pointers are
 * laid over `memory`, or are all NULL if that is NULL. `config` may be NULL. No tap is needed.
 * Errors: ARGUMENT for a config that gltap_create would refuse, a size past the limits, and
 *   GLTAP_FORMAT_RAW, whose layout depends on the source. `*frame` is then zeroed. */
GLTAP_API gltap_status gltap_frame_layout(const gltap_config *config, int width, int height,
                                          void *memory, gltap_frame *frame);

/* This thread's last failure: the cause and what to do. Empty if there was none, never NULL.
 * Lifetime: until this thread's next call into the library. */
GLTAP_API const char *gltap_last_error(void);

/* For libraries built on gltap: makes a copy of `message` this thread's last failure. */
GLTAP_API void gltap_set_last_error(const char *message);

/* "MAJOR.MINOR.PATCH" of the library that is running. */
GLTAP_API const char *gltap_version(void);

/* The monotonic clock, which frames' times are read from. */
GLTAP_API int64_t gltap_now_ns(void);

/* Lower-case names, such as "timeout", "pbo-copy", "nv12", "drop-oldest", "cuda", "bt709", "float"
 * and "warning". A value that the enum lacks gives "unknown". The strings are static. */
GLTAP_API const char *gltap_status_name(gltap_status status);
GLTAP_API const char *gltap_method_name(gltap_method method);
GLTAP_API const char *gltap_format_name(gltap_format format);
GLTAP_API const char *gltap_when_full_name(gltap_when_full when_full);
GLTAP_API const char *gltap_memory_name(gltap_memory memory);
GLTAP_API const char *gltap_matrix_name(gltap_matrix matrix);
GLTAP_API const char *gltap_sample_name(gltap_sample sample);
GLTAP_API const char *gltap_log_level_name(gltap_log_level level);

#ifdef __cplusplus
}
#endif
#endif
