#include "core/gl/objects.h"
#include "core/gl/guard.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static gltap_status create_objects(struct guard *guard) {
    struct driver *driver = guard->driver;
    const GladGLContext *gl = guard->gl;
    snprintf(driver->token, sizeof driver->token, "// gltap %p %" PRId64, (void *)driver,
             gltap_now_ns());
    const char *token = driver->token;
    driver->marker = gl->CreateShader(GL_VERTEX_SHADER);
    if (!driver->marker)
        return FAIL(GLTAP_ERR_MEMORY, "GL cannot create a shader; it is out of memory");
    gl->ShaderSource(driver->marker, 1, &token, NULL);

    /* Before 4.1 a framebuffer is incomplete if it draws to an attachment that it lacks. */
    gl->GenFramebuffers(1, &driver->source_framebuffer);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, driver->source_framebuffer);
    gl->DrawBuffers(1, &(GLenum){GL_NONE});

    gl->GenFramebuffers(1, &driver->stamp_framebuffer);
    gl->GenRenderbuffers(1, &driver->stamp_renderbuffer);
    gltap_guard_renderbuffer(guard, driver->stamp_renderbuffer);
    gl->RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32UI, 1, 1);
    GLint width = 0;
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
    gltap_guard_framebuffer(guard, GL_DRAW_FRAMEBUFFER, driver->stamp_framebuffer);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                driver->stamp_renderbuffer);
    return width ? GLTAP_OK : FAIL(GLTAP_ERR_MEMORY, "GL has no memory for a 1x1 renderbuffer");
}

gltap_status gltap_objects_create(struct driver *driver) {
    struct guard guard;
    gltap_guard_begin(&guard, driver);
    gltap_status status = create_objects(&guard);
    gltap_guard_end(&guard);
    return status;
}

void gltap_objects_delete_shared(struct driver *driver) {
    if (!driver->marker)
        return;
    driver->gl.DeleteRenderbuffers(1, &driver->stamp_renderbuffer);
    driver->gl.DeleteShader(driver->marker);
    driver->marker = 0;
}

void gltap_objects_delete_unshared(struct driver *driver) {
    driver->gl.DeleteFramebuffers(
        2, (GLuint[]){driver->source_framebuffer, driver->stamp_framebuffer});
}

/* Whether the framebuffer that has the stamp's name holds the stamp's renderbuffer. A later context
 * of the share group sees the marker too, and may have a framebuffer of its own by that name. */
static bool has_stamp(struct driver *driver) {
    const GladGLContext *gl = &driver->gl;
    const GLuint framebuffer = driver->stamp_framebuffer;
    if (!gl->IsFramebuffer(framebuffer))
        return false;
    const GLenum queries[2] = {GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                               GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME};
    GLint answers[2] = {0};
    if (driver->has.target_query) { /* it comes with direct state access */
        for (int i = 0; i < 2; i++)
            gl->GetNamedFramebufferAttachmentParameteriv(framebuffer, GL_COLOR_ATTACHMENT0,
                                                         queries[i], &answers[i]);
    } else {
        struct guard guard;
        gltap_guard_begin(&guard, driver);
        gltap_guard_framebuffer(&guard, GL_READ_FRAMEBUFFER, framebuffer);
        for (int i = 0; i < 2; i++)
            gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                    queries[i], &answers[i]);
        gltap_guard_end(&guard);
    }
    return answers[0] == GL_RENDERBUFFER && (GLuint)answers[1] == driver->stamp_renderbuffer;
}

enum presence gltap_context_presence(struct driver *driver) {
    const GladGLContext *gl = &driver->gl;
    if (!driver->context->system->is_current(driver->context))
        return CONTEXT_ELSEWHERE;
    char text[sizeof driver->token] = "";
    if (driver->marker && gl->IsShader(driver->marker))
        gl->GetShaderSource(driver->marker, sizeof text, NULL, text);
    return *text && strcmp(text, driver->token) == 0 && has_stamp(driver) ? CONTEXT_CURRENT
                                                                          : CONTEXT_GONE;
}

bool gltap_context_is_ours(struct driver *driver) {
    return driver->marker && gltap_context_presence(driver) == CONTEXT_CURRENT;
}
