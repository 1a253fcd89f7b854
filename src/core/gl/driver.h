/* One context's GL: its functions, what it can do, and the few objects that every route needs. */
#ifndef GLTAP_GL_DRIVER_H
#define GLTAP_GL_DRIVER_H

#include "core/gl/quirks.h"
#include "platform/context.h"
#include "platform/error.h"

#include <glad/gl.h>

struct features {
    bool legacy; /* the compatibility profile's state */
    bool debug_output;
    bool reset_status;
    bool barriers;
    bool compute;
    bool buffer_storage;
    bool level_queries;     /* glGetTexLevelParameter */
    bool target_query;      /* GL_TEXTURE_TARGET */
    bool bind_any_target;   /* glBindTextures */
    bool attach_any_target; /* glFramebufferTexture */
    bool texture_reads;     /* glGetTextureSubImage */
    bool cube_arrays, multisample_textures, multisample_arrays;
    bool indexed_scissor, indexed_mask, srgb_control;
    bool subroutines, pipelines, tessellation, pausable_feedback;
};

struct driver {
    GladGLContext gl;
    struct context *context;
    struct context_traits traits;
    char renderer[128];
    struct features has;
    struct quirks quirks;
    GLuint texture_unit; /* the last one, which applications seldom use */
    GLint colour_attachments;
    size_t storage_limit;

    /* objects.h makes the rest. The marker is a shader that is never compiled. Its text tells this
     * context's objects from another's. */
    GLuint marker;
    char token[64];

    GLuint source_framebuffer;                    /* sources are attached to it, to be read */
    GLuint stamp_framebuffer, stamp_renderbuffer; /* one pixel, and always complete */
};

/* Takes on the current context. After a failure gltap_driver_close is still due. */
gltap_status gltap_driver_open(struct driver *driver, procedure (*get_proc)(const char *name));
/* Makes no GL call. */
void gltap_driver_close(struct driver *driver);

/* GLTAP_ERR_CONTEXT if the current context, the application's or the second, has been reset. */
gltap_status gltap_driver_check_reset(const struct driver *driver);

static inline GLint get_integer(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

/* Between glNewList and glEndList, many of our calls would go into the list and not be run. */
static inline bool is_compiling_list(const struct driver *driver) {
    return driver->has.legacy && get_integer(&driver->gl, GL_LIST_INDEX);
}

/* GLTAP_ERR_BUSY if it is. */
gltap_status gltap_driver_check_list(const struct driver *driver);

#endif
