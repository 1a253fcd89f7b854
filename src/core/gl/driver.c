#include "core/gl/driver.h"
#include "core/gl/glad_compare.h"

#include <stdio.h>
#include <string.h>

struct loader {
    const struct context *context;
    procedure (*get_proc)(const char *name);
};

static GLADapiproc load_function(void *user, const char *name) {
    const struct loader *loader = user;
    /* Some loaders know only the extensions, and leave the core to the window system's library. */
    procedure function = loader->get_proc ? loader->get_proc(name) : NULL;
    return function ? function : loader->context->system->get_proc(loader->context, name);
}

static _Thread_local bool lost_a_name;

int gltap_glad_compare(const char *copy, const char *name) {
    lost_a_name |= !copy;
    return copy ? strcmp(copy, name) : 1;
}

static const char *get_string(PFNGLGETSTRINGPROC get, GLenum name) {
    const GLubyte *text = get ? get(name) : NULL;
    return text ? (const char *)text : "";
}

static gltap_status load(struct driver *driver, struct loader *loader) {
    GladGLContext *gl = &driver->gl;
    const char *version =
        get_string((PFNGLGETSTRINGPROC)load_function(loader, "glGetString"), GL_VERSION);
    if (!*version)
        return FAIL(
            GLTAP_ERR_CONTEXT,
            "glGetString gives no version: the context is lost, or get_proc belongs to another GL");
    bool embedded = strncmp(version, "OpenGL ES", strlen("OpenGL ES")) == 0;
    lost_a_name = false;
    int loaded = embedded ? gladLoadGLES2ContextUserPtr(gl, load_function, loader)
                          : gladLoadGLContextUserPtr(gl, load_function, loader);
    if (!loaded || lost_a_name)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory while loading GL's functions");
    if (embedded ? !gl->ES_VERSION_3_0 : !gl->VERSION_3_3)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this context is \"%s\"; create one of GL 3.3, GLES 3.0 or later", version);

    driver->traits = (struct context_traits){.major = GLAD_VERSION_MAJOR(loaded),
                                             .minor = GLAD_VERSION_MINOR(loaded),
                                             .embedded = embedded};
    snprintf(driver->renderer, sizeof driver->renderer, "%s",
             get_string(gl->GetString, GL_RENDERER));
    driver->quirks =
        gltap_find_quirks(get_string(gl->GetString, GL_VENDOR), driver->renderer, version);
    return GLTAP_OK;
}

