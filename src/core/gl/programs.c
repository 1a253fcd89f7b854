#include "core/gl/programs.h"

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

static void write_constants(char *text, size_t size, const struct driver *driver,
                            const struct variant *variant) {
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
        SAME(ENCODING_UNORM8),
        SAME(ENCODING_UNORM10),
        SAME(ENCODING_UNORM16),
        SAME(ENCODING_SNORM8),
        SAME(ENCODING_SNORM16),
        SAME(ENCODING_HALF),
        SAME(ENCODING_FLOAT),
        SAME(ENCODING_DEPTH_UNORM),
        SAME(ENCODING_RAW_WIDENED_HALF),
        SAME(GLTAP_FORMAT_BGRA8),
        SAME(GLTAP_FORMAT_BGR8),
        SAME(GLTAP_FORMAT_NV12),
        SAME(GLTAP_FORMAT_I420),
        SAME(GLTAP_FORMAT_I444),
        SAME(GLTAP_FORMAT_P010),
        SAME(GLTAP_FORMAT_RGBA16F),
        SAME(GLTAP_FORMAT_RGBA32F),
        SAME(GLTAP_FORMAT_DEPTH32F),
        SAME(GLTAP_FORMAT_RAW),
        {"TEXTURE_UNIT", (int)driver->texture_unit},
        {"ACCESS", variant->access},
        {"ENCODING", variant->encoding},
        {"READ_CHANNELS", variant->read_channels},
        {"READ_BYTES", variant->read_bytes},
        {"FORMAT", variant->format},
        {"CHANNELS", variant->channels},
        {"SAMPLE_BYTES", variant->sample_bytes},
        {"RESIZED", variant->resized},
        {"DELTA", variant->delta},
    };
    size_t used = (size_t)snprintf(text, size, "#version %s\n",
                                   driver->traits.embedded ? "310 es" : "430 core");
    for (size_t i = 0; i < sizeof constants / sizeof *constants && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "#define %s %d\n", constants[i].name,
                                 constants[i].value);
}

/* Leaves `*program` 0, and the driver's words in programs->failure, if it does not compile. */
static gltap_status compile(const struct guard *guard, struct programs *programs,
                            const struct variant *variant, GLuint *program) {
    static const unsigned char *const bodies[][3] = {
        [PASS_PACK] = {source_text, pixels_text, pack_text},
        [PASS_SCALE] = {source_text, scale_text},
        [PASS_TALLY] = {tally_text},
    };
    const GladGLContext *gl = guard->gl;
    char constants[2048];
    write_constants(constants, sizeof constants, guard->driver, variant);
    const char *texts[5] = {constants, (const char *)parameters_text};
    GLsizei count = 2;
    for (; count < 5 && bodies[variant->pass][count - 2]; count++)
        texts[count] = (const char *)bodies[variant->pass][count - 2];

    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    *program = shader ? gl->CreateProgram() : 0;
    if (!*program) {
        gl->DeleteShader(shader);
        return FAIL(GLTAP_ERR_MEMORY, "GL cannot create a program; it is out of memory");
    }
    GLint done = GL_FALSE;
    gl->ShaderSource(shader, count, texts, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &done);
    if (done) {
        gl->AttachShader(*program, shader);
        gl->LinkProgram(*program);
        gl->DetachShader(*program, shader);
        gl->GetProgramiv(*program, GL_LINK_STATUS, &done);
        if (!done)
            gl->GetProgramInfoLog(*program, sizeof programs->failure, NULL, programs->failure);
    } else {
        gl->GetShaderInfoLog(shader, sizeof programs->failure, NULL, programs->failure);
    }
    gl->DeleteShader(shader);
    if (!done) {
        gl->DeleteProgram(*program);
        *program = 0;
        programs->failure[strcspn(programs->failure, "\n")] = '\0';
    }
    return GLTAP_OK;
}

gltap_status gltap_program(const struct guard *guard, struct programs *programs,
                           const struct variant *variant, GLuint *program) {
    int found = -1;
    int oldest = 0;
    for (int i = 0; i < PROGRAM_CACHE && found < 0; i++) {
        if (programs->cache[i].last_use &&
            memcmp(&programs->cache[i].variant, variant, sizeof *variant) == 0)
            found = i;
        if (programs->cache[i].last_use < programs->cache[oldest].last_use)
            oldest = i;
    }
    if (found < 0) {
        gltap_status status = compile(guard, programs, variant, program);
        if (status != GLTAP_OK)
            return status;
        found = oldest;
        if (programs->cache[found].name)
            guard->gl->DeleteProgram(programs->cache[found].name);
        programs->cache[found].variant = *variant;
        programs->cache[found].name = *program;
    }
    programs->cache[found].last_use = ++programs->uses;
    *program = programs->cache[found].name;
    return *program
               ? GLTAP_OK
               : FAIL(GLTAP_ERR_UNSUPPORTED,
                      "the driver does not compile gltap's compute shader (%s)", programs->failure);
}

void gltap_programs_delete(const struct guard *guard, struct programs *programs) {
    for (int i = 0; i < PROGRAM_CACHE; i++)
        if (programs->cache[i].name)
            guard->gl->DeleteProgram(programs->cache[i].name);
    memset(programs, 0, sizeof *programs);
}
