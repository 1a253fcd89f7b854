/* Rows whose samples are never mixed: DEPTH32F, RAW, and floats that keep their layout. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

#include <float.h>

static size_t frame_pixel_bytes(const gltap_frame *frame) {
    return frame->planes[0].row_bytes / (size_t)frame->width;
}

void gltap_cpu_pass_row(const struct conversion *conversion, uint8_t *to, const uint8_t *from,
                        size_t pixels, uint32_t keep, uint32_t set) {
    const size_t pixel_bytes = frame_pixel_bytes(&conversion->recipe->frame);
    const size_t size = (size_t)conversion->recipe->frame.planes[0].sample_bytes;
    const bool changes = keep != UINT32_MAX || set != 0;
    if (to != from) {
        if (changes || conversion->pixels == conversion->frame)
            memcpy(to, from, pixels * pixel_bytes);
        else
            conversion->kernels->copy(to, from, pixels * pixel_bytes);
    }
    if (changes)
        for (size_t at = pixel_bytes - size; at < pixels * pixel_bytes; at += pixel_bytes)
            store_sample(to + at, size, (load_sample(to + at, size) & keep) | set);
}

/* For more bits than a float holds, where even a division of doubles would round twice. In binary,
 * depth / (2^bits - 1) is `depth` repeated for ever: twice is enough, with a last bit set to stand
 * for the rest. */
static float deep_depth(uint64_t depth, int bits) {
    const uint64_t twice = depth << bits | depth | (depth != 0);
    const float unit = 1 / (float)(UINT64_C(1) << bits);
    return (float)twice * unit * unit;
}

static void convert_depth(const struct pixels *source, uint8_t *to, const uint8_t *from,
                          size_t pixels) {
    const size_t size = (size_t)source->sample_bytes;
    const size_t step = pixel_bytes_of(source);
    const int bits = source->bits[0];
    const int shift = 8 * source->sample_bytes - bits;
    const float largest = (float)(UINT32_MAX >> (32 - bits));
    for (size_t x = 0; x < pixels; x++) {
        const uint32_t depth = load_sample(from + x * step, size) >> shift;
        const float value = bits <= 24 ? (float)depth / largest : deep_depth(depth, bits);
        store_sample(to + 4 * x, 4, bits_of_float(value));
    }
}

/* 1 at the near plane and 0 at the far one. A float may lie beyond either, or be NaN. */
static double nearness(const struct pixels *source, uint32_t sample, bool reversed) {
    if (source->encoding == ENCODING_DEPTH_FLOAT)
        return reversed ? float_of_bits(sample) : 1 - (double)float_of_bits(sample);
    const uint32_t largest = UINT32_MAX >> (32 - source->bits[0]);
    const uint32_t depth = sample >> (8 * source->sample_bytes - source->bits[0]);
    return (reversed ? depth : largest - depth) * (1.0 / largest);
}

static void convert_to_distance(const struct recipe *recipe, uint8_t *to, const uint8_t *from,
                                size_t pixels) {
    const struct pixels source = recipe->source;
    const struct camera camera = recipe->camera;
    const double ratio = (double)camera.near_plane / camera.far_plane;
    for (size_t x = 0; x < pixels; x++, from += pixel_bytes_of(&source)) {
        const double share =
            nearness(&source, load_sample(from, (size_t)source.sample_bytes), camera.reversed);
        float distance = camera.far_plane;
        if (share >= FLT_MIN)
            distance = (float)(camera.near_plane / (share < 1 ? ratio + share * (1 - ratio) : 1));
        store_sample(to + 4 * x, 4, bits_of_float(distance));
    }
}

static uint32_t last_channel_mask(const struct pixels *source) {
    const bool masked = source->encoding == ENCODING_RAW && source->sample_bytes == 4 &&
                        source->last_channel_mask != 0;
    return masked ? source->last_channel_mask : UINT32_MAX;
}

/* Takes each pixel's first channels, and each one's low bytes. */
static void narrow(const struct recipe *recipe, uint8_t *to, const uint8_t *from, size_t pixels) {
    const struct pixels source = recipe->source;
    const size_t read_size = (size_t)source.sample_bytes;
    const size_t size = (size_t)recipe->frame.planes[0].sample_bytes;
    const size_t channels = (size_t)recipe->frame.planes[0].channels;
    const uint32_t mask = last_channel_mask(&source);
    for (size_t x = 0; x < pixels; x++, from += pixel_bytes_of(&source)) {
        for (size_t channel = 0; channel < channels; channel++, to += size) {
            uint32_t sample = load_sample(from + channel * read_size, read_size);
            if (source.encoding == ENCODING_RAW_WIDENED_HALF)
                sample = narrow_to_half(sample);
            store_sample(to, size, channel + 1 == channels ? sample & mask : sample);
        }
    }
}

/* The source's pixels under the centres of a row of the picture, side by side. */
static const uint8_t *gather(const struct conversion *conversion, int y) {
    const struct pixels *source = &conversion->recipe->source;
    const struct rectangle picture = conversion->recipe->picture;
    const uint8_t *row =
        source_row(conversion, gltap_cpu_nearest(y, source->height, picture.height));
    if (picture.width == source->width)
        return row;
    const size_t size = pixel_bytes_of(source);
    for (size_t x = 0; x < (size_t)picture.width; x++)
        memcpy(conversion->scratch.gathered + x * size,
               row + (size_t)conversion->scratch.taps[x].first * size, size);
    return conversion->scratch.gathered;
}

void gltap_cpu_sample_row(const struct conversion *conversion, uint8_t *to, int y) {
    const struct recipe *recipe = conversion->recipe;
    const struct pixels *source = &recipe->source;
    const size_t row_bytes = recipe->frame.planes[0].row_bytes;
    if (!picture_has_row(&recipe->picture, y)) {
        memset(to, 0, row_bytes);
        return;
    }
    const size_t pixel_bytes = frame_pixel_bytes(&recipe->frame);
    const size_t pixels = (size_t)recipe->picture.width;
    const size_t begin = (size_t)recipe->picture.x * pixel_bytes;
    const size_t end = begin + pixels * pixel_bytes;
    memset(to, 0, begin);
    memset(to + end, 0, row_bytes - end);

    const uint8_t *from = gather(conversion, y - recipe->picture.y);
    if (recipe_is_metric(recipe))
        convert_to_distance(recipe, to + begin, from, pixels);
    else if (source->encoding == ENCODING_DEPTH_UNORM)
        convert_depth(source, to + begin, from, pixels);
    else if (pixel_bytes_of(source) == pixel_bytes)
        gltap_cpu_pass_row(conversion, to + begin, from, pixels, last_channel_mask(source), 0);
    else
        narrow(recipe, to + begin, from, pixels);
}
