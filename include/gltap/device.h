/* gltap: which GPUs there are, how fast they move data, and whether that is as it should be.
 * SPDX-License-Identifier: MIT
 *
 * The conventions are gltap.h's. Rates are in bytes a second, and a figure that is not known is 0.
 * Any thread may make these calls, with or without a GL context. They leave the thread's GL and
 * CUDA contexts as they found them, and change none of a card's settings. Each call that returns
 * a status gives GLTAP_ERR_ARGUMENT for a NULL pointer that it needs or a value out of range. */
#ifndef GLTAP_DEVICE_H
#define GLTAP_DEVICE_H

#include <gltap/gltap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Measures one GPU, through a CUDA context of its own. */
typedef struct gltap_meter gltap_meter;

typedef enum gltap_direction {
    GLTAP_DIRECTION_TO_HOST,
    GLTAP_DIRECTION_TO_DEVICE,
    GLTAP_DIRECTION_MAX_ENUM = 0x7fffffff
} gltap_direction;

typedef enum gltap_host_memory {
    GLTAP_HOST_PINNED,
    GLTAP_HOST_PAGEABLE,
    GLTAP_HOST_WRITE_COMBINED, /* pinned and uncached: very slow for the CPU to read */
    GLTAP_HOST_MAX_ENUM = 0x7fffffff
} gltap_host_memory;

typedef enum gltap_copier {
    GLTAP_COPIER_MEMCPY, /* cudaMemcpy */
    GLTAP_COPIER_KERNEL, /* gltap's own, with 16-byte accesses */
    GLTAP_COPIER_MAX_ENUM = 0x7fffffff
} gltap_copier;

/* The faces of array[z][y][x], each named by the index that stays fixed. */
typedef enum gltap_face {
    GLTAP_FACE_X_FIRST, /* single elements, a row apart */
    GLTAP_FACE_X_LAST,
    GLTAP_FACE_Y_FIRST, /* rows, a slice apart */
    GLTAP_FACE_Y_LAST,
    GLTAP_FACE_Z_FIRST, /* one contiguous slice */
    GLTAP_FACE_Z_LAST,
    GLTAP_FACE_MAX_ENUM = 0x7fffffff
} gltap_face;

typedef enum gltap_face_copier {
    GLTAP_FACE_COPIER_3D,     /* cudaMemcpy3D */
    GLTAP_FACE_COPIER_2D,     /* cudaMemcpy2D */
    GLTAP_FACE_COPIER_GATHER, /* a gather kernel, then one contiguous copy */
    GLTAP_FACE_COPIER_MAX_ENUM = 0x7fffffff
} gltap_face_copier;

typedef enum gltap_grade {
    GLTAP_GRADE_UNKNOWN, /* too few figures to tell */
    GLTAP_GRADE_NORMAL,
    GLTAP_GRADE_SLOW,        /* well below what this hardware normally does */
    GLTAP_GRADE_REDUCED,     /* the link has fewer lanes or a lower generation than the GPU */
    GLTAP_GRADE_THUNDERBOLT, /* the link is an external one, or like one */
    GLTAP_GRADE_MAX_ENUM = 0x7fffffff
} gltap_grade;

#define GLTAP_VENDOR_NVIDIA 0x10de

/* A plain value: copy it freely. CUDA and EGL number the same GPUs differently. */
typedef struct gltap_device {
    char name[256];
    char pci_address[32]; /* such as "0000:01:00.0", or empty */
    uint8_t uuid[16];     /* all zero if unknown */
    int index;            /* in gltap_device_list's order */
    int cuda_index;       /* for cudaSetDevice; -1 if CUDA does not see it */
    int egl_index;        /* in eglQueryDevicesEXT's order; -1 if EGL does not see it */
    void *egl_device;     /* an EGLDeviceEXT for eglGetPlatformDisplay, or NULL */
    bool software;        /* the processor does the drawing */
    uint64_t memory_bytes;
    int bus_bits, memory_clock_khz;
    double peak_rate;     /* its memory bandwidth, calculated by gltap_peak_rate */
    double measured_rate; /* bytes read plus written; 0 until gltap_device_measure */
    uint64_t pci_vendor;  /* its maker's PCI id, such as GLTAP_VENDOR_NVIDIA */
    uint64_t reserved[15];
} gltap_device;

