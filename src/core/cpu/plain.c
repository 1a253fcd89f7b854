/* The kernels in plain C: what the others must match, and what finishes their rows. */
#include "core/cpu/kernels.h"
#include "core/cpu/numbers.h"

static void copy(uint8_t *to, const uint8_t *from, size_t size) {
    memcpy(to, from, size);
}

static void fence(void) {
    /* Ordinary stores are ordered by the lock that publishes the frame. */
}

static void swizzle(uint8_t *to, const uint8_t *from, size_t pixels, struct swizzle how) {
    /* Masks made from bytes let whole words do the work in either byte order. */
    const uint32_t alpha = load_sample((const uint8_t[]){0, 0, 0, how.opaque ? 255 : 0}, 4);
    const uint32_t moved = how.swap ? load_sample((const uint8_t[]){255, 0, 255, 0}, 4) : 0;
    for (size_t x = 0; x < pixels; x++) {
        const uint32_t pixel = load_sample(from + 4 * x, 4);
        const uint32_t turned = pixel << 16 | pixel >> 16;
        store_sample(to + 4 * x, 4, (turned & moved) | (pixel & ~moved) | alpha);
    }
}

static void unpremultiply(uint8_t *to, const uint8_t *from, size_t pixels) {
    for (size_t x = 0; x < pixels; x++, to += 4, from += 4) {
        const uint32_t divisor = from[3] ? from[3] : 255;
        for (size_t channel = 0; channel < 3; channel++) {
            const uint32_t code = (from[channel] * 255U + divisor / 2) / divisor;
            to[channel] = (uint8_t)(code < 255 ? code : 255);
        }
        to[3] = from[3];
    }
}

static void drop_alpha(uint8_t *to, const uint8_t *from, size_t pixels, bool swap) {
    const size_t first = swap ? 2 : 0;
    for (size_t x = 0; x < pixels; x++, to += 3, from += 4) {
        to[0] = from[first];
        to[1] = from[1];
        to[2] = from[2 - first];
    }
}

/* Full-range chroma reaches 255.5, which rounds past a byte. Nothing falls below 0. */
static uint8_t saturate(int32_t code) {
    return (uint8_t)(code < 255 ? code : 255);
}

static int32_t dot(struct weights weights, int32_t red, int32_t green, int32_t blue) {
    return weights.red * red + weights.green * green + weights.blue * blue;
}

static void weigh(uint8_t *to, const uint8_t *from, size_t pixels, const struct weights *weights) {
    const struct weights row = *weights;
    for (size_t x = 0; x < pixels; x++, from += 4)
        to[x] = saturate((dot(row, from[0], from[1], from[2]) + row.offset) >> WEIGHT_BITS);
}

static int32_t neighbourhood(const uint8_t *upper, const uint8_t *lower) {
    return upper[-4] + lower[-4] + 2 * (upper[0] + lower[0]) + upper[4] + lower[4];
}

static void subsample(struct chroma_row to, const uint8_t *upper, const uint8_t *lower,
                      size_t samples, const struct weights weights[2]) {
    const struct weights cb = weights[0];
    const struct weights cr = weights[1];
    for (size_t i = 0; i < samples; i++, upper += 8, lower += 8) {
        const int32_t red = neighbourhood(upper, lower);
        const int32_t green = neighbourhood(upper + 1, lower + 1);
        const int32_t blue = neighbourhood(upper + 2, lower + 2);
        to.cb[i * to.step] = saturate((dot(cb, red, green, blue) + 8 * cb.offset) >> CHROMA_BITS);
        to.cr[i * to.step] = saturate((dot(cr, red, green, blue) + 8 * cr.offset) >> CHROMA_BITS);
    }
}

static uint32_t deep_code(const float weights[4], const float colour[3]) {
    const int32_t code = (int32_t)(weights[0] * colour[0] + weights[1] * colour[1] +
                                   weights[2] * colour[2] + (weights[3] + 0.5F));
    return (uint32_t)(code < 1023 ? code : 1023) << 6;
}

static void weigh_deep(uint8_t *restrict to, float *restrict from, size_t pixels,
                       const float weights[restrict 4]) {
    for (size_t i = 0; i < 4 * pixels; i++)
        from[i] = clamp_unit(from[i]);
    for (size_t x = 0; x < pixels; x++)
        store_sample(to + 2 * x, 2, deep_code(weights, from + 4 * x));
}

static void subsample_deep(uint8_t *restrict to, const float *upper, const float *lower,
                           size_t samples, const float yuv[restrict 3][4]) {
    for (size_t i = 0; i < samples; i++, upper += 8, lower += 8) {
        float mean[4];
        for (int at = 0; at < 4; at++) {
            const float sides = (upper[at - 4] + lower[at - 4]) + (upper[at + 4] + lower[at + 4]);
            mean[at] = sides * 0.125F + (upper[at] + lower[at]) * 0.25F;
        }
        store_sample(to + 4 * i, 2, deep_code(yuv[1], mean));
        store_sample(to + 4 * i + 2, 2, deep_code(yuv[2], mean));
    }
}

static void add_bytes(float *sums, const uint8_t *from, size_t count, float weight) {
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * (float)from[i];
}

static void floats_to_bytes(uint8_t *to, const float *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = (uint8_t)((double)clamp_unit(from[i]) * 255 + 0.5);
}

static uint32_t quieten(uint32_t half) {
    return (half & 0x7fffU) > HALF_INFINITY ? half | HALF_QUIET : half;
}

void gltap_cpu_halves_to_floats(float *to, const uint8_t *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = float_of_bits(widen_half(quieten(load_sample(from + 2 * i, 2))));
}

void gltap_cpu_floats_to_halves(uint8_t *to, const float *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        store_sample(to + 2 * i, 2, quieten(narrow_to_half(bits_of_float(from[i]))));
}

const struct kernels gltap_cpu_plain = {
    .copy = copy,
    .fence = fence,
    .unpremultiply = unpremultiply,
    .swizzle = swizzle,
    .drop_alpha = drop_alpha,
    .weigh = weigh,
    .subsample = subsample,
    .weigh_deep = weigh_deep,
    .subsample_deep = subsample_deep,
    .add_bytes = add_bytes,
    .floats_to_bytes = floats_to_bytes,
    .halves_to_floats = gltap_cpu_halves_to_floats,
    .floats_to_halves = gltap_cpu_floats_to_halves,
};
