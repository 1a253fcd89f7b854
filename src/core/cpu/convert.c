/* A conversion as a whole: its scratch memory, and the order of its layers and rows. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

enum { SMALLEST_STREAMED = 1 << 20 };

/* Measuring and cutting take the same steps, so they cannot disagree. */
struct arena {
    uint8_t *memory;
    size_t used;
    bool measuring;
};

static void *take(struct arena *arena, size_t size) {
    void *start = arena->measuring ? NULL : arena->memory + arena->used;
    arena->used += (size + 63) / 64 * 64;
    return start;
}

static struct scratch cut_scratch(const struct recipe *recipe, struct arena *arena) {
    struct scratch scratch = {.spare = take(arena, recipe->frame.planes[0].row_bytes)};
    for (int i = 0; i < 2; i++) {
        scratch.floats[i] = take(arena, (size_t)recipe->frame.width * sizeof(float[4]));
        scratch.bytes[i] = take(arena, (size_t)recipe->frame.width * 4);
    }
    if (recipe_scales(recipe)) {
        const size_t from = (size_t)recipe->source.width;
        const size_t to = (size_t)recipe->picture.width;
        scratch.taps = take(arena, to * sizeof(struct taps));
        scratch.gathered = take(arena, to * pixel_bytes_of(&recipe->source));
        scratch.decoded = take(arena, from * sizeof(float[4]));
        scratch.sums = take(arena, from * sizeof(double[4]));
        for (int i = 0; i < 2; i++)
            scratch.stretched[i] = take(arena, to * sizeof(float[4]));
    }
    return scratch;
}

size_t gltap_cpu_scratch_size(const struct recipe *recipe) {
    struct arena arena = {.measuring = true};
    cut_scratch(recipe, &arena);
    return arena.used;
}

/* Each row of the frame then covers exactly one row of the source. */
bool gltap_cpu_converts_in_place(const struct recipe *recipe) {
    const struct pixels *source = &recipe->source;
    const gltap_plane *plane = &recipe->frame.planes[0];
    return recipe->frame.plane_count == 1 && !recipe_resizes(recipe) &&
           plane->stride == source->stride &&
           plane->row_bytes == (size_t)source->width * pixel_bytes_of(source);
}

static void write_four_bytes(struct conversion *conversion, uint8_t *to, int y) {
    const struct recipe *recipe = conversion->recipe;
    const bool read_opaque =
        recipe->source.encoding == ENCODING_UNORM8 && recipe->source.bits[3] == 0;
    /* In place, the row is in the cache already. A small frame should stay there. */
    const struct swizzle how = {.swap = recipe_format(recipe)->blue_first,
                                .opaque = recipe->opaque,
                                .stream = conversion->pixels != conversion->frame &&
                                          recipe->frame.size >= SMALLEST_STREAMED};
    const uint8_t *from = gltap_cpu_byte_row(conversion, conversion->scratch.bytes[0], y);
    if (from != to || how.swap || (how.opaque && !read_opaque))
        conversion->kernels->swizzle(to, from, (size_t)recipe->frame.width, how);
}

static void write_floats(struct conversion *conversion, uint8_t *to, int y) {
    const struct recipe *recipe = conversion->recipe;
    const size_t width = (size_t)recipe->frame.width;
    const bool halves = recipe->frame.planes[0].sample_bytes == 2;
    const uint32_t one = halves ? HALF_ONE : FLOAT_ONE;
    if (recipe->source.encoding == (halves ? ENCODING_HALF : ENCODING_FLOAT) &&
        !recipe_resizes(recipe) && !recipe->unpremultiply) {
        gltap_cpu_pass_row(conversion, to, source_row(conversion, y), width,
                           recipe->opaque ? 0 : UINT32_MAX, recipe->opaque ? one : 0);
        return;
    }
    float *row = conversion->scratch.floats[0];
    gltap_cpu_float_row(conversion, row, y);
    if (recipe->opaque)
        for (size_t x = 0; x < width; x++)
            row[4 * x + 3] = 1;
    if (halves)
        conversion->kernels->floats_to_halves(to, row, 4 * width);
    else
        conversion->kernels->copy(to, (const uint8_t *)row, width * sizeof(float[4]));
}

/* For the formats of one plane. `to` may be the row of the source that it is made from. */
static void write_row(struct conversion *conversion, uint8_t *to, int y) {
    const struct format *format = recipe_format(conversion->recipe);
    if (!format_is_colour(format))
        gltap_cpu_sample_row(conversion, to, y);
    else if (format->samples.type == GLTAP_SAMPLE_FLOAT)
        write_floats(conversion, to, y);
    else if (format->samples.channels == 4)
        write_four_bytes(conversion, to, y);
    else
        conversion->kernels->drop_alpha(
            to, gltap_cpu_byte_row(conversion, conversion->scratch.bytes[0], y),
            (size_t)conversion->recipe->frame.width, format->blue_first);
}

/* Opposite rows each go where the other comes from, so the first of them waits in scratch. */
static void flip_layer_in_place(struct conversion *conversion) {
    const gltap_frame *frame = &conversion->recipe->frame;
    for (int upper = 0, lower = frame->height - 1; upper <= lower; upper++, lower--) {
        write_row(conversion, conversion->scratch.spare, upper);
        if (lower != upper)
            write_row(conversion, frame_row(conversion, 0, lower), lower);
        memcpy(frame_row(conversion, 0, upper), conversion->scratch.spare,
               frame->planes[0].row_bytes);
    }
}

static void write_layer(struct conversion *conversion) {
    const struct recipe *recipe = conversion->recipe;
    if (recipe_format(recipe)->model == MODEL_YUV)
        gltap_cpu_yuv_layer(conversion);
    else if (conversion->pixels == conversion->frame &&
             recipe->source.top_down == recipe->frame.bottom_up)
        flip_layer_in_place(conversion);
    else
        for (int y = 0; y < recipe->frame.height; y++)
            write_row(conversion, frame_row(conversion, 0, y), y);
}

static void zero_padding(const gltap_plane *plane, uint8_t *data) {
    const size_t padding = plane->stride - plane->row_bytes;
    for (size_t row = 0; padding > 0 && row < (size_t)plane->rows; row++)
        memset(data + row * plane->stride + plane->row_bytes, 0, padding);
}

struct conversion gltap_cpu_begin(enum cpu_level level, const struct recipe *recipe,
                                  const uint8_t *pixels, uint8_t *frame, void *scratch) {
    struct conversion conversion = {.recipe = recipe,
                                    .kernels = gltap_cpu_kernels(level),
                                    .pixels = pixels,
                                    .frame = frame,
                                    .scratch =
                                        cut_scratch(recipe, &(struct arena){.memory = scratch})};
    if (recipe_scales(recipe))
        gltap_cpu_plan_columns(&conversion);
    return conversion;
}

void gltap_cpu_convert(enum cpu_level level, const struct recipe *recipe, const uint8_t *pixels,
                       uint8_t *frame, void *scratch) {
    struct conversion conversion = gltap_cpu_begin(level, recipe, pixels, frame, scratch);
    for (conversion.layer = 0; conversion.layer < recipe->frame.layers; conversion.layer++)
        write_layer(&conversion);
    for (int plane = 0; plane < recipe->frame.plane_count; plane++)
        zero_padding(&recipe->frame.planes[plane], frame + recipe->plane_offsets[plane]);
    conversion.kernels->fence();
}
