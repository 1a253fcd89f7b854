#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pixel {
    double values[4]; /* red to alpha; or Y, Cb and Cr */
};

struct job {
    const struct image *image;
    gltap_source source; /* with its defaults filled in */
    const gltap_config *config;
    struct reference *reference;
    bool stencil_alone, depth_reversed;
    int layer; /* of the frame */
};

bool reference_allows(const struct texel_format *source, bool multisampled, gltap_format format) {
    if (format == GLTAP_FORMAT_RAW)
        return !(multisampled && texel_is_colour(source));
    return format == GLTAP_FORMAT_DEPTH32F ? texel_has_depth(source) : texel_is_colour(source);
}

bool reference_is_yuv(gltap_format format) {
    return format == GLTAP_FORMAT_NV12 || format == GLTAP_FORMAT_I420 ||
           format == GLTAP_FORMAT_I444 || format == GLTAP_FORMAT_P010;
}

static bool is_colour(gltap_format format) {
    return format != GLTAP_FORMAT_DEPTH32F && format != GLTAP_FORMAT_RAW;
}

/* ---- Sizes and layout ---- */

static int follow_aspect(int given, int source_given, int source_other) {
    return (int)fmax(1, floor((double)given * source_other / source_given + 0.5));
}

static void place_picture(const struct job *job) {
    const gltap_config *config = job->config;
    struct reference *reference = job->reference;
    int width = job->source.width;
    int height = job->source.height;
    if (config->width && config->height && config->stretch) {
        width = config->width;
        height = config->height;
    } else if (config->width && (!config->height || (int64_t)width * config->height >=
                                                        (int64_t)height * config->width)) {
        height = follow_aspect(config->width, width, height);
        width = config->width;
    } else if (config->height) {
        width = follow_aspect(config->height, height, width);
        height = config->height;
    }
    reference->frame.width = config->width ? config->width : width;
    reference->frame.height = config->height ? config->height : height;
    reference->picture.width = width;
    reference->picture.height = height;
    reference->picture.x = (reference->frame.width - width) / 2;
    reference->picture.y = (reference->frame.height - height) / 2;
    reference->scaled =
        is_colour(config->format) && (width != job->source.width || height != job->source.height);
}

static void add_plane(const struct job *job, int divisor, int channels, int sample_bytes,
                      gltap_sample sample) {
    gltap_frame *frame = &job->reference->frame;
    size_t align = job->config->row_align ? job->config->row_align : 1;
    size_t row_bytes = (size_t)((frame->width + divisor - 1) / divisor) * channels * sample_bytes;
    gltap_plane plane = {.stride = (row_bytes + align - 1) / align * align,
                         .row_bytes = row_bytes,
                         .rows = (frame->height + divisor - 1) / divisor * frame->layers,
                         .channels = channels,
                         .sample_bytes = sample_bytes,
                         .sample = sample};
    frame->planes[frame->plane_count++] = plane;
    frame->size += plane.stride * plane.rows;
}

static void add_raw_plane(const struct job *job) {
    const struct texel_format *format = job->image->format;
    int channels = texel_channels(format);
    gltap_sample sample = GLTAP_SAMPLE_UINT;
    if (format->kind == TEXEL_FLOAT || format->internal == GL_DEPTH_COMPONENT32F)
        sample = GLTAP_SAMPLE_FLOAT;
    if (format->kind == TEXEL_SNORM || format->kind == TEXEL_INT)
        sample = GLTAP_SAMPLE_INT;
    if (job->stencil_alone)
        add_plane(job, 1, 1, 1, GLTAP_SAMPLE_UINT);
    else if (format->internal == GL_DEPTH32F_STENCIL8)
        add_plane(job, 1, 2, 4, GLTAP_SAMPLE_UINT);
    else if (texel_is_packed(format))
        add_plane(job, 1, 1, format->bytes, GLTAP_SAMPLE_UINT);
    else
        add_plane(job, 1, channels, format->bytes / channels, sample);
}

