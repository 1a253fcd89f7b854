#include "hostile.h"

#include "support/objects.h"

static bool has_gl(const struct stage *stage, int version) {
    return !stage->context->gles && stage->context->version >= version;
}

static bool has_version(const struct stage *stage, int gl_version, int gles_version) {
    return stage->context->version >= (stage->context->gles ? gles_version : gl_version);
}

static bool is_compatibility(const struct stage *stage) {
    return stage->context->options.api == TEST_GL_COMPATIBILITY;
}

static void enable(GLenum capability, bool on) {
    (on ? glEnable : glDisable)(capability);
}

static void scissor(const struct stage *stage, bool on) {
    (void)stage;
    glScissor(3, 2, 1, 1);
    enable(GL_SCISSOR_TEST, on);
}

/* A plain glEnable or glDisable would level these. */
static void scissor_of_each_viewport(const struct stage *stage, bool on) {
    if (!has_gl(stage, 41))
        return;
    for (GLuint index = 0; index < 4; index++) {
        glScissorIndexed(index, 1, (GLint)index, 2, 2);
        (on && index % 2 == 0 ? glEnablei : glDisablei)(GL_SCISSOR_TEST, index);
    }
}

static void window_rectangles(const struct stage *stage, bool on) {
    enum { INCLUSIVE = 0x8f10, EXCLUSIVE = 0x8f11 };
    (void)stage;
    if (test_has_extension("GL_EXT_window_rectangles"))
        ((void (*)(GLenum, GLsizei, const GLint *))test_get_proc("glWindowRectanglesEXT"))(
            on ? INCLUSIVE : EXCLUSIVE, on ? 2 : 0, (const GLint[]){1, 2, 3, 4, 9, 8, 7, 6});
}

static void srgb_writes(const struct stage *stage, bool on) {
    if (!stage->context->gles)
        enable(GL_FRAMEBUFFER_SRGB, on);
    else if (test_has_extension("GL_EXT_sRGB_write_control"))
        enable(GL_FRAMEBUFFER_SRGB, !on);
}

static void colour_clamping(const struct stage *stage, bool on) {
    if (!stage->context->gles)
        glClampColor(GL_CLAMP_READ_COLOR, on ? GL_TRUE : GL_FIXED_ONLY);
    if (is_compatibility(stage))
        glClampColor(GL_CLAMP_FRAGMENT_COLOR, on ? GL_TRUE : GL_FIXED_ONLY);
}

static void rasterizer_discard(const struct stage *stage, bool on) {
    (void)stage;
    enable(GL_RASTERIZER_DISCARD, on);
}

static void pixel_storage(const struct stage *stage, bool on) {
    static const GLenum everywhere[] = {
        GL_PACK_ROW_LENGTH,  GL_PACK_SKIP_ROWS,     GL_PACK_SKIP_PIXELS,    GL_UNPACK_ROW_LENGTH,
        GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES};
    static const GLenum desktop[] = {GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES,
                                     GL_PACK_SWAP_BYTES,   GL_PACK_LSB_FIRST,
                                     GL_UNPACK_SWAP_BYTES, GL_UNPACK_LSB_FIRST};
    for (size_t index = 0; index < TEST_COUNT(everywhere); index++)
        glPixelStorei(everywhere[index], on ? 100 - (GLint)index : 0);
    for (size_t index = 0; index < TEST_COUNT(desktop) && !stage->context->gles; index++)
        glPixelStorei(desktop[index], on ? 50 : 0);
    glPixelStorei(GL_PACK_ALIGNMENT, on ? 8 : 4);
    glPixelStorei(GL_UNPACK_ALIGNMENT, on ? 8 : 4);
}

static void inverted_packing(const struct stage *stage, bool on) {
    (void)stage;
    if (test_has_extension("GL_MESA_pack_invert"))
        glPixelStorei(GL_PACK_INVERT_MESA, on);
    if (test_has_extension("GL_ANGLE_pack_reverse_row_order"))
        glPixelStorei(GL_PACK_REVERSE_ROW_ORDER_ANGLE, on);
}

static void pixel_transfer(const struct stage *stage, bool on) {
    static const GLenum scales[] = {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE,
                                    GL_DEPTH_SCALE};
    static const GLenum biases[] = {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS,
                                    GL_DEPTH_BIAS};
    if (!is_compatibility(stage))
        return;
    for (size_t index = 0; index < TEST_COUNT(scales); index++) {
        glPixelTransferf(scales[index], on ? 0.3F : 1);
        glPixelTransferf(biases[index], on ? 0.1F : 0);
    }
    glPixelTransferi(GL_INDEX_SHIFT, on);
    glPixelTransferi(GL_INDEX_OFFSET, on ? 3 : 0);
    glPixelZoom(on ? 2 : 1, on ? -1 : 1);
}

