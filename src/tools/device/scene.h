/* A GL context with a picture whose every byte is known, and timed ways of reading it back.
 * The times are the host's, since each ends when the host has the pixels. */
#ifndef GLTAP_TOOLS_DEVICE_SCENE_H
#define GLTAP_TOOLS_DEVICE_SCENE_H

#include "tools/common/headless.h"
#include "tools/device/report.h"

typedef struct region {
    int x, y, width, height;
} region;

typedef struct scene {
    headless gl;
    bool software;
    region whole;
    GLuint textures[2], framebuffers[2], buffer; /* the original, then the frame */
    uint8_t *expected, *received;                /* a frame each, bottom row first */
    uint8_t number;                              /* of the frame drawn last */
    gltap *tap;                                  /* by the method that AUTO picks */
} scene;

/* Medians, in milliseconds. */
typedef struct reading {
    double wait_ms, transfer_ms, copy_ms, total_ms;
    double read_rate; /* bytes a second at which the CPU reads the memory that they arrive in */
} reading;

typedef enum read_way {
    READ_PBO,  /* glReadPixels to a PBO, map, memcpy; only of the whole frame */
    READ_ROWS, /* one glReadPixels a row */
    READ_TAP,
} read_way;

/* `device` may be NULL, for the first GPU. Reports what is missing if it fails. Close it either
 * way. */
bool scene_open(scene *view, report *self, const gltap_device *device, int width, int height);
void scene_close(scene *view);

/* The listed device that the context runs on; false if that cannot be told. */
bool scene_device(const scene *view, const gltap_device *devices, int count, gltap_device *device);

/* Draws and reads frames for about half a second, and checks each. Reports a failure. */
bool scene_measure(scene *view, report *self, read_way way, region part, reading *result);

/* A load for gltap_device_link; `user` is the scene. */
void scene_load(void *user);

static inline size_t region_bytes(region part) {
    return (size_t)part.width * (size_t)part.height * 4;
}

#endif