static void add_planes(const struct job *job) {
    static const struct {
        int sample_bytes;
        gltap_sample sample;
        int channels[3], chroma_divisor;
    } shapes[] = {
        [GLTAP_FORMAT_RGBA8] = {1, GLTAP_SAMPLE_UINT, {4}, 0},
        [GLTAP_FORMAT_BGRA8] = {1, GLTAP_SAMPLE_UINT, {4}, 0},
        [GLTAP_FORMAT_RGB8] = {1, GLTAP_SAMPLE_UINT, {3}, 0},
        [GLTAP_FORMAT_BGR8] = {1, GLTAP_SAMPLE_UINT, {3}, 0},
        [GLTAP_FORMAT_NV12] = {1, GLTAP_SAMPLE_UINT, {1, 2}, 2},
        [GLTAP_FORMAT_I420] = {1, GLTAP_SAMPLE_UINT, {1, 1, 1}, 2},
        [GLTAP_FORMAT_I444] = {1, GLTAP_SAMPLE_UINT, {1, 1, 1}, 1},
        [GLTAP_FORMAT_P010] = {2, GLTAP_SAMPLE_UINT, {1, 2}, 2},
        [GLTAP_FORMAT_RGBA16F] = {2, GLTAP_SAMPLE_FLOAT, {4}, 0},
        [GLTAP_FORMAT_RGBA32F] = {4, GLTAP_SAMPLE_FLOAT, {4}, 0},
        [GLTAP_FORMAT_DEPTH32F] = {4, GLTAP_SAMPLE_FLOAT, {1}, 0},
    };
    gltap_format format = job->config->format;
    if (format == GLTAP_FORMAT_RAW) {
        add_raw_plane(job);
        return;
    }
    for (int plane = 0; plane < 3 && shapes[format].channels[plane]; plane++)
        add_plane(job, plane ? shapes[format].chroma_divisor : 1, shapes[format].channels[plane],
                  shapes[format].sample_bytes, shapes[format].sample);
}

/* Where a sample of the current layer goes; `y` counts from the top. */
static uint8_t *destination(const struct job *job, int plane_index, int x, int y, int channel) {
    const gltap_frame *frame = &job->reference->frame;
    const gltap_plane *plane = &frame->planes[plane_index];
    int rows = plane->rows / frame->layers;
    size_t row = (size_t)job->layer * rows + (frame->bottom_up ? rows - 1 - y : y);
    return (uint8_t *)plane->data + row * plane->stride +
           ((size_t)x * plane->channels + channel) * plane->sample_bytes;
}

/* ---- Sampling ---- */

/* From the top left of the crop. */
static const uint8_t *source_texel(const struct job *job, int x, int y) {
    const gltap_source *source = &job->source;
    int row = source->top_down ? y : source->height - 1 - y;
    return image_texel(job->image, source->x + x, source->y + row, source->layer + job->layer);
}

/* The source pixels, along one axis, that make one pixel of the picture. */
struct span {
    int first, last;
    bool shrinking;
    double start, end; /* shrinking: the edges of what it covers; otherwise both are its centre */
};

static struct span span_of(int index, int from, int to) {
    if (from == to)
        return (struct span){index, index, false, index, index};
    if (from > to) {
        double start = (double)index * from / to;
        double end = (double)(index + 1) * from / to;
        return (struct span){(int)start, (int)ceil(end) - 1, true, start, end};
    }
    double centre = fmin(fmax((index + 0.5) * from / to - 0.5, 0), from - 1);
    return (struct span){(int)centre, (int)ceil(centre), false, centre, centre};
}

static double weight_of(const struct span *span, int index) {
    if (!span->shrinking)
        return 1 - fabs(index - span->start);
    return (fmin(index + 1, span->end) - fmax(index, span->start)) / (span->end - span->start);
}

static struct pixel filtered(const struct job *job, int x, int y) {
    struct span across = span_of(x, job->source.width, job->reference->picture.width);
    struct span down = span_of(y, job->source.height, job->reference->picture.height);
    struct pixel sum = {{0}};
    for (int row = down.first; row <= down.last; row++)
        for (int column = across.first; column <= across.last; column++) {
            double values[4];
            double weight = weight_of(&across, column) * weight_of(&down, row);
            texel_values(job->image->format, source_texel(job, column, row), values);
            for (int channel = 0; channel < 4; channel++)
                sum.values[channel] += weight * values[channel];
        }
    return sum;
}

/* The frame's pixel, bars included, not yet clamped. */
static struct pixel colour_at(const struct job *job, int x, int y) {
    const struct reference *reference = job->reference;
    struct pixel pixel = {{0, 0, 0, 1}};
    x -= reference->picture.x;
    y -= reference->picture.y;
    if (x < 0 || y < 0 || x >= reference->picture.width || y >= reference->picture.height)
        return pixel;
    if (reference->scaled)
        pixel = filtered(job, x, y);
    else
        texel_values(job->image->format, source_texel(job, x, y), pixel.values);
    if (!reference->keep_alpha)
        pixel.values[3] = 1;
    return pixel;
}

static double clamp(double value, double highest) {
    if (isnan(value) || value < 0)
        return 0;
    return value > highest ? highest : value;
}

static unsigned nearest_code(double value, int highest) {
    return (unsigned)(clamp(value, highest) + 0.5);
}

/* ---- Writing ---- */

