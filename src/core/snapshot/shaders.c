#include "core/snapshot/shaders.h"
#include "core/frame/jpeg.h"
#include "core/snapshot/pass.h"
#include "core/source/image.h"

#include <stdio.h>
#include <string.h>

static const unsigned char parameters_text[] = {
#include "parameters.glsl.inc"
};
static const unsigned char source_text[] = {
#include "source.glsl.inc"
};
static const unsigned char pixels_text[] = {
#include "pixels.glsl.inc"
};
static const unsigned char pack_text[] = {
#include "pack.comp.inc"
};
static const unsigned char scale_text[] = {
#include "scale.comp.inc"
};
static const unsigned char tally_text[] = {
#include "tally.comp.inc"
};
static const unsigned char colour_text[] = {
#include "colour.glsl.inc"
};
static const unsigned char jpeg_text[] = {
#include "jpeg.glsl.inc"
};
static const unsigned char jpeg_code_text[] = {
#include "jpeg_code.comp.inc"
};
static const unsigned char jpeg_join_text[] = {
#include "jpeg_join.comp.inc"
};

static void write_constants(char *text, size_t size, const struct driver *driver,
                            const struct variant *variant) {
    const struct format *format = gltap_format_find((gltap_format)variant->format);
#define SAME(name)                                                                                 \
    { #name, name }
    const struct {
        const char *name;
        int value;
    } constants[] = {
        SAME(ACCESS_BUFFER),
        SAME(ACCESS_2D),
        SAME(ACCESS_RECTANGLE),
        SAME(ACCESS_ARRAY),
        SAME(ACCESS_3D),
        SAME(BINDING_INPUT),
        SAME(BINDING_TRAILER),
        SAME(BINDING_OUTPUT),
        SAME(BINDING_MIRROR),
        SAME(BINDING_INTERVALS),
        SAME(BINDING_TABLES),
        SAME(ENCODING_UNORM8),
        SAME(ENCODING_UNORM10),
        SAME(ENCODING_UNORM16),
        SAME(ENCODING_SNORM8),
        SAME(ENCODING_SNORM16),
        SAME(ENCODING_HALF),
        SAME(ENCODING_FLOAT),
        SAME(ENCODING_DEPTH_UNORM),
        SAME(ENCODING_RAW_WIDENED_HALF),
        SAME(MODEL_RGB),
        SAME(MODEL_YUV),
        SAME(MODEL_DEPTH),
        SAME(MODEL_RAW),
        {"TEXTURE_UNIT", (int)driver->texture_unit},
        {"HIDES_UNIFORMS", driver->quirks.keeps_old_uniforms},
        {"GROUP_HEIGHT",
         variant->pass == PASS_JPEG_CODE ? JPEG_INTERVAL_BLOCKS / GROUP_WIDTH : GROUP_HEIGHT},
        {"ACCESS", variant->access},
        {"ENCODING", variant->encoding},
        {"READ_CHANNELS", variant->read_channels},
        {"READ_BYTES", variant->read_bytes},
        {"MODEL", (int)format->model},
        {"FRAME_IS_FLOAT",
         format->model == MODEL_RGB && format->samples.type == GLTAP_SAMPLE_FLOAT},
        {"BLUE_FIRST", format->blue_first},
        {"CHROMA_PLANES", format->chroma_planes},
        {"SUBSAMPLED", format->subsampled},
        {"CODE_BITS", format->code_bits},
        {"CHANNELS", variant->channels},
        {"SAMPLE_BYTES", variant->sample_bytes},
        {"RESIZED", variant->resized},
        {"DELTA", variant->delta},
        {"UNPREMULTIPLY", variant->unpremultiply},
        {"METRIC", variant->metric},
    };
    size_t used = (size_t)snprintf(text, size, "#version %s\n",
                                   driver->traits.embedded ? "310 es" : "430 core");
    for (size_t i = 0; i < sizeof constants / sizeof *constants && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "#define %s %d\n", constants[i].name,
                                 constants[i].value);
}

/* Leaves `*program` 0, and the driver's words in shaders->failure, if it does not compile. */
static gltap_status compile(const struct guard *guard, struct shaders *shaders,
                            const struct variant *variant, GLuint *program) {
    static const unsigned char *const bodies[][5] = {
        [PASS_PACK] = {source_text, colour_text, pixels_text, pack_text},
        [PASS_SCALE] = {source_text, scale_text},
        [PASS_TALLY] = {tally_text},
        [PASS_JPEG_CODE] = {source_text, colour_text, jpeg_text, jpeg_code_text},
        [PASS_JPEG_JOIN] = {jpeg_text, jpeg_join_text},
    };
    char constants[2048];
    write_constants(constants, sizeof constants, guard->driver, variant);
    const char *texts[6] = {constants, (const char *)parameters_text};
    int count = 2;
    for (const unsigned char *const *body = bodies[variant->pass]; *body; body++)
        texts[count++] = (const char *)*body;
    return gltap_program_compile(guard->gl, texts, count, program, shaders->failure);
}

gltap_status gltap_find_program(const struct guard *guard, struct shaders *shaders,
                                const struct variant *variant, GLuint *program) {
    int found = -1;
    int oldest = 0;
    for (int i = 0; i < PROGRAM_CACHE && found < 0; i++) {
        if (shaders->cache[i].last_use &&
            memcmp(&shaders->cache[i].variant, variant, sizeof *variant) == 0)
            found = i;
        if (shaders->cache[i].last_use < shaders->cache[oldest].last_use)
            oldest = i;
    }
    if (found < 0) {
        TRY(compile(guard, shaders, variant, program));
        found = oldest;
        if (shaders->cache[found].name)
            guard->gl->DeleteProgram(shaders->cache[found].name);
        shaders->cache[found].variant = *variant;
        shaders->cache[found].name = *program;
    }
    shaders->cache[found].last_use = ++shaders->uses;
    *program = shaders->cache[found].name;
    return *program
               ? GLTAP_OK
               : FAIL(GLTAP_ERR_UNSUPPORTED,
                      "the driver does not compile gltap's compute shader (%s)", shaders->failure);
}

void gltap_shaders_delete(const struct guard *guard, struct shaders *shaders) {
    for (int i = 0; i < PROGRAM_CACHE; i++)
        if (shaders->cache[i].name)
            guard->gl->DeleteProgram(shaders->cache[i].name);
    memset(shaders, 0, sizeof *shaders);
}
