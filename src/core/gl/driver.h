/* One context's GL: its functions, what it can do, and the few objects that every route needs. */
#ifndef GLTAP_GL_DRIVER_H
#define GLTAP_GL_DRIVER_H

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

/* A device buffer that follows the size of what passes through it. */
struct scratch_buffer {
    GLuint name;
    size_t capacity;
};

struct driver {
    GladGLContext gl;
    struct context *context;
    struct context_traits traits;
    char renderer[128];
    bool nvidia, mesa, software;
    struct features has;
    GLuint texture_unit; /* the last one, which applications seldom use */
    GLint colour_attachments;
    size_t storage_limit;

    /* A shader that is never compiled. Its text tells this context's objects from another's. */
    GLuint marker;
    char token[64];

    GLuint source_framebuffer, resolve_framebuffer, stamp_framebuffer, stamp_renderbuffer;
    struct {
        GLuint renderbuffer;
        GLenum format;
        int width, height;
    } resolved;
    struct scratch_buffer relay; /* for reads into an unreachable target */
    uint8_t *probe_memory;
    int window_width, window_height; /* as last confirmed */
};

/* Takes on the current context. After a failure gltap_driver_close is still due. */
gltap_status gltap_driver_open(struct driver *driver, procedure (*get_proc)(const char *name));
/* Deletes what contexts share, on any context of the share group. */
void gltap_driver_delete_shared(struct driver *driver);
/* Deletes the rest, on the application's context. */
void gltap_driver_delete_unshared(struct driver *driver);
/* Makes no GL call. */
void gltap_driver_close(struct driver *driver);

enum presence {
    CONTEXT_CURRENT,
    CONTEXT_ELSEWHERE, /* this thread has none, or another */
    CONTEXT_GONE,      /* its handle is current, but its objects are not there */
};
enum presence gltap_driver_presence(const struct driver *driver);
/* As CONTEXT_CURRENT, and rules out a successor in the same share group too. Binds a framebuffer.
 */
bool gltap_driver_owns_current(struct driver *driver);

/* GLTAP_ERR_CONTEXT if the current context, the application's or the second, has been reset. */
gltap_status gltap_driver_check_reset(const struct driver *driver);

static inline GLint get_integer(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

#endif