/* The maps start out sending everything to zero. */
static void pixel_maps(const struct stage *stage, bool on) {
    if (!is_compatibility(stage))
        return;
    glPixelTransferi(GL_MAP_COLOR, on);
    glPixelTransferi(GL_MAP_STENCIL, on);
}

static void buffer_bindings(const struct stage *stage, bool on) {
    static const struct {
        GLenum target;
        int gl_version, gles_version;
    } bindings[] = {
        {GL_PIXEL_PACK_BUFFER, 33, 30},
        {GL_PIXEL_UNPACK_BUFFER, 33, 30},
        {GL_COPY_READ_BUFFER, 33, 30},
        {GL_COPY_WRITE_BUFFER, 33, 30},
        {GL_ARRAY_BUFFER, 33, 30},
        {GL_TEXTURE_BUFFER, 33, 32},
        {GL_DISPATCH_INDIRECT_BUFFER, 43, 31},
        {GL_QUERY_BUFFER, 44, 99},
    };
    for (size_t index = 0; index < TEST_COUNT(bindings); index++)
        if (has_version(stage, bindings[index].gl_version, bindings[index].gles_version))
            glBindBuffer(bindings[index].target, on ? stage->buffer : 0);
}

/* Whole buffers and ranges in turn. Binding either also sets the general binding, here to none. */
static void bind_indexed(const struct stage *stage, GLenum target, GLuint count, bool on) {
    for (GLuint index = 0; index < count; index++)
        if (on && index % 2 == 0)
            glBindBufferRange(target, index, stage->buffer, 256 * (index + 1), 64);
        else
            glBindBufferBase(target, index, on ? stage->buffer : 0);
    glBindBuffer(target, 0);
}

static void indexed_bindings(const struct stage *stage, bool on) {
    bind_indexed(stage, GL_UNIFORM_BUFFER, 4, on);
    if (!stage->context->compute)
        return;
    bind_indexed(stage, GL_SHADER_STORAGE_BUFFER, 4, on);
    bind_indexed(stage, GL_ATOMIC_COUNTER_BUFFER, 1, on);
}

static void general_storage_binding(const struct stage *stage, bool on) {
    if (stage->context->compute)
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, on ? stage->buffer : 0);
    glBindBuffer(GL_UNIFORM_BUFFER, on ? stage->buffer : 0);
}

/* Its mipmap filter makes a texture of one level incomplete. */
static void samplers(const struct stage *stage, bool on) {
    glSamplerParameteri(stage->sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glSamplerParameteri(stage->sampler, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    for (int unit = 0; unit < DUMP_UNITS; unit++)
        glBindSampler(dump_unit(unit), on ? stage->sampler : 0);
}

static void texture_bindings(const struct stage *stage, bool on) {
    for (int unit = 0; unit < DUMP_UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + dump_unit(unit));
        glBindTexture(GL_TEXTURE_2D, on ? stage->objects.textures[unit + 1] : 0);
    }
    glActiveTexture(on ? GL_TEXTURE2 : GL_TEXTURE0);
    glBindRenderbuffer(GL_RENDERBUFFER, on ? stage->renderbuffer : 0);
    if (has_gl(stage, 43))
        glBindImageTexture(0, on ? stage->floats : 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA16F);
}

static void set_parameter(const struct stage *stage, GLenum name, GLint value) {
    GLint bound = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    for (const GLuint *texture = stage->objects.textures; *texture; texture++) {
        glBindTexture(GL_TEXTURE_2D, *texture);
        glTexParameteri(GL_TEXTURE_2D, name, value);
    }
    glBindTexture(GL_TEXTURE_2D, (GLuint)bound);
}

static void swizzles(const struct stage *stage, bool on) {
    set_parameter(stage, GL_TEXTURE_SWIZZLE_R, on ? GL_BLUE : GL_RED);
    set_parameter(stage, GL_TEXTURE_SWIZZLE_A, on ? GL_ZERO : GL_ALPHA);
}

static void incomplete_textures(const struct stage *stage, bool on) {
    set_parameter(stage, GL_TEXTURE_MIN_FILTER, on ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST);
}

static void texture_read_modes(const struct stage *stage, bool on) {
    set_parameter(stage, GL_TEXTURE_COMPARE_MODE, on ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE);
    if (stage->context->compute)
        set_parameter(stage, GL_DEPTH_STENCIL_TEXTURE_MODE,
                      on ? GL_STENCIL_INDEX : GL_DEPTH_COMPONENT);
    if (test_has_extension("GL_EXT_texture_sRGB_decode"))
        set_parameter(stage, GL_TEXTURE_SRGB_DECODE_EXT, on ? GL_SKIP_DECODE_EXT : GL_DECODE_EXT);
}

static void framebuffers(const struct stage *stage, bool on) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glReadBuffer(on ? GL_NONE : GL_BACK);
    glBindFramebuffer(GL_FRAMEBUFFER, stage->multisampled);
    glReadBuffer(on ? GL_NONE : GL_COLOR_ATTACHMENT0);
    glBindFramebuffer(GL_FRAMEBUFFER, stage->framebuffer);
    glReadBuffer(on ? GL_COLOR_ATTACHMENT1 : GL_COLOR_ATTACHMENT0);
    glDrawBuffers(
        2, (GLenum[]){on ? GL_NONE : GL_COLOR_ATTACHMENT0, on ? GL_COLOR_ATTACHMENT1 : GL_NONE});
    glBindFramebuffer(GL_READ_FRAMEBUFFER, on ? stage->multisampled : 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, on ? stage->framebuffer : 0);
}

