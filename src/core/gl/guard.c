#include "core/gl/guard.h"

#include <assert.h>

typedef void restorer(const struct guard *guard, const struct saved *saved);

/* A new entry to fill in, or NULL if that state is saved already. */
static struct saved *save(struct guard *guard, restorer *restore, GLenum key) {
    for (int i = 0; i < guard->count; i++)
        if (guard->saved[i].restore == restore && guard->saved[i].key == key)
            return NULL;
    assert(guard->count < GUARD_CAPACITY);
    struct saved *saved = &guard->saved[guard->count++];
    *saved = (struct saved){.restore = restore, .key = key};
    return saved;
}

/* For state that `restore` sets from one integer, and `query` reads. */
static void change(struct guard *guard, restorer *restore, GLenum key, GLenum query, GLint value) {
    struct saved *saved = save(guard, restore, key);
    if (saved)
        saved->value = get_integer(guard->gl, query);
    restore(guard, &(struct saved){.key = key, .value = value});
}

/* Likewise for state that is usually right as it is. */
static void ensure(struct guard *guard, restorer *restore, GLenum key, GLint value) {
    if (get_integer(guard->gl, key) != value)
        change(guard, restore, key, key, value);
}

/* Another context may have deleted what was bound here. Binding that name would be an error. */
static GLuint if_alive(GLboolean (*is_object)(GLuint), GLint name) {
    return name && is_object((GLuint)name) ? (GLuint)name : 0;
}

/* As `change`, for a binding of an object that contexts share. */
static void rebind(struct guard *guard, restorer *restore, GLenum key, GLenum query,
                   GLboolean (*is_object)(GLuint), GLuint name) {
    struct saved *saved = save(guard, restore, key);
    if (saved)
        saved->value = (GLint)if_alive(is_object, get_integer(guard->gl, query));
    restore(guard, &(struct saved){.key = key, .value = (GLint)name});
}

static void enable(const struct guard *guard, const struct saved *saved) {
    guard->gl->Enable(saved->key);
}

static void disable(struct guard *guard, GLenum capability) {
    if (guard->gl->IsEnabled(capability) && save(guard, enable, capability))
        guard->gl->Disable(capability);
}

void gltap_guard_begin(struct guard *guard, struct driver *driver) {
    guard->driver = driver;
    guard->gl = &driver->gl;
    guard->count = 0;
    if (driver->has.debug_output && guard->gl->IsEnabled(GL_DEBUG_OUTPUT) &&
        !is_compiling_list(driver))
        disable(guard, GL_DEBUG_OUTPUT);
}

void gltap_guard_end(struct guard *guard) {
    while (guard->count) {
        const struct saved *saved = &guard->saved[--guard->count];
        saved->restore(guard, saved);
    }
}

/* ---- Framebuffers ---- */

static void bind_framebuffer(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindFramebuffer(saved->key, (GLuint)saved->value);
}

void gltap_guard_framebuffer(struct guard *guard, GLenum target, GLuint framebuffer) {
    change(guard, bind_framebuffer, target,
           target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING
                                         : GL_DRAW_FRAMEBUFFER_BINDING,
           (GLint)framebuffer);
}

static void set_read_buffer(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindFramebuffer(GL_READ_FRAMEBUFFER, saved->key);
    guard->gl->ReadBuffer((GLenum)saved->value);
}

void gltap_guard_read_buffer(struct guard *guard, GLuint framebuffer, GLenum buffer) {
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, framebuffer);
    if ((GLenum)get_integer(guard->gl, GL_READ_BUFFER) != buffer)
        change(guard, set_read_buffer, framebuffer, GL_READ_BUFFER, (GLint)buffer);
}

static void detach_source(const struct guard *guard, const struct saved *saved) {
    const GladGLContext *gl = guard->gl;
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, saved->key);
    /* As a texture: NVIDIA would keep its layer otherwise, and refuse the next renderbuffer. */
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, 0, 0);
}

void gltap_guard_source_framebuffer(struct guard *guard) {
    GLuint framebuffer = guard->driver->source_framebuffer;
    gltap_guard_framebuffer(guard, GL_READ_FRAMEBUFFER, framebuffer);
    if (!save(guard, detach_source, framebuffer))
        detach_source(guard, &(struct saved){.key = framebuffer});
}

