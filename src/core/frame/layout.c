#include "core/frame/layout.h"
#include "core/frame/jpeg.h"
#include "platform/memory.h"

#include <inttypes.h>

/* side * to / from, rounded, and at least 1. */
static int scale_side(int side, int to, int from) {
    int64_t scaled = (2 * (int64_t)side * to + from) / (2 * (int64_t)from);
    return scaled < 1 ? 1 : (int)scaled;
}

static void place_picture(struct recipe *recipe, const gltap_config *config) {
    int width = recipe->source.width;
    int height = recipe->source.height;
    gltap_frame *frame = &recipe->frame;
    frame->width = config->width    ? config->width
                   : config->height ? scale_side(width, config->height, height)
                                    : width;
    frame->height = config->height  ? config->height
                    : config->width ? scale_side(height, config->width, width)
                                    : height;

    struct rectangle *picture = &recipe->picture;
    *picture = (struct rectangle){.width = frame->width, .height = frame->height};
    if (!config->width || !config->height || config->stretch)
        return;
    if ((int64_t)width * frame->height > (int64_t)height * frame->width)
        picture->height = scale_side(height, frame->width, width);
    else
        picture->width = scale_side(width, frame->height, height);
    picture->x = (frame->width - picture->width) / 2;
    picture->y = (frame->height - picture->height) / 2;
}

static uint64_t place_planes(struct recipe *recipe, struct samples samples, int row_align) {
    const struct format *format = recipe_format(recipe);
    gltap_frame *frame = &recipe->frame;
    uint64_t size = 0;
    frame->plane_count = 1 + format->chroma_planes;
    for (int index = 0; index < frame->plane_count; index++) {
        int shift = index > 0 && format->subsampled;
        gltap_plane *plane = &frame->planes[index];
        plane->channels = index > 0 ? 2 / format->chroma_planes : samples.channels;
        plane->sample_bytes = samples.bytes;
        plane->sample = samples.type;
        plane->rows = ((frame->height + shift) >> shift) * frame->layers;
        plane->row_bytes = (size_t)((frame->width + shift) >> shift) * (size_t)plane->channels *
                           (size_t)plane->sample_bytes;
        plane->stride = round_up(plane->row_bytes, row_align ? (size_t)row_align : 1);
        recipe->plane_offsets[index] = (size_t)size;
        size += (uint64_t)plane->stride * (uint64_t)plane->rows;
    }
    return size;
}

/* Where the read pixels can have the frame's own stride, they can be converted where they lie. */
static size_t choose_read_stride(const struct recipe *recipe) {
    const gltap_plane *plane = &recipe->frame.planes[0];
    size_t pixel_bytes = pixel_bytes_of(&recipe->source);
    size_t row_bytes = pixel_bytes * (size_t)recipe->source.width;
    bool alike = recipe->frame.plane_count == 1 && !recipe_resizes(recipe) &&
                 plane->row_bytes == row_bytes && plane->stride % pixel_bytes == 0;
    return alike ? plane->stride : row_bytes;
}

static void set_yuv_weights(struct recipe *recipe) {
    static const double luma_weights[][2] = {
        [GLTAP_MATRIX_BT709] = {0.2126, 0.0722},
        [GLTAP_MATRIX_BT601] = {0.299, 0.114},
        [GLTAP_MATRIX_BT2020] = {0.2627, 0.0593},
    };
    double red = luma_weights[recipe->frame.matrix][0];
    double blue = luma_weights[recipe->frame.matrix][1];
    double luma[3] = {red, 1 - red - blue, blue};

    bool full = recipe->frame.full_range;
    double step = 1 << (recipe_format(recipe)->code_bits - 8);
    double luma_range = full ? 256 * step - 1 : 219 * step;
    double chroma_range = full ? 256 * step - 1 : 224 * step;
    for (int channel = 0; channel < 3; channel++) {
        double weight = luma[channel];
        recipe->yuv[0][channel] = (float)(luma_range * weight);
        recipe->yuv[1][channel] =
            (float)(chroma_range * ((channel == 2) - weight) / (2 - 2 * blue));
        recipe->yuv[2][channel] = (float)(chroma_range * ((channel == 0) - weight) / (2 - 2 * red));
    }
    recipe->yuv[0][3] = (float)(full ? 0 : 16 * step);
    recipe->yuv[1][3] = recipe->yuv[2][3] = (float)(128 * step);
}

