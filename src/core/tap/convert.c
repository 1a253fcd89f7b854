/* The tap's conversion on the CPU, for pixels that never were in GL. */
#include "core/cpu/jpeg.h"
#include "core/frame/layout.h"
#include "platform/memory.h"

enum { SCRATCH_ALIGNMENT = 64 };

static gltap_status check_source(const gltap_frame *source) {
    const gltap_plane *plane = &source->planes[0];
    if (source->format != GLTAP_FORMAT_RGBA8 || source->memory != GLTAP_MEMORY_HOST ||
        source->layers > 1)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "gltap_frame_convert takes one layer of rgba8 in host memory");
    if (!plane->data || plane->stride < 4 * (size_t)source->width)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the source's plane 0 needs data, and a stride of %zu bytes or more",
                    4 * (size_t)source->width);
    return GLTAP_OK;
}

static gltap_status plan(const gltap_config *config, const gltap_frame *source, size_t size,
                         struct recipe *recipe) {
    gltap_frame checked;
    TRY(gltap_frame_layout(config, source->width, source->height, NULL, &checked));
    TRY(check_source(source));
    TRY(gltap_layout_plain(recipe, config, source->width, source->height));
    if (config->memory != GLTAP_MEMORY_HOST || recipe_format(recipe)->model == MODEL_DEPTH)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_frame_convert makes only colour, in host memory");
    if (size < recipe->frame.size)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the memory has %zu bytes, but the frame needs %zu; see gltap_frame_layout",
                    size, recipe->frame.size);
    recipe->source.stride = source->planes[0].stride;
    recipe->source.top_down = !source->bottom_up;
    for (int channel = 0; channel < 4; channel++)
        recipe->source.bits[channel] = 8;
    return GLTAP_OK;
}

static gltap_status compress(struct recipe *recipe, const uint8_t *pixels, uint8_t *file,
                             void *scratch) {
    struct compressor *compressor;
    TRY(gltap_compressor_open(&compressor));
    const gltap_status status =
        gltap_compress(compressor, recipe, pixels, file, scratch, &recipe->frame.size);
    gltap_compressor_close(compressor);
    return status;
}

static gltap_status run(struct recipe *recipe, const uint8_t *pixels, uint8_t *memory) {
    const bool jpeg = recipe_compresses(recipe);
    struct host_buffer scratch = {0};
    TRY(gltap_host_fit(
        &scratch, jpeg ? gltap_compressor_scratch_size(recipe) : gltap_cpu_scratch_size(recipe),
        SCRATCH_ALIGNMENT));
    gltap_status status = GLTAP_OK;
    if (jpeg)
        status = compress(recipe, pixels, memory, scratch.data);
    else
        gltap_cpu_convert(gltap_cpu_level(), recipe, pixels, memory, scratch.data);
    gltap_host_free(&scratch);
    return status;
}

gltap_status gltap_frame_convert(const gltap_config *config, const gltap_frame *source,
                                 void *memory, size_t size, gltap_frame *frame) {
    static const gltap_config defaults;
    if (!source || !memory || !frame)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "gltap_frame_convert needs a source, memory, and a gltap_frame to fill in");
    struct recipe recipe;
    TRY(plan(config ? config : &defaults, source, size, &recipe));
    TRY(run(&recipe, source->planes[0].data, memory));
    recipe.frame.index = source->index;
    recipe.frame.pts = source->pts;
    recipe.frame.tag = source->tag;
    recipe.frame.submit_ns = source->submit_ns;
    recipe.frame.cuda_device = -1;
    *frame = recipe.frame;
    frame_point_at(frame, memory);
    return GLTAP_OK;
}
