#include "recipes.h"

static int or_default(int value, int fallback) {
    return value ? value : fallback;
}

static struct pixels complete_source(struct pixels source, size_t padding) {
    static const struct pixels usual[] = {
        [ENCODING_UNORM8] = {.channels = 4, .sample_bytes = 1, .bits = {8, 8, 8, 8}},
        [ENCODING_UNORM10] = {.channels = 1, .sample_bytes = 4, .bits = {10, 10, 10, 2}},
        [ENCODING_UNORM16] = {.channels = 4, .sample_bytes = 2, .bits = {16, 16, 16, 16}},
        [ENCODING_SNORM8] = {.channels = 4, .sample_bytes = 1},
        [ENCODING_SNORM16] = {.channels = 4, .sample_bytes = 2},
        [ENCODING_HALF] = {.channels = 4, .sample_bytes = 2},
        [ENCODING_FLOAT] = {.channels = 4, .sample_bytes = 4},
        [ENCODING_DEPTH_UNORM] = {.channels = 1, .sample_bytes = 4, .bits = {24}},
        [ENCODING_DEPTH_FLOAT] = {.channels = 1, .sample_bytes = 4},
        [ENCODING_RAW] = {.channels = 4, .sample_bytes = 4},
        [ENCODING_RAW_WIDENED_HALF] = {.channels = 4, .sample_bytes = 4},
    };
    const struct pixels *defaults = &usual[source.encoding];
    source.channels = or_default(source.channels, defaults->channels);
    source.sample_bytes = or_default(source.sample_bytes, defaults->sample_bytes);
    if (!source.bits[0])
        for (int channel = 0; channel < 4; channel++)
            source.bits[channel] = defaults->bits[channel];
    source.stride = ((size_t)source.width * source.channels + padding) * source.sample_bytes;
    return source;
}

static void add_plane(struct recipe *recipe, size_t align, int shrink, int channels, int bytes) {
    gltap_frame *frame = &recipe->frame;
    const size_t row_bytes = (size_t)((frame->width + shrink - 1) / shrink) * channels * bytes;
    const gltap_plane plane = {.stride = (row_bytes + align - 1) / align * align,
                               .row_bytes = row_bytes,
                               .rows = (frame->height + shrink - 1) / shrink * frame->layers,
                               .channels = channels,
                               .sample_bytes = bytes};
    recipe->plane_offsets[frame->plane_count] = frame->size;
    frame->planes[frame->plane_count++] = plane;
    frame->size += plane.stride * plane.rows;
}

static void add_planes(struct recipe *recipe, const struct wish *wish) {
    static const struct {
        int channels, sample_bytes, chroma_planes, shrink;
    } layouts[] = {
        [GLTAP_FORMAT_RGBA8] = {4, 1, 0, 0},    [GLTAP_FORMAT_BGRA8] = {4, 1, 0, 0},
        [GLTAP_FORMAT_RGB8] = {3, 1, 0, 0},     [GLTAP_FORMAT_BGR8] = {3, 1, 0, 0},
        [GLTAP_FORMAT_NV12] = {1, 1, 1, 2},     [GLTAP_FORMAT_I420] = {1, 1, 2, 2},
        [GLTAP_FORMAT_I444] = {1, 1, 2, 1},     [GLTAP_FORMAT_P010] = {1, 2, 1, 2},
        [GLTAP_FORMAT_RGBA16F] = {4, 2, 0, 0},  [GLTAP_FORMAT_RGBA32F] = {4, 4, 0, 0},
        [GLTAP_FORMAT_DEPTH32F] = {1, 4, 0, 0},
    };
    const size_t align = wish->row_align ? wish->row_align : 1;
    if (wish->format == GLTAP_FORMAT_RAW) {
        add_plane(recipe, align, 1, or_default(wish->raw_channels, recipe->source.channels),
                  or_default(wish->raw_sample_bytes, recipe->source.sample_bytes));
        return;
    }
    const int bytes = layouts[wish->format].sample_bytes;
    const int chroma_planes = layouts[wish->format].chroma_planes;
    add_plane(recipe, align, 1, layouts[wish->format].channels, bytes);
    for (int plane = 0; plane < chroma_planes; plane++)
        add_plane(recipe, align, layouts[wish->format].shrink, 2 / chroma_planes, bytes);
}

static void add_matrix(struct recipe *recipe, const struct wish *wish) {
    static const double constants[][2] = {[GLTAP_MATRIX_BT709] = {0.2126, 0.0722},
                                          [GLTAP_MATRIX_BT601] = {0.299, 0.114},
                                          [GLTAP_MATRIX_BT2020] = {0.2627, 0.0593}};
    const double kr = constants[wish->matrix][0];
    const double kb = constants[wish->matrix][1];
    const double luma[3] = {kr, 1 - kr - kb, kb};
    const double step = wish->format == GLTAP_FORMAT_P010 ? 4 : 1;
    const double luma_span = wish->full_range ? 256 * step - 1 : 219 * step;
    const double chroma_span = wish->full_range ? 256 * step - 1 : 224 * step;
    for (int i = 0; i < 3; i++) {
        recipe->yuv[0][i] = (float)(luma_span * luma[i]);
        recipe->yuv[1][i] = (float)(chroma_span * ((i == 2) - luma[i]) / (2 - 2 * kb));
        recipe->yuv[2][i] = (float)(chroma_span * ((i == 0) - luma[i]) / (2 - 2 * kr));
    }
    recipe->yuv[0][3] = (float)(wish->full_range ? 0 : 16 * step);
    recipe->yuv[1][3] = recipe->yuv[2][3] = (float)(128 * step);
}

struct recipe make_recipe(struct wish wish) {
    struct recipe recipe = {.source = complete_source(wish.source, wish.source_padding),
                            .picture = wish.picture,
                            .opaque = !wish.keep_alpha,
                            .unpremultiply = wish.unpremultiply,
                            .camera = wish.camera,
                            .frame = {.width = or_default(wish.width, wish.source.width),
                                      .height = or_default(wish.height, wish.source.height),
                                      .layers = or_default(wish.layers, 1),
                                      .format = wish.format,
                                      .bottom_up = wish.bottom_up}};
    if (!recipe.picture.width)
        recipe.picture = (struct rectangle){0, 0, recipe.frame.width, recipe.frame.height};
    add_planes(&recipe, &wish);
    add_matrix(&recipe, &wish);
    return recipe;
}
