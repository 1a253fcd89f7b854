/* Scaling colour, one axis at a time.
 *
 * Weights are whole numbers and sums are doubles, so a flat area stays flat whatever the factor.
 * No weight is 0, which would turn an infinite neighbour into NaN. */
#include "core/cpu/job.h"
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

void gltap_cpu_plan_columns(const struct job *job) {
    const struct recipe *recipe = job->recipe;
    const int from = recipe->source.width;
    const int to = recipe->picture.width;
    const bool averages =
        recipe->frame.format != GLTAP_FORMAT_DEPTH32F && recipe->frame.format != GLTAP_FORMAT_RAW;
    for (int x = 0; x < to; x++)
        job->scratch.taps[x] = averages ? find_taps(x, from, to)
                                        : (struct taps){.first = gltap_cpu_nearest(x, from, to)};
}

static inline void add_pixel(double sum[4], const float *row, int x, double weight) {
    for (size_t channel = 0; channel < 4; channel++)
        sum[channel] += weight * row[4 * (size_t)x + channel];
}

/* Brings scratch.decoded, in which `unit` stands for 1, to the picture's width. */
static void scale_across(const struct job *job, float *restrict to, double unit) {
    const int width = job->recipe->picture.width;
    const double factor = 1 / (unit * total_weight(job->recipe->source.width, width));
    const float *from = job->scratch.decoded;
    for (int x = 0; x < width; x++, to += 4) {
        const struct taps taps = job->scratch.taps[x];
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

static float row_weight(const struct job *job, struct taps taps, int y) {
    if (y == taps.first)
        return taps.first_weight;
    return y == taps.last ? taps.last_weight : (float)job->recipe->picture.height;
}

/* Bytes need no decoding and no doubles: their sum is at most 255 * 32768, which a float holds. */
static void shrink_bytes(const struct job *job, float *to, struct taps taps) {
    const struct pixels *source = &job->recipe->source;
    const size_t count = 4 * (size_t)source->width;
    float *sums = job->scratch.decoded;
    memset(sums, 0, count * sizeof *sums);
    for (int y = taps.first; y <= taps.last; y++)
        job->kernels->add_bytes(sums, source_row(job, y), count, row_weight(job, taps, y));
    scale_across(job, to, 255.0 * source->height);
}

static void shrink_floats(const struct job *job, float *to, struct taps taps) {
    const struct pixels *source = &job->recipe->source;
    const size_t count = 4 * (size_t)source->width;
    float *row = job->scratch.decoded;
    double *sums = job->scratch.sums;
    memset(sums, 0, count * sizeof *sums);
    for (int y = taps.first; y <= taps.last; y++) {
        const double share = (double)row_weight(job, taps, y) / source->height;
        gltap_cpu_decode(job, row, source_row(job, y));
        for (size_t i = 0; i < count; i++)
            sums[i] += share * row[i];
    }
    for (size_t i = 0; i < count; i++)
        row[i] = (float)sums[i];
    scale_across(job, to, 1);
}

/* Several rows of an enlarged picture share each row of the source, so the last two are kept. */
static const float *stretched_row(struct job *job, int y) {
    const uint8_t *from = source_row(job, y);
    float *row = job->scratch.stretched[y % 2];
    if (job->stretched_from[y % 2] != from) {
        job->stretched_from[y % 2] = from;
        gltap_cpu_decode(job, job->scratch.decoded, from);
        scale_across(job, row, 1);
    }
    return row;
}

static void enlarge(struct job *job, float *restrict to, struct taps taps) {
    const size_t count = 4 * (size_t)job->recipe->picture.width;
    const float *upper = stretched_row(job, taps.first);
    if (taps.last == taps.first) {
        memcpy(to, upper, count * sizeof *to);
        return;
    }
    const float *lower = stretched_row(job, taps.last);
    const double share = (double)taps.last_weight / (taps.first_weight + taps.last_weight);
    for (size_t i = 0; i < count; i++)
        to[i] = (float)((1 - share) * upper[i] + share * lower[i]);
}

/* The pass across the row is the slow one, so it runs on whichever side has fewer rows. */
void gltap_cpu_scale_row(struct job *job, float *to, int y) {
    const struct recipe *recipe = job->recipe;
    const struct taps taps = find_taps(y, recipe->source.height, recipe->picture.height);
    if (recipe->picture.height > recipe->source.height)
        enlarge(job, to, taps);
    else if (source_is_bytes(&recipe->source))
        shrink_bytes(job, to, taps);
    else
        shrink_floats(job, to, taps);
}
