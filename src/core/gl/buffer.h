/* Buffers and fences. */
#ifndef GLTAP_GL_BUFFER_H
#define GLTAP_GL_BUFFER_H

#include "core/gl/guard.h"

enum buffer_use {
    BUFFER_DEVICE,   /* only the GPU touches it */
    BUFFER_STAGING,  /* likewise, unreachable, and not for CUDA; making one may wait for the GPU */
    BUFFER_STREAMED, /* mapped once for each frame */
    BUFFER_MAPPED,   /* in host memory, to be mapped for good with gltap_buffer_map_for_good */
    BUFFER_MAPPED_EDIT, /* likewise, and the CPU writes to it as well */
};

/* Leaves the buffer bound to GL_COPY_WRITE_BUFFER. `*buffer` is 0 after a failure. */
gltap_status gltap_buffer_create(struct guard *guard, enum buffer_use use, size_t size,
                                 GLuint *buffer);
/* Likewise for a buffer that the GPU only reads, with these contents. */
gltap_status gltap_buffer_create_from(struct guard *guard, const void *data, size_t size,
                                      GLuint *buffer);
/* Whether the buffer at GL_COPY_WRITE_BUFFER has this size: asking for GL's error would take the
 * application's. */
bool gltap_buffer_has_size(const struct guard *guard, size_t size);
/* Maps the buffer at GL_COPY_WRITE_BUFFER. NULL on failure. */
uint8_t *gltap_buffer_map_for_good(const struct guard *guard, enum buffer_use use, size_t size);
/* Copies bytes out of a BUFFER_STREAMED buffer, once the GPU has written it. */
gltap_status gltap_buffer_read(struct guard *guard, GLuint buffer, size_t offset, void *to,
                               size_t size);
/* 0 is fine, and is what `*buffer` becomes. */
void gltap_buffer_delete(const struct guard *guard, GLuint *buffer);

/* A device buffer that follows the size of what passes through it. */
struct scratch_buffer {
    GLuint name;
    size_t capacity;
    size_t largest; /* that was asked for since the last gltap_scratch_settle */
    int oversized;  /* for this many captures in a row */
};

/* Gives the buffer room for `size` bytes, unless it has it. It never shrinks here, since the parts
 * of one capture take turns in it. */
gltap_status gltap_buffer_fit(struct guard *guard, struct scratch_buffer *buffer, size_t size);
/* Once for each capture, after its sizes have been asked for: shrinks a buffer that has been too
 * large for a while. */
gltap_status gltap_scratch_settle(struct guard *guard, struct scratch_buffer *buffer);
void gltap_scratch_free(const struct guard *guard, struct scratch_buffer *buffer);

/* Fences the commands so far and flushes them. */
gltap_status gltap_fence_create(const struct guard *guard, GLsync *fence);
/* GLTAP_AGAIN until the fence has signalled; then it is deleted. NULL counts as signalled. */
gltap_status gltap_fence_poll(const GladGLContext *gl, GLsync *fence);
void gltap_fence_delete(const GladGLContext *gl, GLsync *fence);

#endif