/* What a colour sample becomes when it is divided by its alpha. */
static double straighten(const struct job *job, double colour, double alpha) {
    const struct texel_format *source = job->image->format;
    bool bytes = source->kind == TEXEL_UNORM && source->bits[0] <= 8 && !job->reference->scaled &&
                 job->reference->frame.planes[0].sample_bytes == 1;
    if (alpha < FLT_MIN || !(alpha < 1) || fabs(colour) < FLT_MIN)
        return colour;
    if (bytes)
        return floor(255 * round(255 * colour) / round(255 * alpha) + 0.5) / 255;
    return (float)((double)(float)colour / (float)alpha);
}

static void write_rgb_pixel(const struct job *job, int x, int y) {
    gltap_format format = job->config->format;
    const gltap_plane *plane = &job->reference->frame.planes[0];
    bool blue_first = format == GLTAP_FORMAT_BGRA8 || format == GLTAP_FORMAT_BGR8;
    struct pixel pixel = colour_at(job, x, y);
    uint8_t *out = destination(job, 0, x, y, 0);
    for (int channel = 0; channel < plane->channels; channel++, out += plane->sample_bytes) {
        double value = pixel.values[blue_first && channel < 3 ? 2 - channel : channel];
        if (job->reference->straight && channel < 3)
            value = straighten(job, value, pixel.values[3]);
        if (format == GLTAP_FORMAT_RGBA32F)
            memcpy(out, &(float){(float)value}, 4);
        else if (format == GLTAP_FORMAT_RGBA16F)
            memcpy(out, &(uint16_t){half_nearest((float)value)}, 2);
        else
            *out = (uint8_t)nearest_code(255 * value, 255);
    }
}

static void write_rgb_layer(const struct job *job) {
    for (int y = 0; y < job->reference->frame.height; y++)
        for (int x = 0; x < job->reference->frame.width; x++)
            write_rgb_pixel(job, x, y);
}

static struct pixel yuv_at(const struct job *job, int x, int y) {
    static const double weights[][2] = {[GLTAP_MATRIX_BT709] = {0.2126, 0.0722},
                                        [GLTAP_MATRIX_BT601] = {0.299, 0.114},
                                        [GLTAP_MATRIX_BT2020] = {0.2627, 0.0593}};
    double of_red = weights[job->config->matrix][0];
    double of_blue = weights[job->config->matrix][1];
    struct pixel pixel = colour_at(job, x, y);
    double red = clamp(pixel.values[0], 1);
    double green = clamp(pixel.values[1], 1);
    double blue = clamp(pixel.values[2], 1);
    double luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue;
    return (struct pixel){
        {luma, (blue - luma) / (2 - 2 * of_blue), (red - luma) / (2 - 2 * of_red)}};
}

/* `component` is 0 for Y, 1 for Cb and 2 for Cr. */
static void write_yuv_sample(const struct job *job, int component, int x, int y, double value) {
    /* Offset and gain, by depth, range, and luma or chroma. */
    static const double codes[2][2][2][2] = {{{{16, 219}, {128, 224}}, {{0, 255}, {128, 255}}},
                                             {{{64, 876}, {512, 896}}, {{0, 1023}, {512, 1023}}}};
    bool deep = job->config->format == GLTAP_FORMAT_P010;
    const double *line = codes[deep][job->config->full_range][component > 0];
    unsigned code = nearest_code(line[0] + line[1] * value, deep ? 1023 : 255);
    bool interleaved = component == 2 && job->reference->frame.plane_count == 2;
    uint8_t *out = destination(job, component - interleaved, x, y, interleaved);
    if (deep)
        memcpy(out, &(uint16_t){(uint16_t)(code << 6)}, 2);
    else
        *out = (uint8_t)code;
}

static void write_chroma_row(const struct job *job, int row, const struct pixel *upper,
                             const struct pixel *lower) {
    int width = job->reference->frame.width;
    for (int x = 0; x < width; x += 2) {
        const int columns[] = {x ? x - 1 : 0, x, x, x + 1 < width ? x + 1 : x};
        for (int component = 1; component < 3; component++) {
            double sum = 0;
            for (int tap = 0; tap < 4; tap++)
                sum +=
                    upper[columns[tap]].values[component] + lower[columns[tap]].values[component];
            write_yuv_sample(job, component, x / 2, row, sum / 8);
        }
    }
}

static void write_yuv_layer(const struct job *job) {
    const gltap_frame *frame = &job->reference->frame;
    int full_size = frame->format == GLTAP_FORMAT_I444 ? 3 : 1;
    struct pixel *pair = calloc(2 * (size_t)frame->width, sizeof *pair);
    if (!pair)
        abort();
    for (int y = 0; y < frame->height; y++) {
        struct pixel *row = y % 2 ? pair + frame->width : pair;
        for (int x = 0; x < frame->width; x++) {
            row[x] = yuv_at(job, x, y);
            for (int component = 0; component < full_size; component++)
                write_yuv_sample(job, component, x, y, row[x].values[component]);
        }
        if (full_size == 1 && (y % 2 || y == frame->height - 1))
            write_chroma_row(job, y / 2, pair, row);
    }
    free(pair);
}

