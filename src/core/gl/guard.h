/* Every change to a context's state goes through here, and gltap_guard_end undoes them all, last
 * first. So a route pays only for the state that it touches. */
#ifndef GLTAP_GL_GUARD_H
#define GLTAP_GL_GUARD_H

#include "core/gl/driver.h"

/* Each piece of state is saved once, and there are fewer than this many. */
enum { GUARD_CAPACITY = 96, GUARD_WINDOW_RECTANGLES = 32 };

struct guard;
struct saved {
    void (*restore)(const struct guard *guard, const struct saved *saved);
    GLenum key;
    GLint value;
    union {
        GLint64 range[2];
        GLfloat real;
        GLboolean mask[4];
    } more;
};

struct guard {
    struct driver *driver;
    const GladGLContext *gl;
    int count;
    struct saved saved[GUARD_CAPACITY];
    GLint window_rectangles[GUARD_WINDOW_RECTANGLES][4];
};

/* Also keeps our calls out of the application's debug log. */
void gltap_guard_begin(struct guard *guard, struct driver *driver);
void gltap_guard_end(struct guard *guard);

/* `target` is GL_READ_FRAMEBUFFER or GL_DRAW_FRAMEBUFFER. */
void gltap_guard_framebuffer(struct guard *guard, GLenum target, GLuint framebuffer);
/* Binds one of the application's framebuffers for reading, from this colour buffer. */
void gltap_guard_read_buffer(struct guard *guard, GLuint framebuffer, GLenum buffer);
/* Binds the driver's source framebuffer for reading, with nothing attached now or afterwards:
 * an attachment would keep the application's image alive. */
void gltap_guard_source_framebuffer(struct guard *guard);
void gltap_guard_renderbuffer(struct guard *guard, GLuint renderbuffer);
/* `target` is the pixel pack, copy read, copy write or shader storage one. */
void gltap_guard_buffer(struct guard *guard, GLenum target, GLuint buffer);
void gltap_guard_storage(struct guard *guard, GLuint index, GLuint buffer);
/* `offset` is a multiple of STORAGE_ALIGNMENT. */
void gltap_guard_storage_range(struct guard *guard, GLuint index, GLuint buffer, size_t offset,
                               size_t size);

/* These two use the driver's texture unit. `binding` is the target's GL_TEXTURE_BINDING_*. */
void gltap_guard_texture(struct guard *guard, GLenum target, GLenum binding, GLuint texture);
void gltap_guard_sampler(struct guard *guard, GLuint sampler);
/* Makes `level` the only one of the texture that is bound to `target`, which must stay bound. */
void gltap_guard_single_level(struct guard *guard, GLenum target, GLint level);

/* Why the current program could not be brought back after another; NULL if it could. */
const char *gltap_guard_program_obstacle(const struct guard *guard);
void gltap_guard_program(struct guard *guard, GLuint program);

/* Pixel reads deliver stored values, in rows `row_length` pixels apart (0: tight). */
void gltap_guard_plain_reads(struct guard *guard, GLint row_length, GLint alignment);
/* Blits and clears reach every pixel, unchanged. */
void gltap_guard_plain_writes(struct guard *guard);

#endif