static void find_desktop_features(struct driver *driver) {
    const GladGLContext *gl = &driver->gl;
    driver->traits.core = get_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT;
    bool forward = get_integer(gl, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT;
    bool barriers = gl->VERSION_4_2 || gl->ARB_shader_image_load_store;
    driver->has = (struct features){
        .legacy = !driver->traits.core && !forward,
        .debug_output = gl->VERSION_4_3 || gl->KHR_debug,
        .reset_status = gl->VERSION_4_5 || gl->KHR_robustness || gl->ARB_robustness,
        .barriers = barriers,
        /* NVIDIA gives an application that asks for 3.3 just that, with the rest as extensions. */
        .compute = gl->VERSION_4_3 ||
                   (barriers && gl->ARB_compute_shader && gl->ARB_shader_storage_buffer_object),
        .buffer_storage = gl->VERSION_4_4 || gl->ARB_buffer_storage,
        .level_queries = true,
        .target_query = (gl->VERSION_4_5 || gl->ARB_direct_state_access) &&
                        (driver->traits.core || !driver->quirks.target_query_needs_core),
        .bind_any_target = gl->VERSION_4_4 || gl->ARB_multi_bind,
        .attach_any_target = true,
        .texture_reads = gl->VERSION_4_5 || gl->ARB_get_texture_sub_image,
        .cube_arrays = gl->VERSION_4_0 || gl->ARB_texture_cube_map_array,
        .multisample_textures = true,
        .multisample_arrays = true,
        .indexed_scissor = gl->VERSION_4_1 || gl->ARB_viewport_array,
        .indexed_mask = true,
        .srgb_control = true,
        .subroutines = gl->VERSION_4_0 || gl->ARB_shader_subroutine,
        .pipelines = gl->VERSION_4_1 || gl->ARB_separate_shader_objects,
        .tessellation = gl->VERSION_4_0 || gl->ARB_tessellation_shader,
        .pausable_feedback = gl->VERSION_4_0 || gl->ARB_transform_feedback2,
    };
}

static void find_embedded_features(struct driver *driver) {
    const GladGLContext *gl = &driver->gl;
    bool newest = gl->ES_VERSION_3_2;
    driver->has = (struct features){
        .debug_output = newest || gl->KHR_debug,
        .reset_status = newest || gl->KHR_robustness || gl->EXT_robustness,
        .barriers = gl->ES_VERSION_3_1,
        .compute = gl->ES_VERSION_3_1,
        .buffer_storage = gl->EXT_buffer_storage,
        .level_queries = gl->ES_VERSION_3_1,
        .attach_any_target = newest || gl->OES_geometry_shader || gl->EXT_geometry_shader,
        .cube_arrays = newest || gl->OES_texture_cube_map_array || gl->EXT_texture_cube_map_array,
        .multisample_textures = gl->ES_VERSION_3_1,
        .multisample_arrays = newest || gl->OES_texture_storage_multisample_2d_array,
        .indexed_scissor = gl->Enablei && (gl->OES_viewport_array || gl->NV_viewport_array),
        .indexed_mask = gl->ES_VERSION_3_1 &&
                        (newest || gl->OES_draw_buffers_indexed || gl->EXT_draw_buffers_indexed),
        .srgb_control = gl->EXT_sRGB_write_control,
        .pausable_feedback = true,
    };
}

static void find_features(struct driver *driver) {
    const GladGLContext *gl = &driver->gl;
    if (driver->traits.embedded)
        find_embedded_features(driver);
    else
        find_desktop_features(driver);
    driver->has.reset_status &= gl->GetGraphicsResetStatus != NULL;

    if (!driver->traits.embedded || gl->ES_VERSION_3_2) {
        GLint flags = get_integer(gl, GL_CONTEXT_FLAGS);
        driver->traits.no_error = flags & GL_CONTEXT_FLAG_NO_ERROR_BIT;
        driver->traits.robust_access = flags & GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT;
    }
    if (driver->has.reset_status)
        driver->traits.lose_on_reset =
            get_integer(gl, GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
    driver->texture_unit = (GLuint)get_integer(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
    driver->colour_attachments = get_integer(gl, GL_MAX_COLOR_ATTACHMENTS);
    if (driver->has.compute) {
        GLint64 limit = 0;
        gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
        /* The shaders count bytes in an int. */
        driver->storage_limit = limit < 0 || limit > INT32_MAX ? INT32_MAX : (size_t)limit;
    }
}

gltap_status gltap_driver_open(struct driver *driver, procedure (*get_proc)(const char *name)) {
    TRY(gltap_context_find(&driver->context));
    TRY(load(driver, &(struct loader){driver->context, get_proc}));
    find_features(driver);
    TRY(gltap_driver_check_list(driver));
    return gltap_driver_check_reset(driver);
}

void gltap_driver_close(struct driver *driver) {
    if (driver->context)
        driver->context->system->free(driver->context);
}

gltap_status gltap_driver_check_reset(const struct driver *driver) {
    /* Other contexts never report a reset, and Mesa says so in the debug log each time. */
    if (driver->traits.lose_on_reset && driver->gl.GetGraphicsResetStatus() != GL_NO_ERROR)
        return FAIL(GLTAP_ERR_CONTEXT, "the context was lost in a GPU reset; destroy this tap, and "
                                       "create another on a new context");
    return GLTAP_OK;
}

gltap_status gltap_driver_check_list(const struct driver *driver) {
    if (is_compiling_list(driver))
        return FAIL(GLTAP_ERR_BUSY, "a display list is being compiled, and gltap's GL calls would "
                                    "go into it; call glEndList first");
    return GLTAP_OK;
}