static int under_centre(int index, int from, int to) {
    return (int)((2 * (int64_t)index + 1) * from / (2 * (int64_t)to));
}

/* The inverse of the distance is linear in the depth. */
static float distance_of(const struct job *job, double depth) {
    float near = job->reference->depth_near;
    float far = job->reference->depth_far;
    double to_near = job->depth_reversed ? depth : 1 - depth;
    double to_far = job->depth_reversed ? 1 - depth : depth;
    if (to_near < FLT_MIN)
        return far;
    if (to_far == 0)
        return near;
    /* Only a depth at a plane gives that plane, which is how a comparison knows to be exact. */
    float distance = (float)(1 / (to_near / near + to_far / far));
    return fminf(fmaxf(distance, nextafterf(near, far)), nextafterf(far, near));
}

static void write_unfiltered_pixel(const struct job *job, const uint8_t *texel, uint8_t *out) {
    const struct texel_format *format = job->image->format;
    if (job->config->format == GLTAP_FORMAT_DEPTH32F) {
        double values[4];
        texel_values(format, texel, values);
        bool metric = job->reference->depth_far > 0;
        memcpy(out, &(float){metric ? distance_of(job, values[0]) : (float)values[0]}, 4);
    } else if (job->stencil_alone) {
        *out = (uint8_t)texel_field(format, texel, texel_channels(format) - 1);
    } else {
        texel_raw(format, texel, out);
    }
}

static void write_unfiltered_layer(const struct job *job) {
    const struct reference *reference = job->reference;
    for (int y = 0; y < reference->picture.height; y++)
        for (int x = 0; x < reference->picture.width; x++)
            write_unfiltered_pixel(
                job,
                source_texel(job, under_centre(x, job->source.width, reference->picture.width),
                             under_centre(y, job->source.height, reference->picture.height)),
                destination(job, 0, reference->picture.x + x, reference->picture.y + y, 0));
}

static void allocate_planes(gltap_frame *frame) {
    frame->data = calloc(1, frame->size); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    if (!frame->data)
        abort();
    const uint8_t *next = frame->data;
    for (gltap_plane *plane = frame->planes; plane < frame->planes + frame->plane_count; plane++) {
        plane->data = next;
        next += plane->stride * plane->rows;
    }
}

static bool has_alpha(gltap_format format) {
    return format == GLTAP_FORMAT_RGBA8 || format == GLTAP_FORMAT_BGRA8 ||
           format == GLTAP_FORMAT_RGBA16F || format == GLTAP_FORMAT_RGBA32F;
}

struct reference *reference_of_part(const struct image *image, const gltap_part *part,
                                    const gltap_config *of_tap) {
    const gltap_source *source = &part->source;
    gltap_config of_part = *of_tap;
    of_part.format = part->format;
    const gltap_config *config = &of_part;
    struct reference *reference = calloc(1, sizeof *reference);
    if (!reference)
        abort();
    struct job job = {.image = image, .source = *source, .config = config, .reference = reference};
    job.stencil_alone =
        source->attachment == GL_STENCIL_ATTACHMENT || source->attachment == GL_STENCIL;
    if (!source->width)
        job.source.width = image->width - source->x;
    if (!source->height)
        job.source.height = image->height - source->y;
    job.depth_reversed = part->depth_reversed;
    reference->keep_alpha = config->keep_alpha;
    reference->straight = config->unpremultiply && has_alpha(config->format);
    reference->depth_near = part->depth_near;
    reference->depth_far = part->depth_far;
    reference->frame = (gltap_frame){.pts = source->pts,
                                     .tag = source->tag,
                                     .layers = source->layers ? source->layers : 1,
                                     .format = config->format,
                                     .matrix = config->matrix,
                                     .full_range = config->full_range,
                                     .bottom_up = config->bottom_up};
    place_picture(&job);
    add_planes(&job);
    allocate_planes(&reference->frame);
    for (; job.layer < reference->frame.layers; job.layer++)
        if (reference_is_yuv(config->format))
            write_yuv_layer(&job);
        else if (is_colour(config->format))
            write_rgb_layer(&job);
        else
            write_unfiltered_layer(&job);
    return reference;
}

struct reference *reference_create(const struct image *image, const gltap_source *source,
                                   const gltap_config *config) {
    return reference_of_part(image, &(gltap_part){.source = *source, .format = config->format},
                             config);
}

void reference_destroy(struct reference *reference) {
    if (reference)
        free((void *)reference->frame.data);
    free(reference);
}