/* What "best" means. Zeroed: the greatest calculated memory bandwidth. */
typedef struct gltap_criteria {
    bool measured;  /* go by measured_rate, not peak_rate */
    bool needs_egl; /* pass over the devices that EGL does not see */
    uint64_t reserved[4];
} gltap_criteria;

/* A PCI Express link. */
typedef struct gltap_link {
    int generation, width;         /* as it ran when it was read */
    int max_generation, max_width; /* the greatest that the GPU offers */
    bool under_load;               /* if not, power saving may have lowered the first two */
    bool external;                 /* the system says that the GPU is behind an external port */
    const char *source;            /* "nvml" or "sysfs", static; NULL if the link is unknown */
    uint64_t reserved[8];
} gltap_link;

/* The times of one copy, which was repeated after a warm-up. */
typedef struct gltap_timing {
    uint64_t bytes; /* moved by each; within a device, those read plus those written */
    int repeats;
    int64_t median_ns, least_ns, most_ns; /* between two events on the device */
    int64_t call_ns;                      /* the median time that the calling thread was held */
    double rate;                          /* bytes over median_ns */
    uint64_t reserved[8];
} gltap_timing;

typedef struct gltap_verdict {
    gltap_grade grade;
    double normal_least, normal_most; /* the rates to expect of this hardware */
    char text[768];                   /* the verdict and what to do, for people */
    uint64_t reserved[8];
} gltap_verdict;

/* ---- Finding devices. ---- */

/* Lists what CUDA, EGL and sysfs know of, each device once: usable GPUs by PCI address, software
 * renderers, then the GPUs that neither CUDA nor EGL sees. EGL is asked only if the process has
 * loaded it. Makes no context. Fills up to `capacity` entries (`devices` may be NULL if that is 0);
 * `*count` is how many there are, at most 64.
 * Errors: MEMORY. */
GLTAP_API gltap_status gltap_device_list(gltap_device *devices, int capacity, int *count);

/* The listed device that gltap_device_rank picks. `criteria` may be NULL. With `measured` it
 * measures each GPU first, and passes over those on which that fails.
 * Errors: UNSUPPORTED if no device qualifies; with `measured`, the last error of
 *   gltap_device_measure if none could be measured; MEMORY. */
GLTAP_API gltap_status gltap_device_best(const gltap_criteria *criteria, gltap_device *best);

/* Errors: UNSUPPORTED, with the reason, if CUDA sees no GPU or gltap was built without it. */
GLTAP_API gltap_status gltap_device_check_cuda(void);

/* Reads the link from NVML, which is loaded for the purpose, or else from sysfs. `load` is
 * optional: it is called on this thread again and again for a quarter of a second, and should
 * start a transfer each time. gltap_meter_link brings a load of its own.
 * Errors: UNSUPPORTED if neither knows the link; `*link` then has no figures. */
GLTAP_API gltap_status gltap_device_link(const gltap_device *device, void (*load)(void *user),
                                         void *user, gltap_link *link);

/* Sets `measured_rate`, by a meter of its own and GLTAP_COPIER_MEMCPY. Takes about a second.
 * Errors: as gltap_meter_open and gltap_meter_copy. */
GLTAP_API gltap_status gltap_device_measure(gltap_device *device);

/* ---- Measuring. ----
 * A meter serves one thread at a time. Each call blocks, loads the GPU, and compares every copied
 * byte with what it should be.
 * Errors of all: MEMORY; DEVICE, also for a wrong byte. `*timing` is then zero. */

