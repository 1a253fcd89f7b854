/* Scaling colour, one axis at a time.
 *
 * Weights are whole numbers and sums are doubles, so a flat area stays flat whatever the factor.
 * No weight is 0, which would turn an infinite neighbour into NaN. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

/* The weights of one pixel's taps add up to this. */
static double total_weight(int from, int to) {
    return to > from ? 2 * to : from;
}

/* In units of which a source pixel has `to`, and a scaled one `from`. */
static struct taps area_taps(int64_t index, int64_t from, int64_t to) {
    const int64_t begin = index * from;
    const int64_t end = begin + from;
    const int64_t first = begin / to;
    const int64_t last = (end - 1) / to;
    return (struct taps){(int)first, (int)last, (float)((first + 1) * to - begin),
                         (float)(end - last * to)};
}

/* In units half as large, from the centre of the source's first pixel. */
static struct taps linear_taps(int64_t index, int64_t from, int64_t to) {
    const int64_t centre = (2 * index + 1) * from - to;
    const int64_t first = centre > 0 ? centre / (2 * to) : 0;
    const int64_t beyond = centre > 0 && first < from - 1 ? centre % (2 * to) : 0;
    return (struct taps){(int)first, (int)first + (beyond > 0), (float)(2 * to - beyond),
                         (float)beyond};
}

static struct taps find_taps(int index, int from, int to) {
    return to > from ? linear_taps(index, from, to) : area_taps(index, from, to);
}

int gltap_cpu_nearest(int index, int from, int to) {
    return (int)((2 * (int64_t)index + 1) * from / (2 * (int64_t)to));
}

void gltap_cpu_plan_columns(const struct conversion *conversion) {
    const struct recipe *recipe = conversion->recipe;
    const int from = recipe->source.width;
    const int to = recipe->picture.width;
    const bool averages = format_is_colour(recipe_format(recipe));
    for (int x = 0; x < to; x++)
        conversion->scratch.taps[x] = averages
                                          ? find_taps(x, from, to)
                                          : (struct taps){.first = gltap_cpu_nearest(x, from, to)};
}

static inline void add_pixel(double sum[4], const float *row, int x, double weight) {
    for (size_t channel = 0; channel < 4; channel++)
        sum[channel] += weight * row[4 * (size_t)x + channel];
}

/* Brings scratch.decoded, in which `unit` stands for 1, to the picture's width. */
static void scale_across(const struct conversion *conversion, float *restrict to, double unit) {
    const int width = conversion->recipe->picture.width;
    const double factor = 1 / (unit * total_weight(conversion->recipe->source.width, width));
    const float *from = conversion->scratch.decoded;
    for (int x = 0; x < width; x++, to += 4) {
        const struct taps taps = conversion->scratch.taps[x];
        double sum[4] = {0};
        add_pixel(sum, from, taps.first, taps.first_weight);
        for (int inner = taps.first + 1; inner < taps.last; inner++)
            add_pixel(sum, from, inner, width);
        if (taps.last > taps.first)
            add_pixel(sum, from, taps.last, taps.last_weight);
        for (size_t channel = 0; channel < 4; channel++)
            to[channel] = (float)(sum[channel] * factor);
    }
}

static float row_weight(const struct conversion *conversion, struct taps taps, int y) {
    if (y == taps.first)
        return taps.first_weight;
    return y == taps.last ? taps.last_weight : (float)conversion->recipe->picture.height;
}

/* Bytes need no decoding and no doubles: their sum is at most 255 * 32768, which a float holds. */
static void shrink_bytes(const struct conversion *conversion, float *to, struct taps taps) {
    const struct pixels *source = &conversion->recipe->source;
    const size_t count = 4 * (size_t)source->width;
    float *sums = conversion->scratch.decoded;
    memset(sums, 0, count * sizeof *sums);
    for (int y = taps.first; y <= taps.last; y++)
        conversion->kernels->add_bytes(sums, source_row(conversion, y), count,
                                       row_weight(conversion, taps, y));
    scale_across(conversion, to, 255.0 * source->height);
}

static void shrink_floats(const struct conversion *conversion, float *to, struct taps taps) {
    const struct pixels *source = &conversion->recipe->source;
    const size_t count = 4 * (size_t)source->width;
    float *row = conversion->scratch.decoded;
    double *sums = conversion->scratch.sums;
    memset(sums, 0, count * sizeof *sums);
    for (int y = taps.first; y <= taps.last; y++) {
        const double share = (double)row_weight(conversion, taps, y) / source->height;
        gltap_cpu_decode(conversion, row, source_row(conversion, y));
        for (size_t i = 0; i < count; i++)
            sums[i] += share * row[i];
    }
    for (size_t i = 0; i < count; i++)
        row[i] = (float)sums[i];
    scale_across(conversion, to, 1);
}

/* Several rows of an enlarged picture share each row of the source, so the last two are kept. */
static const float *stretched_row(struct conversion *conversion, int y) {
    const uint8_t *from = source_row(conversion, y);
    float *row = conversion->scratch.stretched[y % 2];
    if (conversion->stretched_from[y % 2] != from) {
        conversion->stretched_from[y % 2] = from;
        gltap_cpu_decode(conversion, conversion->scratch.decoded, from);
        scale_across(conversion, row, 1);
    }
    return row;
}

static void enlarge(struct conversion *conversion, float *restrict to, struct taps taps) {
    const size_t count = 4 * (size_t)conversion->recipe->picture.width;
    const float *upper = stretched_row(conversion, taps.first);
    if (taps.last == taps.first) {
        memcpy(to, upper, count * sizeof *to);
        return;
    }
    const float *lower = stretched_row(conversion, taps.last);
    const double share = (double)taps.last_weight / (taps.first_weight + taps.last_weight);
    for (size_t i = 0; i < count; i++)
        to[i] = (float)((1 - share) * upper[i] + share * lower[i]);
}

/* The pass across the row is the slow one, so it runs on whichever side has fewer rows. */
void gltap_cpu_scale_row(struct conversion *conversion, float *to, int y) {
    const struct recipe *recipe = conversion->recipe;
    const struct taps taps = find_taps(y, recipe->source.height, recipe->picture.height);
    if (recipe->picture.height > recipe->source.height)
        enlarge(conversion, to, taps);
    else if (source_is_bytes(&recipe->source))
        shrink_bytes(conversion, to, taps);
    else
        shrink_floats(conversion, to, taps);
}