static gltap_status check_sides(const char *what, int width, int height, int layers) {
    if (width > MAX_SIDE || height > MAX_SIDE || layers > MAX_LAYERS)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the %s is %dx%d with %d layers, past the limit of %d a side and %d layers; "
                    "capture it in parts",
                    what, width, height, layers, MAX_SIDE, MAX_LAYERS);
    return GLTAP_OK;
}

gltap_status gltap_check_format(const gltap_config *config, int layers) {
    if (config->unpremultiply && !config->keep_alpha)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "gltap_config.unpremultiply divides colour by an alpha that the frame would "
                    "not keep; set keep_alpha too, or leave unpremultiply false");
    if (gltap_format_find(config->format)->model != MODEL_JPEG)
        return GLTAP_OK;
    const char *cause =
        layers > 1           ? "holds one picture, not layers; submit each layer by itself"
        : config->keep_alpha ? "holds no alpha; leave keep_alpha false, or ask for RGBA8"
        /* BT.709 is 0, so we cannot tell it from a matrix that was left at its default. */
        : config->matrix == GLTAP_MATRIX_BT2020
            ? "is always BT.601; leave matrix 0, or ask for a YUV format"
        : config->row_align > 1 ? "has no rows to pad; leave row_align 0"
        : config->delta_transfer
            ? "changes throughout when a pixel does; leave delta_transfer false"
            : NULL;
    return cause ? FAIL(GLTAP_ERR_ARGUMENT, "a JPEG %s", cause) : GLTAP_OK;
}

/* Returns the most that the file can take. */
static uint64_t describe_jpeg(struct recipe *recipe, int quality) {
    recipe->frame.matrix = GLTAP_MATRIX_BT601;
    recipe->frame.full_range = true;
    recipe->quality = quality ? quality : JPEG_DEFAULT_QUALITY;
    return gltap_jpeg_size_limit(recipe);
}

gltap_status gltap_layout(struct recipe *recipe, const gltap_config *config, int layers,
                          struct samples raw) {
    const struct format *format = gltap_format_find(config->format);
    struct pixels *source = &recipe->source;
    gltap_frame *frame = &recipe->frame;
    *frame = (gltap_frame){.layers = layers,
                           .format = config->format,
                           .matrix = config->matrix,
                           .full_range = config->full_range,
                           .bottom_up = config->bottom_up,
                           .memory = config->memory};
    recipe->opaque = !config->keep_alpha;
    recipe->unpremultiply = config->unpremultiply && format_has_alpha(format);
    if (format->model == MODEL_YUV)
        set_yuv_weights(recipe);

    TRY(gltap_check_format(config, layers));
    TRY(check_sides("source", source->width, source->height, layers));
    place_picture(recipe, config);
    TRY(check_sides("scaled frame", frame->width, frame->height, layers));

    struct samples samples = format->model == MODEL_RAW ? raw : format->samples;
    uint64_t size = recipe_compresses(recipe) ? describe_jpeg(recipe, config->quality)
                                              : place_planes(recipe, samples, config->row_align);
    source->stride = choose_read_stride(recipe);
    uint64_t read_size = (uint64_t)source->stride * (uint64_t)source->height * (uint64_t)layers;
    if (size > MAX_BYTES || read_size > MAX_BYTES)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "this frame takes %" PRIu64 " bytes, past the limit of %" PRIu64
                    "; crop it, or take fewer layers at a time",
                    size > read_size ? size : read_size, (uint64_t)MAX_BYTES);
    frame->size = (size_t)size;
    return GLTAP_OK;
}

gltap_status gltap_layout_plain(struct recipe *recipe, const gltap_config *config, int width,
                                int height) {
    *recipe = (struct recipe){.source = {.encoding = ENCODING_UNORM8,
                                         .width = width,
                                         .height = height,
                                         .channels = 4,
                                         .sample_bytes = 1}};
    return gltap_layout(recipe, config, 1, (struct samples){4, 1, GLTAP_SAMPLE_UINT});
}
