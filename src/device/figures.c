/* Arithmetic, ranking and names: all pure. */
#include "device/sources.h"

#include <string.h>

double gltap_peak_rate(int bus_bits, int memory_clock_khz) {
    return bus_bits > 0 && memory_clock_khz > 0 ? 2e3 * memory_clock_khz * bus_bits / 8 : 0;
}

double gltap_link_rate(int generation, int width) {
    /* Transfers a second, less the line code: 8b/10b, then 128b/130b, then flits of 256 bytes. */
    static const double lane_bits[] = {2.5e9 * 8 / 10,   5e9 * 8 / 10,     8e9 * 128 / 130,
                                       16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
    if (generation < 1 || generation > (int)COUNT(lane_bits) || width < 1 || width > 32)
        return 0;
    return lane_bits[generation - 1] / 8 * width;
}

gltap_status gltap_frame_bytes(gltap_format format, int width, int height, size_t *bytes) {
    if (!bytes)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_frame_bytes needs `bytes`");
    gltap_frame frame;
    const gltap_status status =
        gltap_frame_layout(&(gltap_config){.format = format}, width, height, NULL, &frame);
    *bytes = frame.size;
    return status;
}

static bool qualifies(const gltap_device *device, const gltap_criteria *criteria) {
    if (criteria->measured && !(device->measured_rate > 0))
        return false;
    return device->egl_index >= 0 || (!criteria->needs_egl && device->cuda_index >= 0);
}

static bool beats(const gltap_device *one, const gltap_device *other, bool measured) {
    const double lead =
        measured ? one->measured_rate - other->measured_rate : one->peak_rate - other->peak_rate;
    if (lead != 0)
        return lead > 0;
    if (one->software != other->software)
        return other->software;
    return one->memory_bytes > other->memory_bytes;
}

gltap_status gltap_device_rank(const gltap_device *devices, int count,
                               const gltap_criteria *criteria, int *best) {
    static const gltap_criteria defaults;
    if (!best || count < 0 || (count > 0 && !devices))
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_device_rank needs `best`, and `count` devices");
    *best = -1;
    criteria = criteria ? criteria : &defaults;
    if (memcmp(criteria->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_criteria's `reserved` must be zero");
    for (int i = 0; i < count; i++) {
        if (qualifies(&devices[i], criteria) &&
            (*best < 0 || beats(&devices[i], &devices[*best], criteria->measured)))
            *best = i;
    }
    if (*best >= 0)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_UNSUPPORTED, "%s device%s; `gltap devices` shows what there is",
                criteria->needs_egl ? "EGL sees no" : "neither CUDA nor EGL sees a",
                criteria->measured ? " that has been measured" : "");
}

#define RETURN_NAME(value, ...)                                                                    \
    static const char *const names[] = {__VA_ARGS__};                                              \
    return (unsigned)(value) < COUNT(names) ? names[value] : "unknown"

const char *gltap_direction_name(gltap_direction direction) {
    RETURN_NAME(direction, "to-host", "to-device");
}

const char *gltap_host_memory_name(gltap_host_memory memory) {
    RETURN_NAME(memory, "pinned", "pageable", "write-combined");
}

const char *gltap_copier_name(gltap_copier copier) {
    RETURN_NAME(copier, "memcpy", "kernel");
}

const char *gltap_face_name(gltap_face face) {
    RETURN_NAME(face, "x-first", "x-last", "y-first", "y-last", "z-first", "z-last");
}

const char *gltap_face_copier_name(gltap_face_copier copier) {
    RETURN_NAME(copier, "memcpy-3d", "memcpy-2d", "gather");
}

const char *gltap_grade_name(gltap_grade grade) {
    RETURN_NAME(grade, "unknown", "normal", "slow", "reduced", "thunderbolt");
}
