#include "hostile.h"

#include "support/objects.h"
#include "support/random.h"

enum { PIXELS = RIG_WIDTH * RIG_HEIGHT };

static GLuint noise_texture(GLenum internal_format, GLenum format, GLenum type) {
    static uint32_t noise[PIXELS];
    test_random_fill(&(struct test_random){internal_format}, noise, sizeof noise);
    return test_texture(internal_format, RIG_WIDTH, RIG_HEIGHT, format, type, noise);
}

/* From -2 to 6, so that clamping shows. */
static GLuint float_texture(void) {
    static float values[PIXELS * 4];
    struct test_random random = {0};
    for (size_t index = 0; index < TEST_COUNT(values); index++)
        values[index] = (float)test_random_between(&random, -32, 96) / 16;
    return test_texture(GL_RGBA16F, RIG_WIDTH, RIG_HEIGHT, GL_RGBA, GL_FLOAT, values);
}

static void draw_gradient(GLuint framebuffer, float blue) {
    GLuint program = test_program(NULL, "uniform float blue; out vec4 colour; void main() {\n"
                                        "    colour = vec4(gl_FragCoord.xy / 40.0, blue, 0.5);\n"
                                        "}\n");
    glUniform1f(glGetUniformLocation(program, "blue"), blue);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, RIG_WIDTH, RIG_HEIGHT);
    test_draw_triangle();
    glUseProgram(0);
    glDeleteProgram(program);
}

void stage_create(struct stage *stage, const struct rig *rig) {
    static const uint8_t zeros[DUMP_BUFFER_BYTES];
    *stage = (struct stage){.context = rig->context, .framebuffer = rig->scene.framebuffer};
    stage->plain = scene_paint(&rig->scene, 0).texture;
    stage->srgb = noise_texture(GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE);
    stage->integers = noise_texture(GL_RG16UI, GL_RG_INTEGER, GL_UNSIGNED_SHORT);
    stage->depth_stencil =
        noise_texture(GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8);
    stage->floats = float_texture();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, stage->srgb, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D,
                           stage->depth_stencil, 0);
    GLint most_samples = 0; /* softpipe has no multisampling */
    glGetIntegerv(GL_MAX_SAMPLES, &most_samples);
    stage->renderbuffer =
        test_renderbuffer(GL_SRGB8_ALPHA8, RIG_WIDTH, RIG_HEIGHT, most_samples >= 4 ? 4 : 0);
    stage->multisampled = test_framebuffer(0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              stage->renderbuffer);
    draw_gradient(stage->multisampled, 0.25F);
    draw_gradient(0, 0.75F);

    glGenBuffers(1, &stage->buffer);
    glBindBuffer(GL_ARRAY_BUFFER, stage->buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof zeros, zeros, GL_DYNAMIC_READ);
    glGenSamplers(1, &stage->sampler);
    glGenQueries(2, stage->queries);
    stage->objects = (struct dump_objects){
        {stage->plain, stage->srgb, stage->floats, stage->integers, stage->depth_stencil},
        {stage->framebuffer, stage->multisampled},
        stage->buffer,
    };
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glBindTexture(GL_TEXTURE_2D, 0);
    glBindRenderbuffer(GL_RENDERBUFFER, 0);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}