static void bind_renderbuffer(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindRenderbuffer(saved->key, (GLuint)saved->value);
}

void gltap_guard_renderbuffer(struct guard *guard, GLuint renderbuffer) {
    rebind(guard, bind_renderbuffer, GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING,
           guard->gl->IsRenderbuffer, renderbuffer);
}

/* ---- Buffers ---- */

static void bind_buffer(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindBuffer(saved->key, (GLuint)saved->value);
}

void gltap_guard_buffer(struct guard *guard, GLenum target, GLuint buffer) {
    /* The copy targets are their own queries. */
    GLenum query = target == GL_PIXEL_PACK_BUFFER       ? GL_PIXEL_PACK_BUFFER_BINDING
                   : target == GL_SHADER_STORAGE_BUFFER ? GL_SHADER_STORAGE_BUFFER_BINDING
                                                        : target;
    rebind(guard, bind_buffer, target, query, guard->gl->IsBuffer, buffer);
}

static void bind_storage(const struct guard *guard, const struct saved *saved) {
    if (saved->value && saved->more.range[1])
        guard->gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, saved->key, (GLuint)saved->value,
                                   (GLintptr)saved->more.range[0],
                                   (GLsizeiptr)saved->more.range[1]);
    else
        guard->gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, saved->key, (GLuint)saved->value);
}

static void save_storage(struct guard *guard, GLuint index) {
    const GladGLContext *gl = guard->gl;
    /* Binding at an index sets the general binding too. */
    struct saved *saved = save(guard, bind_buffer, GL_SHADER_STORAGE_BUFFER);
    if (saved)
        saved->value =
            (GLint)if_alive(gl->IsBuffer, get_integer(gl, GL_SHADER_STORAGE_BUFFER_BINDING));
    saved = save(guard, bind_storage, index);
    if (saved)
        gl->GetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, index, &saved->value);
    if (saved && saved->value) {
        saved->value = (GLint)if_alive(gl->IsBuffer, saved->value);
        gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, index, &saved->more.range[0]);
        gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_SIZE, index, &saved->more.range[1]);
    }
}

void gltap_guard_storage(struct guard *guard, GLuint index, GLuint buffer) {
    save_storage(guard, index);
    guard->gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, index, buffer);
}

void gltap_guard_storage_range(struct guard *guard, GLuint index, GLuint buffer, size_t offset,
                               size_t size) {
    save_storage(guard, index);
    guard->gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, index, buffer, (GLintptr)offset,
                               (GLsizeiptr)size);
}

/* ---- Textures ---- */

static void set_active_texture(const struct guard *guard, const struct saved *saved) {
    guard->gl->ActiveTexture((GLenum)saved->value);
}

static void use_own_unit(struct guard *guard) {
    ensure(guard, set_active_texture, GL_ACTIVE_TEXTURE,
           (GLint)(GL_TEXTURE0 + guard->driver->texture_unit));
}

static void bind_texture(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindTexture(saved->key, (GLuint)saved->value);
}

void gltap_guard_texture(struct guard *guard, GLenum target, GLenum binding, GLuint texture) {
    use_own_unit(guard);
    rebind(guard, bind_texture, target, binding, guard->gl->IsTexture, texture);
}

static void bind_sampler(const struct guard *guard, const struct saved *saved) {
    guard->gl->BindSampler(saved->key, (GLuint)saved->value);
}

void gltap_guard_sampler(struct guard *guard, GLuint sampler) {
    use_own_unit(guard);
    rebind(guard, bind_sampler, guard->driver->texture_unit, GL_SAMPLER_BINDING,
           guard->gl->IsSampler, sampler);
}

static void set_levels(const struct guard *guard, const struct saved *saved) {
    guard->gl->TexParameteri(saved->key, GL_TEXTURE_BASE_LEVEL, (GLint)saved->more.range[0]);
    guard->gl->TexParameteri(saved->key, GL_TEXTURE_MAX_LEVEL, (GLint)saved->more.range[1]);
}

void gltap_guard_single_level(struct guard *guard, GLenum target, GLint level) {
    struct saved *saved = save(guard, set_levels, target);
    for (int end = 0; saved && end < 2; end++) {
        GLint value = 0;
        guard->gl->GetTexParameteriv(target, end ? GL_TEXTURE_MAX_LEVEL : GL_TEXTURE_BASE_LEVEL,
                                     &value);
        saved->more.range[end] = value;
    }
    set_levels(guard, &(struct saved){.key = target, .more.range = {level, level}});
}