static void write_masks(const struct stage *stage, bool on) {
    glColorMask(!on, GL_TRUE, !on, !on);
    if (has_version(stage, 33, 32))
        glColorMaski(1, GL_TRUE, !on, GL_TRUE, GL_TRUE);
    glDepthMask(!on);
    glStencilMask(on ? 0x0f : ~0U);
}

static void fragment_operations(const struct stage *stage, bool on) {
    static const GLenum tests[] = {GL_BLEND,     GL_DEPTH_TEST,      GL_STENCIL_TEST,
                                   GL_CULL_FACE, GL_SAMPLE_COVERAGE, GL_SAMPLE_ALPHA_TO_COVERAGE};
    for (size_t index = 0; index < TEST_COUNT(tests); index++)
        enable(tests[index], on);
    glBlendFunc(GL_ZERO, GL_ONE);
    glDepthFunc(GL_NEVER);
    glStencilFunc(GL_NEVER, 1, 1);
    glCullFace(GL_FRONT_AND_BACK);
    glSampleCoverage(0, GL_FALSE);
    glClearColor(0.1F, 0.2F, 0.3F, 0.4F);
    enable(GL_DITHER, !on);
    if (stage->context->gles)
        return;
    glLogicOp(GL_INVERT);
    enable(GL_COLOR_LOGIC_OP, on);
    enable(GL_MULTISAMPLE, !on);
}

