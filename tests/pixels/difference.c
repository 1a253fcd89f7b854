/* How far a frame may be from the reference, and words for one that is further. */
#include "reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What filtering in single precision may add to a float within -2..4. */
static const double float_slack = 0x1p-15;
/* Of a metric depth, as a share of it. */
static const double distance_slack = 5e-7;

static char message[400];

struct place {
    int plane, row, column, channel;
};

static bool field_differs(const char *name, int plane, int64_t actual, int64_t expected) {
    if (actual == expected)
        return false;
    int used = plane < 0 ? 0 : snprintf(message, sizeof message, "plane %d: ", plane);
    snprintf(message + used, sizeof message - used, "%s is %" PRId64 ", not %" PRId64, name, actual,
             expected);
    return true;
}

#define DIFFERS(plane, field)                                                                      \
    field_differs(#field, plane, (int64_t)actual->field, (int64_t)expected->field)

static bool plane_description_differs(int plane, const gltap_plane *actual,
                                      const gltap_plane *expected) {
    return DIFFERS(plane, channels) || DIFFERS(plane, sample_bytes) || DIFFERS(plane, sample) ||
           DIFFERS(plane, rows) || DIFFERS(plane, row_bytes) || DIFFERS(plane, stride);
}

static bool layout_differs(const gltap_frame *actual, const gltap_frame *expected) {
    if (DIFFERS(-1, width) || DIFFERS(-1, height) || DIFFERS(-1, layers) || DIFFERS(-1, format) ||
        DIFFERS(-1, bottom_up) || DIFFERS(-1, plane_count))
        return true;
    if (reference_is_yuv(expected->format) && (DIFFERS(-1, matrix) || DIFFERS(-1, full_range)))
        return true;
    for (int plane = 0; plane < expected->plane_count; plane++)
        if (plane_description_differs(plane, &actual->planes[plane], &expected->planes[plane]))
            return true;
    return DIFFERS(-1, size);
}

static bool description_differs(const gltap_frame *actual, const gltap_frame *expected) {
    if (layout_differs(actual, expected))
        return true;
    for (int plane = 0; plane < expected->plane_count; plane++)
        if (field_differs("offset", plane, actual->planes[plane].data - actual->data,
                          expected->planes[plane].data - expected->data))
            return true;
    return DIFFERS(-1, pts) || DIFFERS(-1, tag);
}

const char *reference_layout_difference(const struct reference *reference,
                                        const gltap_frame *frame) {
    if (layout_differs(frame, &reference->frame))
        return message;
    bool points = frame->data || frame->next;
    for (int plane = 0; plane < frame->plane_count; plane++)
        points = points || frame->planes[plane].data;
    return points ? "a pointer is not NULL" : NULL;
}

static uint32_t sample_at(const gltap_frame *frame, struct place place) {
    const gltap_plane *plane = &frame->planes[place.plane];
    uint32_t bits = 0;
    memcpy(&bits,
           plane->data + place.row * plane->stride +
               ((size_t)place.column * plane->channels + place.channel) * plane->sample_bytes,
           plane->sample_bytes);
    return bits;
}

static double sample_value(const gltap_plane *plane, uint32_t bits) {
    if (plane->sample != GLTAP_SAMPLE_FLOAT)
        return bits;
    if (plane->sample_bytes == 2)
        return half_value((uint16_t)bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Chroma at a bar's edge is mixed with the picture's, so only the first plane has exact bars. */
static bool in_bar(const struct reference *reference, struct place place) {
    const gltap_frame *frame = &reference->frame;
    int row = place.row % frame->height;
    int y = (frame->bottom_up ? frame->height - 1 - row : row) - reference->picture.y;
    int x = place.column - reference->picture.x;
    return place.plane == 0 &&
           (x < 0 || y < 0 || x >= reference->picture.width || y >= reference->picture.height);
}

/* The planes themselves are exact. */
static bool is_close_distance(const struct reference *reference, double actual, double expected) {
    bool between = expected > reference->depth_near && expected < reference->depth_far;
    return between && actual >= reference->depth_near && actual <= reference->depth_far &&
           fabs(actual - expected) <= distance_slack * expected;
}

/* A small alpha magnifies what filtering adds, and next to 0 that decides whether it divides. */
static double quotient_slack(const struct reference *reference, struct place place,
                             double expected) {
    const gltap_plane *plane = &reference->frame.planes[0];
    place.channel = 3;
    double alpha = fabs(sample_value(plane, sample_at(&reference->frame, place)));
    if (alpha <= float_slack)
        return INFINITY;
    return plane->sample == GLTAP_SAMPLE_FLOAT ? float_slack * (1 + fabs(expected)) / alpha : 0;
}

static bool is_close(const struct reference *reference, struct place place, uint32_t actual,
                     uint32_t expected) {
    gltap_format format = reference->frame.format;
    const gltap_plane *plane = &reference->frame.planes[place.plane];
    int64_t distance = llabs((int64_t)actual - expected);
    double actual_value = sample_value(plane, actual);
    double expected_value = sample_value(plane, expected);
    if (format != GLTAP_FORMAT_RAW && isnan(expected_value))
        return isnan(actual_value);
    if (in_bar(reference, place) || (place.channel == 3 && !reference->keep_alpha))
        return false;
    if (reference_is_yuv(format))
        return distance == (format == GLTAP_FORMAT_P010 ? 64 : 1);
    if (reference->depth_far > 0)
        return is_close_distance(reference, actual_value, expected_value);
    if (reference->scaled && reference->straight && place.channel < 3 &&
        fabs(actual_value - expected_value) <= quotient_slack(reference, place, expected_value))
        return true;
    return reference->scaled &&
           (distance == 1 || fabs(actual_value - expected_value) <= float_slack);
}

struct findings {
    size_t wrong;
    struct place first, last;
    double largest;
};

static void compare_row(const struct reference *reference, const gltap_frame *frame,
                        struct place place, struct findings *findings) {
    const gltap_plane *plane = &frame->planes[place.plane];
    int columns = (int)(plane->row_bytes / plane->sample_bytes / plane->channels);
    for (place.column = 0; place.column < columns; place.column++)
        for (place.channel = 0; place.channel < plane->channels; place.channel++) {
            uint32_t actual = sample_at(frame, place);
            uint32_t expected = sample_at(&reference->frame, place);
            if (actual == expected || is_close(reference, place, actual, expected))
                continue;
            if (!findings->wrong++)
                findings->first = place;
            findings->last = place;
            findings->largest = fmax(findings->largest, fabs(sample_value(plane, actual) -
                                                             sample_value(plane, expected)));
        }
}

static const char *describe(const struct reference *reference, const gltap_frame *frame,
                            const struct findings *findings) {
    struct place first = findings->first;
    const gltap_plane *plane = &frame->planes[first.plane];
    uint32_t actual = sample_at(frame, first);
    uint32_t expected = sample_at(&reference->frame, first);
    snprintf(message, sizeof message,
             "%zu wrong samples in a %dx%dx%d frame, off by up to %.9g; first: plane %d (%d, %d) "
             "channel %d is %.10g (0x%x), not %.10g (0x%x); last: plane %d (%d, %d)",
             findings->wrong, frame->width, frame->height, frame->layers, findings->largest,
             first.plane, first.column, first.row, first.channel, sample_value(plane, actual),
             actual, sample_value(plane, expected), expected, findings->last.plane,
             findings->last.column, findings->last.row);
    return message;
}

const char *reference_difference(const struct reference *reference, const gltap_frame *frame) {
    if (description_differs(frame, &reference->frame))
        return message;
    struct findings findings = {0};
    for (int index = 0; index < frame->plane_count; index++) {
        const gltap_plane *plane = &frame->planes[index];
        for (int row = 0; row < plane->rows; row++) {
            const uint8_t *actual = plane->data + row * plane->stride;
            const uint8_t *expected = reference->frame.planes[index].data + row * plane->stride;
            if (memcmp(actual, expected, plane->row_bytes) != 0)
                compare_row(reference, frame, (struct place){index, row, 0, 0}, &findings);
            if (!findings.wrong && memcmp(actual + plane->row_bytes, expected + plane->row_bytes,
                                          plane->stride - plane->row_bytes) != 0) {
                snprintf(message, sizeof message, "plane %d: the padding of row %d is not zero",
                         index, row);
                return message;
            }
        }
    }
    return findings.wrong ? describe(reference, frame, &findings) : NULL;
}
