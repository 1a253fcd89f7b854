#include "core/gl/buffer.h"
#include "platform/memory.h"

#include <string.h>

static GLbitfield map_access(enum buffer_use use) {
    return GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT |
           (use == BUFFER_MAPPED_EDIT ? GL_MAP_WRITE_BIT : 0);
}

/* GL does not say whether the pages were committed, so we write to the last and read it back. */
static bool allocate_sparse(const struct guard *guard, size_t size) {
    const GladGLContext *gl = guard->gl;
    gl->BufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                      GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
    if (!gltap_buffer_has_size(guard, size))
        return false;
    gl->BufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, GL_TRUE);
    const uint32_t mark = 0x70617467;
    uint32_t kept = 0;
    GLintptr last = (GLintptr)(size - sizeof mark);
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, last, sizeof mark, &mark);
    gl->GetBufferSubData(GL_COPY_WRITE_BUFFER, last, sizeof kept, &kept);
    return kept == mark;
}

static bool allocate(const struct guard *guard, enum buffer_use use, size_t size) {
    const GladGLContext *gl = guard->gl;
    if (use == BUFFER_STAGING && guard->driver->quirks.shadows_buffers && gl->ARB_sparse_buffer)
        return allocate_sparse(guard, size);
    if (use == BUFFER_STREAMED || !guard->driver->has.buffer_storage)
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                       use == BUFFER_STREAMED ? GL_STREAM_READ : GL_DYNAMIC_COPY);
    else /* Without client storage, some drivers' mappings are uncached. */
        gl->BufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                          use == BUFFER_DEVICE || use == BUFFER_STAGING
                              ? 0
                              : map_access(use) | GL_CLIENT_STORAGE_BIT);
    return gltap_buffer_has_size(guard, size);
}

static void bind_new(struct guard *guard, GLuint *buffer) {
    guard->gl->GenBuffers(1, buffer);
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, *buffer);
}

static gltap_status give_up(const struct guard *guard, size_t size, GLuint *buffer) {
    gltap_buffer_delete(guard, buffer);
    return FAIL(GLTAP_ERR_MEMORY,
                "GL has no memory for a buffer of %zu bytes; lower slot_count or the frame's size",
                size);
}

gltap_status gltap_buffer_create(struct guard *guard, enum buffer_use use, size_t size,
                                 GLuint *buffer) {
    bind_new(guard, buffer);
    return allocate(guard, use, size) ? GLTAP_OK : give_up(guard, size, buffer);
}

gltap_status gltap_buffer_create_from(struct guard *guard, const void *data, size_t size,
                                      GLuint *buffer) {
    bind_new(guard, buffer);
    guard->gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    return gltap_buffer_has_size(guard, size) ? GLTAP_OK : give_up(guard, size, buffer);
}

bool gltap_buffer_has_size(const struct guard *guard, size_t size) {
    GLint64 actual = 0;
    guard->gl->GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &actual);
    return (size_t)actual == size;
}

uint8_t *gltap_buffer_map_for_good(const struct guard *guard, enum buffer_use use, size_t size) {
    return guard->gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, map_access(use));
}

gltap_status gltap_buffer_read(struct guard *guard, GLuint buffer, size_t offset, void *to,
                               size_t size) {
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, buffer);
    const void *mapping = guard->gl->MapBufferRange(GL_COPY_READ_BUFFER, (GLintptr)offset,
                                                    (GLsizeiptr)size, GL_MAP_READ_BIT);
    if (!mapping)
        return FAIL(GLTAP_ERR_MEMORY, "GL cannot map a buffer of %zu bytes", size);
    memcpy(to, mapping, size);
    if (!guard->gl->UnmapBuffer(GL_COPY_READ_BUFFER))
        return FAIL(GLTAP_ERR_MEMORY, "GL's buffer was corrupted while it was mapped");
    return GLTAP_OK;
}

void gltap_buffer_delete(const struct guard *guard, GLuint *buffer) {
    if (*buffer)
        guard->gl->DeleteBuffers(1, buffer);
    *buffer = 0;
}

static gltap_status resize(struct guard *guard, struct scratch_buffer *buffer, size_t size) {
    gltap_scratch_free(guard, buffer);
    TRY(gltap_buffer_create(guard, BUFFER_DEVICE, size, &buffer->name));
    buffer->capacity = size;
    return GLTAP_OK;
}

gltap_status gltap_buffer_fit(struct guard *guard, struct scratch_buffer *buffer, size_t size) {
    buffer->largest = larger(size, buffer->largest);
    return size <= buffer->capacity ? GLTAP_OK : resize(guard, buffer, size);
}

gltap_status gltap_scratch_settle(struct guard *guard, struct scratch_buffer *buffer) {
    const size_t size = buffer->largest;
    buffer->largest = 0;
    if (!size)
        return GLTAP_OK;
    buffer->oversized = capacity_suits(buffer->capacity, size) ? 0 : buffer->oversized + 1;
    return buffer->oversized > SHRINK_PATIENCE ? resize(guard, buffer, size) : GLTAP_OK;
}

void gltap_scratch_free(const struct guard *guard, struct scratch_buffer *buffer) {
    gltap_buffer_delete(guard, &buffer->name);
    buffer->capacity = 0;
}

gltap_status gltap_fence_create(const struct guard *guard, GLsync *fence) {
    const GladGLContext *gl = guard->gl;
    *fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    /* No other context can flush this one, and an unflushed fence may never signal. */
    gl->Flush();
    if (guard->driver->quirks.signals_fences_in_flush)
        gl->Flush();
    return *fence ? GLTAP_OK : FAIL(GLTAP_ERR_MEMORY, "GL has no memory for a fence");
}

gltap_status gltap_fence_poll(const GladGLContext *gl, GLsync *fence) {
    GLenum result = *fence ? gl->ClientWaitSync(*fence, 0, 0) : GL_ALREADY_SIGNALED;
    if (result == GL_TIMEOUT_EXPIRED)
        return GLTAP_AGAIN;
    if (result != GL_ALREADY_SIGNALED && result != GL_CONDITION_SATISFIED)
        return FAIL(GLTAP_ERR_DEVICE, "glClientWaitSync failed; destroy this tap and make another");
    gltap_fence_delete(gl, fence);
    return GLTAP_OK;
}

void gltap_fence_delete(const GladGLContext *gl, GLsync *fence) {
    if (*fence)
        gl->DeleteSync(*fence);
    *fence = NULL;
}