static void viewport(const struct stage *stage, bool on) {
    glViewport(on ? 5 : 0, 0, on ? 2 : RIG_WIDTH, on ? 3 : RIG_HEIGHT);
    if (has_gl(stage, 45))
        glClipControl(on ? GL_UPPER_LEFT : GL_LOWER_LEFT,
                      on ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
}

/* The application draws nothing meanwhile, so they must count nothing. */
static void active_queries(const struct stage *stage, bool on) {
    static const GLenum targets[] = {GL_ANY_SAMPLES_PASSED, GL_PRIMITIVES_GENERATED};
    for (int index = 0; index < (has_version(stage, 33, 32) ? 2 : 1); index++) {
        GLuint count = 1;
        if (on) {
            glBeginQuery(targets[index], stage->queries[index]);
            continue;
        }
        glEndQuery(targets[index]);
        glGetQueryObjectuiv(stage->queries[index], GL_QUERY_RESULT, &count);
        assert_int_equal(count, 0);
    }
}

#define STATE(name)                                                                                \
    { #name, name, false }
#define PINNING_STATE(name)                                                                        \
    { #name, name, true }

/* They are undone in this order too: the queries' results must not go to a query buffer. */
const struct hostile_state hostile_states[] = {
    STATE(scissor),
    STATE(scissor_of_each_viewport),
    STATE(window_rectangles),
    STATE(srgb_writes),
    STATE(colour_clamping),
    STATE(rasterizer_discard),
    STATE(pixel_storage),
    STATE(inverted_packing),
    STATE(pixel_transfer),
    STATE(pixel_maps),
    STATE(buffer_bindings),
    STATE(indexed_bindings),
    STATE(general_storage_binding),
    STATE(samplers),
    STATE(texture_bindings),
    STATE(swizzles),
    STATE(incomplete_textures),
    STATE(texture_read_modes),
    STATE(framebuffers),
    STATE(write_masks),
    STATE(fragment_operations),
    STATE(viewport),
    STATE(active_queries),
};
const size_t hostile_state_count = TEST_COUNT(hostile_states);

static void current_program(const struct stage *stage, bool on) {
    (void)stage;
    static GLuint program;
    if (on) {
        program = test_program(NULL, "out vec4 colour; void main() { colour = vec4(1.0); }");
        return;
    }
    glUseProgram(0);
    glDeleteProgram(program);
}

static GLuint program_in_use(void) {
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    return (GLuint)program;
}

static void deleted_program(const struct stage *stage, bool on) {
    if (on) {
        current_program(stage, true);
        glDeleteProgram(program_in_use());
    } else {
        glUseProgram(0);
    }
}

/* It goes on running while it is current, but can never be made current again. */
static void program_that_failed_to_relink(const struct stage *stage, bool on) {
    current_program(stage, on);
    if (!on)
        return;
    glTransformFeedbackVaryings(program_in_use(), 1, (const char *[]){"missing"},
                                GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program_in_use());
}

static void transform_feedback(const struct stage *stage, bool on) {
    static GLuint buffer;
    if (!on) {
        glEndTransformFeedback();
        glDeleteBuffers(1, &buffer);
        current_program(stage, false);
        return;
    }
    current_program(stage, true);
    glTransformFeedbackVaryings(program_in_use(), 1, (const char *[]){"gl_Position"},
                                GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program_in_use());
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, 256, NULL, GL_STREAM_READ);
    glBeginTransformFeedback(GL_TRIANGLES);
}

static void paused_transform_feedback(const struct stage *stage, bool on) {
    if (!has_version(stage, 40, 30))
        return;
    if (!on)
        glResumeTransformFeedback();
    transform_feedback(stage, on);
    if (on)
        glPauseTransformFeedback();
}

static void program_pipeline(const struct stage *stage, bool on) {
    static GLuint pipeline;
    if (!has_version(stage, 41, 31))
        return;
    if (!on) {
        glDeleteProgramPipelines(1, &pipeline);
        return;
    }
    const char *text = stage->context->gles ? "#version 310 es\nvoid main() {}\n"
                                            : "#version 410\nvoid main() {}\n";
    GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &text);
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, program);
    glDeleteProgram(program);
}

/* The choice of subroutines is the context's state, and every glUseProgram resets it. */
static void chosen_subroutine(const struct stage *stage, bool on) {
    if (!test_has_extension("GL_ARB_shader_subroutine"))
        return;
    if (!on) {
        deleted_program(stage, false);
        return;
    }
    test_program(NULL, "#extension GL_ARB_shader_subroutine : require\n"
                       "subroutine float shade(); subroutine uniform shade chosen;\n"
                       "subroutine(shade) float dark() { return 0.0; }\n"
                       "subroutine(shade) float light() { return 1.0; }\n"
                       "out vec4 colour; void main() { colour = vec4(chosen()); }\n");
    /* GLAD loads them only from GL 4.0 on. */
    glGetProgramStageiv = (PFNGLGETPROGRAMSTAGEIVPROC)test_get_proc("glGetProgramStageiv");
    glGetUniformSubroutineuiv =
        (PFNGLGETUNIFORMSUBROUTINEUIVPROC)test_get_proc("glGetUniformSubroutineuiv");
    glUniformSubroutinesuiv =
        (PFNGLUNIFORMSUBROUTINESUIVPROC)test_get_proc("glUniformSubroutinesuiv");
    GLuint choice = 0;
    glGetUniformSubroutineuiv(GL_FRAGMENT_SHADER, 0, &choice);
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, &(GLuint){!choice});
}

const struct hostile_state hostile_programs[] = {
    STATE(current_program),
    PINNING_STATE(deleted_program),
    STATE(transform_feedback),
    STATE(paused_transform_feedback),
    STATE(program_pipeline),
    PINNING_STATE(chosen_subroutine),
    PINNING_STATE(program_that_failed_to_relink),
};
const size_t hostile_program_count = TEST_COUNT(hostile_programs);
