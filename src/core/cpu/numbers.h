/* Single samples: loading and storing them at any address, and converting between their types. */
#ifndef GLTAP_CPU_NUMBERS_H
#define GLTAP_CPU_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HALF_ONE 0x3c00U
#define HALF_INFINITY 0x7c00U
#define HALF_QUIET 0x0200U
#define FLOAT_ONE 0x3f800000U
#define FLOAT_INFINITY 0x7f800000U
/* What moves an exponent from a half's bias to a float's. */
#define FLOAT_REBIAS ((127U - 15U) << 23)

/* `size` is 1, 2 or 4. */
static inline uint32_t load_sample(const uint8_t *from, size_t size) {
    if (size == 4) {
        uint32_t word;
        memcpy(&word, from, sizeof word);
        return word;
    }
    if (size == 2) {
        uint16_t pair;
        memcpy(&pair, from, sizeof pair);
        return pair;
    }
    return *from;
}

/* Stores the low `size` bytes of `value`. */
static inline void store_sample(uint8_t *to, size_t size, uint32_t value) {
    if (size == 4) {
        memcpy(to, &value, sizeof value);
    } else if (size == 2) {
        const uint16_t pair = (uint16_t)value;
        memcpy(to, &pair, sizeof pair);
    } else {
        *to = (uint8_t)value;
    }
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Written so that NaN becomes 0. */
static inline float clamp_unit(float value) {
    const float positive = value > 0.0F ? value : 0.0F;
    return positive < 1.0F ? positive : 1.0F;
}

/* The half conversions do no arithmetic on subnormal floats, which the application may have told
 * this thread to flush. Both keep a NaN's payload, as far as it fits. */
static inline uint32_t widen_half(uint32_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t magnitude = half & 0x7fffU;
    if (magnitude < 0x400U)
        return sign | bits_of_float((float)magnitude * 0x1p-24F);
    if (magnitude >= HALF_INFINITY)
        return sign | FLOAT_INFINITY | magnitude << 13;
    return sign | ((magnitude << 13) + FLOAT_REBIAS);
}

static inline uint32_t shift_to_nearest_even(uint32_t value, uint32_t shift) {
    return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

static inline uint32_t narrow_to_half(uint32_t bits) {
    const uint32_t sign = bits >> 16 & 0x8000U;
    const uint32_t magnitude = bits & 0x7fffffffU;
    if (magnitude > FLOAT_INFINITY) {
        const uint32_t payload = magnitude >> 13 & 0x3ffU;
        return sign | HALF_INFINITY | (payload ? payload : HALF_QUIET);
    }
    if (magnitude >= bits_of_float(0x1p16F))
        return sign | HALF_INFINITY;
    if (magnitude >= bits_of_float(0x1p-14F))
        return sign | shift_to_nearest_even(magnitude - FLOAT_REBIAS, 13);
    if (magnitude < bits_of_float(0x1p-25F))
        return sign;
    const uint32_t significand = (magnitude & 0x7fffffU) | 0x800000U;
    return sign | shift_to_nearest_even(significand, 126 - (magnitude >> 23));
}

#endif