/* Errors: UNSUPPORTED if CUDA does not see the device. After any error `*meter` is NULL.
 * Lifetime: until gltap_meter_close. */
GLTAP_API gltap_status gltap_meter_open(const gltap_device *device, gltap_meter **meter);

/* Frees all that the meter took, its context too. NULL is fine. */
GLTAP_API void gltap_meter_close(gltap_meter *meter);

/* Times a copy across the link. `size` is a multiple of 8, from 8 bytes to 1 GiB. */
GLTAP_API gltap_status gltap_meter_transfer(gltap_meter *meter, gltap_direction direction,
                                            gltap_host_memory memory, size_t size,
                                            gltap_timing *timing);

/* Times a copy within the device. Its two buffers have 1 GiB each, or less if memory is short.
 * Errors: MEMORY if there is no room for buffers of four times the cache. */
GLTAP_API gltap_status gltap_meter_copy(gltap_meter *meter, gltap_copier copier,
                                        gltap_timing *timing);

/* Times a copy of one face of 256 x 256 x 256 doubles to pinned host memory. It uses the blocking
 * calls or, with `on_stream`, their Async forms. */
GLTAP_API gltap_status gltap_meter_face(gltap_meter *meter, gltap_face face,
                                        gltap_face_copier copier, bool on_stream,
                                        gltap_timing *timing);

/* As gltap_device_link, while copies keep the link busy. */
GLTAP_API gltap_status gltap_meter_link(gltap_meter *meter, gltap_link *link);

/* ---- Pure functions of the figures. They need no GPU. ---- */

/* Two transfers a clock over the whole bus. 0 unless both are positive. */
GLTAP_API double gltap_peak_rate(int bus_bits, int memory_clock_khz);

/* What the lanes carry one way, packet headers included. 0 for a generation outside 1 to 6, or a
 * width outside 1 to 32. */
GLTAP_API double gltap_link_rate(int generation, int width);

/* The bytes of a frame whose rows are packed tight. For JPEG it is the most that a file of the
 * default quality can take, which is many times what a real picture takes.
 * Errors: ARGUMENT for GLTAP_FORMAT_RAW, and for a size that a tap would refuse. */
GLTAP_API gltap_status gltap_frame_bytes(gltap_format format, int width, int height, size_t *bytes);

/* The position in `devices` of the best. `criteria` may be NULL. The greater rate wins; ties go to
 * hardware, then to more memory, then to the earlier. One that neither CUDA nor EGL sees never
 * wins, nor, with `measured`, does one that was not measured.
 * Errors: UNSUPPORTED if none qualifies; `*best` is then -1. */
GLTAP_API gltap_status gltap_device_rank(const gltap_device *devices, int count,
                                         const gltap_criteria *criteria, int *best);

/* Is `pinned_rate`, of large copies to or from pinned memory, right for this link? Any figure may
 * be 0. */
GLTAP_API gltap_status gltap_judge_link(const gltap_link *link, double pinned_rate,
                                        gltap_verdict *verdict);

/* Is `rate`, of a copy within a device and counting bytes read and written, right for its peak? */
GLTAP_API gltap_status gltap_judge_copy(double rate, double peak_rate, gltap_verdict *verdict);

/* Lower-case names, such as "to-host", "write-combined", "kernel", "x-first", "gather" and "slow".
 * A value that the enum lacks gives "unknown". The strings are static. */
GLTAP_API const char *gltap_direction_name(gltap_direction direction);
GLTAP_API const char *gltap_host_memory_name(gltap_host_memory memory);
GLTAP_API const char *gltap_copier_name(gltap_copier copier);
GLTAP_API const char *gltap_face_name(gltap_face face);
GLTAP_API const char *gltap_face_copier_name(gltap_face_copier copier);
GLTAP_API const char *gltap_grade_name(gltap_grade grade);

#ifdef __cplusplus
}
#endif
#endif