/* ---- Programs ---- */

static bool has_subroutines(const struct guard *guard, GLuint program, GLuint pipeline) {
    static const GLenum stages[] = {GL_VERTEX_SHADER,       GL_FRAGMENT_SHADER,
                                    GL_GEOMETRY_SHADER,     GL_COMPUTE_SHADER,
                                    GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER};
    for (int i = 0; i < (guard->driver->has.tessellation ? 6 : 4); i++) {
        GLint owner = (GLint)program;
        GLint count = 0;
        if (pipeline)
            guard->gl->GetProgramPipelineiv(pipeline, stages[i], &owner);
        if (owner)
            guard->gl->GetProgramStageiv((GLuint)owner, stages[i], GL_ACTIVE_SUBROUTINE_UNIFORMS,
                                         &count);
        if (count)
            return true;
    }
    return false;
}

const char *gltap_guard_program_obstacle(const struct guard *guard) {
    const GladGLContext *gl = guard->gl;
    const struct features *has = &guard->driver->has;
    GLuint program = (GLuint)get_integer(gl, GL_CURRENT_PROGRAM);
    GLuint pipeline = 0;
    GLint deleted = GL_FALSE;
    GLint linked = GL_TRUE;
    if (program) {
        gl->GetProgramiv(program, GL_DELETE_STATUS, &deleted);
        gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    } else if (has->subroutines && has->pipelines) {
        pipeline = (GLuint)get_integer(gl, GL_PROGRAM_PIPELINE_BINDING);
    }
    if (deleted)
        return "the current program has been deleted, and would not survive a switch";
    if (!linked)
        return "the current program failed to link again, and would not survive a switch";
    if (has->subroutines && (program || pipeline) && has_subroutines(guard, program, pipeline))
        return "a switch of programs would reset the current one's subroutines";
    return NULL;
}

static void resume_feedback(const struct guard *guard, const struct saved *saved) {
    (void)saved;
    guard->gl->ResumeTransformFeedback();
}

static void use_program(const struct guard *guard, const struct saved *saved) {
    guard->gl->UseProgram((GLuint)saved->value);
}

void gltap_guard_program(struct guard *guard, GLuint program) {
    const GladGLContext *gl = guard->gl;
    /* Transform feedback forbids a switch, except while it is paused. */
    if (guard->driver->has.pausable_feedback && get_integer(gl, GL_TRANSFORM_FEEDBACK_ACTIVE) &&
        !get_integer(gl, GL_TRANSFORM_FEEDBACK_PAUSED) && save(guard, resume_feedback, 0))
        gl->PauseTransformFeedback();
    change(guard, use_program, 0, GL_CURRENT_PROGRAM, (GLint)program);
}

/* ---- Reading and writing pixels ---- */

static void set_pixel_store(const struct guard *guard, const struct saved *saved) {
    guard->gl->PixelStorei(saved->key, saved->value);
}

static void set_clamp(const struct guard *guard, const struct saved *saved) {
    guard->gl->ClampColor(saved->key, (GLenum)saved->value);
}

static void set_pixel_transfer(const struct guard *guard, const struct saved *saved) {
    guard->gl->PixelTransferf(saved->key, saved->more.real);
}

static void reset_pixel_transfer(struct guard *guard) {
    static const struct {
        GLenum name;
        GLfloat plain;
    } settings[] = {
        {GL_RED_SCALE, 1},   {GL_GREEN_SCALE, 1},  {GL_BLUE_SCALE, 1}, {GL_ALPHA_SCALE, 1},
        {GL_DEPTH_SCALE, 1}, {GL_RED_BIAS, 0},     {GL_GREEN_BIAS, 0}, {GL_BLUE_BIAS, 0},
        {GL_ALPHA_BIAS, 0},  {GL_DEPTH_BIAS, 0},   {GL_MAP_COLOR, 0},  {GL_MAP_STENCIL, 0},
        {GL_INDEX_SHIFT, 0}, {GL_INDEX_OFFSET, 0},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        GLfloat value = settings[i].plain;
        guard->gl->GetFloatv(settings[i].name, &value);
        struct saved *saved =
            value != settings[i].plain ? save(guard, set_pixel_transfer, settings[i].name) : NULL;
        if (saved) {
            saved->more.real = value;
            guard->gl->PixelTransferf(settings[i].name, settings[i].plain);
        }
    }
}

