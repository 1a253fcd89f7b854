/* A row of the source, from its encoding to RGBA floats. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

/* The largest value of each channel: as it was read, and as the source stores it. */
struct ranges {
    uint32_t read[4], stored[4];
    bool widened;
};

static struct ranges find_ranges(const struct pixels *source, int colour_bits, int alpha_bits) {
    struct ranges ranges = {.widened = false};
    for (int channel = 0; channel < 4; channel++) {
        const int read = channel < 3 ? colour_bits : alpha_bits;
        const int stored = source->bits[channel];
        const bool widened = stored > 0 && stored < read;
        ranges.read[channel] = (1U << read) - 1;
        ranges.stored[channel] = (1U << (widened ? stored : read)) - 1;
        ranges.widened |= widened;
    }
    return ranges;
}

/* Turns whole numbers into 0..1. Only a division rounds correctly; a reciprocal does not. */
static void normalise(float *row, size_t pixels, struct ranges ranges) {
    float largest[4];
    double narrowing[4];
    for (size_t channel = 0; channel < 4; channel++) {
        largest[channel] = (float)ranges.stored[channel];
        narrowing[channel] = (double)ranges.stored[channel] / ranges.read[channel];
    }
    if (ranges.widened)
        for (float *pixel = row; pixel < row + 4 * pixels; pixel += 4)
            for (size_t channel = 0; channel < 4; channel++)
                pixel[channel] = (float)(int32_t)(pixel[channel] * narrowing[channel] + 0.5);
    for (float *pixel = row; pixel < row + 4 * pixels; pixel += 4)
        for (size_t channel = 0; channel < 4; channel++)
            pixel[channel] /= largest[channel];
}

static inline void unpack_samples(float *restrict to, const uint8_t *restrict from, size_t count,
                                  size_t size) {
    for (size_t i = 0; i < count; i++)
        to[i] = (float)(int32_t)load_sample(from + size * i, size);
}

static void unpack_words(float *restrict to, const uint8_t *restrict from, size_t pixels) {
    for (size_t x = 0; x < pixels; x++) {
        const uint32_t word = load_sample(from + 4 * x, 4);
        for (size_t channel = 0; channel < 4; channel++)
            to[4 * x + channel] = (float)(int32_t)(word >> (10 * channel) & 0x3ffU);
    }
}

static inline void decode_signed(float *restrict to, const uint8_t *restrict from, size_t count,
                                 size_t size) {
    const int32_t sign = 1 << (8 * size - 1);
    for (size_t i = 0; i < count; i++) {
        const int32_t sample = ((int32_t)load_sample(from + size * i, size) ^ sign) - sign;
        to[i] = (float)(sample > -sign ? sample : 1 - sign) / (float)(sign - 1);
    }
}

void gltap_cpu_decode(const struct conversion *conversion, float *to, const uint8_t *from) {
    const struct pixels *source = &conversion->recipe->source;
    const size_t pixels = (size_t)source->width;
    switch (source->encoding) {
    case ENCODING_UNORM8:
        unpack_samples(to, from, 4 * pixels, 1);
        normalise(to, pixels, find_ranges(source, 8, 8));
        break;
    case ENCODING_UNORM10:
        unpack_words(to, from, pixels);
        normalise(to, pixels, find_ranges(source, 10, 2));
        break;
    case ENCODING_UNORM16:
        unpack_samples(to, from, 4 * pixels, 2);
        normalise(to, pixels, find_ranges(source, 16, 16));
        break;
    case ENCODING_SNORM8:
        decode_signed(to, from, 4 * pixels, 1);
        break;
    case ENCODING_SNORM16:
        decode_signed(to, from, 4 * pixels, 2);
        break;
    case ENCODING_HALF:
        conversion->kernels->halves_to_floats(to, from, 4 * pixels);
        break;
    default:
        memcpy(to, from, 4 * pixels * sizeof *to);
    }
}
