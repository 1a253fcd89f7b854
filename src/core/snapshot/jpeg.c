#include "core/snapshot/jpeg.h"
#include "core/frame/jpeg.h"

#include <math.h>

/* Each group of the second pass adds up the lengths of all intervals before its own. This many
 * groups fill a large GPU, and keep that work small for the largest frame. */
enum { MOST_JOINING_GROUPS = 2048 };

/* This agrees with jpeg.glsl. */
struct tables {
    GLfloat factors[JPEG_TABLE_COUNT][64];
    GLuint dc_codes[JPEG_TABLE_COUNT][16];
    GLuint ac_codes[JPEG_TABLE_COUNT][256];
    uint8_t header[JPEG_HEADER_ROOM];
};

/* What the shader's transform leaves out of its result for this frequency. */
static double transform_factor(int frequency) {
    const int angle = frequency % 2 ? 1 : frequency % 4 ? 2 : 4;
    return cos(angle * M_PI / 16) / 2;
}

static void fill_factors(GLfloat factors[64], enum jpeg_table table, int quality) {
    uint8_t places[64];
    uint8_t divisors[64];
    gltap_jpeg_zigzag(places);
    gltap_jpeg_quantisers(table, quality, divisors);
    for (int i = 0; i < 64; i++)
        factors[i] = (GLfloat)(transform_factor(places[i] / 8) * transform_factor(places[i] % 8) /
                               divisors[i]);
}

static void fill_codes(GLuint *entries, unsigned count, enum jpeg_table table, bool ac) {
    struct huffman_code codes[256];
    gltap_jpeg_codes(table, ac, codes);
    for (unsigned symbol = 0; symbol < count; symbol++) {
        const unsigned length = codes[symbol].length;
        if (length)
            entries[symbol] = (GLuint)codes[symbol].bits << (32 - length) | (length + symbol % 16);
    }
}

gltap_status gltap_jpeg_prepare(struct guard *guard, struct jpeg_buffers *buffers,
                                const struct recipe *recipe) {
    TRY(gltap_buffer_fit(guard, &buffers->intervals,
                         gltap_jpeg_interval_count(recipe) *
                             (sizeof(GLuint) + gltap_jpeg_interval_limit(recipe))));
    const gltap_frame *frame = &recipe->frame;
    for (buffers->prepared = 0; buffers->prepared < JPEG_TABLE_SETS; buffers->prepared++) {
        const struct jpeg_tables *set = &buffers->sets[buffers->prepared];
        if (set->buffer && set->format == frame->format && set->width == frame->width &&
            set->height == frame->height)
            return GLTAP_OK;
    }

    struct tables tables = {0};
    for (enum jpeg_table table = 0; table < JPEG_TABLE_COUNT; table++) {
        fill_factors(tables.factors[table], table, recipe->quality);
        fill_codes(tables.dc_codes[table], 16, table, false);
        fill_codes(tables.ac_codes[table], 256, table, true);
    }
    buffers->prepared = buffers->newest = (buffers->newest + 1) % JPEG_TABLE_SETS;
    struct jpeg_tables *set = &buffers->sets[buffers->prepared];
    /* A new buffer, since writing to the old one could wait for the frames that still use it. */
    gltap_buffer_delete(guard, &set->buffer);
    *set = (struct jpeg_tables){.format = frame->format,
                                .width = frame->width,
                                .height = frame->height,
                                .header_bytes = gltap_jpeg_header(recipe, tables.header)};
    return gltap_buffer_create_from(guard, &tables, sizeof tables, &set->buffer);
}

void gltap_jpeg_delete(const struct guard *guard, struct jpeg_buffers *buffers) {
    for (int i = 0; i < JPEG_TABLE_SETS; i++)
        gltap_buffer_delete(guard, &buffers->sets[i].buffer);
    gltap_scratch_free(guard, &buffers->intervals);
}

void gltap_jpeg_code(struct guard *guard, const struct jpeg_buffers *buffers,
                     const struct recipe *recipe, GLuint program, struct parameters *parameters) {
    const struct jpeg_tables *set = &buffers->sets[buffers->prepared];
    const size_t intervals = gltap_jpeg_interval_count(recipe);
    parameters->interval_count = (GLint)intervals;
    parameters->interval_words = (GLint)(gltap_jpeg_interval_limit(recipe) / sizeof(GLuint));
    parameters->header_bytes = (GLint)set->header_bytes;
    gltap_guard_storage(guard, BINDING_INTERVALS, buffers->intervals.name);
    gltap_guard_storage(guard, BINDING_TABLES, set->buffer);
    dispatch_groups(guard, program, parameters, intervals);
    guard->gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void gltap_jpeg_join(struct guard *guard, GLuint program, const struct parameters *parameters) {
    const size_t intervals = (size_t)parameters->interval_count;
    dispatch_groups(guard, program, parameters,
                    intervals < MOST_JOINING_GROUPS ? intervals : MOST_JOINING_GROUPS);
}