void gltap_guard_plain_reads(struct guard *guard, GLint row_length, GLint alignment) {
    const struct driver *driver = guard->driver;
    ensure(guard, set_pixel_store, GL_PACK_ROW_LENGTH, row_length);
    ensure(guard, set_pixel_store, GL_PACK_ALIGNMENT, alignment);
    ensure(guard, set_pixel_store, GL_PACK_SKIP_PIXELS, 0);
    ensure(guard, set_pixel_store, GL_PACK_SKIP_ROWS, 0);
    if (guard->gl->MESA_pack_invert)
        ensure(guard, set_pixel_store, GL_PACK_INVERT_MESA, GL_FALSE);
    if (guard->gl->ANGLE_pack_reverse_row_order)
        ensure(guard, set_pixel_store, GL_PACK_REVERSE_ROW_ORDER_ANGLE, GL_FALSE);
    if (driver->has.srgb_control)
        disable(guard, GL_FRAMEBUFFER_SRGB);
    if (driver->traits.embedded)
        return;
    ensure(guard, set_pixel_store, GL_PACK_SWAP_BYTES, GL_FALSE);
    ensure(guard, set_pixel_store, GL_PACK_IMAGE_HEIGHT, 0);
    ensure(guard, set_pixel_store, GL_PACK_SKIP_IMAGES, 0);
    ensure(guard, set_clamp, GL_CLAMP_READ_COLOR, GL_FALSE);
    if (driver->has.legacy)
        reset_pixel_transfer(guard);
}

static void enable_first(const struct guard *guard, const struct saved *saved) {
    guard->gl->Enablei(saved->key, 0);
}

static void set_colour_mask(const struct guard *guard, const struct saved *saved) {
    const GLboolean *mask = saved->more.mask;
    if (guard->driver->has.indexed_mask)
        guard->gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    else
        guard->gl->ColorMask(mask[0], mask[1], mask[2], mask[3]);
}

static void set_window_rectangles(const struct guard *guard, const struct saved *saved) {
    guard->gl->WindowRectanglesEXT(saved->key, saved->value, guard->window_rectangles[0]);
}

static void clear_window_rectangles(struct guard *guard) {
    const GladGLContext *gl = guard->gl;
    GLenum mode = (GLenum)get_integer(gl, GL_WINDOW_RECTANGLE_MODE_EXT);
    GLint count = get_integer(gl, GL_NUM_WINDOW_RECTANGLES_EXT);
    if ((mode == GL_EXCLUSIVE_EXT && !count) || count > GUARD_WINDOW_RECTANGLES)
        return;
    struct saved *saved = save(guard, set_window_rectangles, mode);
    if (!saved)
        return;
    saved->value = count;
    for (GLint i = 0; i < count; i++)
        gl->GetIntegeri_v(GL_WINDOW_RECTANGLE_EXT, (GLuint)i, guard->window_rectangles[i]);
    gl->WindowRectanglesEXT(GL_EXCLUSIVE_EXT, 0, NULL);
}

void gltap_guard_plain_writes(struct guard *guard) {
    const GladGLContext *gl = guard->gl;
    /* glDisable would switch off every viewport's scissor, and glEnable then switch on all. */
    if (!guard->driver->has.indexed_scissor)
        disable(guard, GL_SCISSOR_TEST);
    else if (gl->IsEnabled(GL_SCISSOR_TEST) && save(guard, enable_first, GL_SCISSOR_TEST))
        gl->Disablei(GL_SCISSOR_TEST, 0);
    disable(guard, GL_RASTERIZER_DISCARD);
    if (guard->driver->has.srgb_control)
        disable(guard, GL_FRAMEBUFFER_SRGB);
    if (gl->EXT_window_rectangles)
        clear_window_rectangles(guard);

    struct saved *saved = save(guard, set_colour_mask, 0);
    if (saved) {
        gl->GetBooleanv(GL_COLOR_WRITEMASK, saved->more.mask);
        set_colour_mask(guard, &(struct saved){.more.mask = {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}});
    }
}
