/* Where a snapshot goes, and the proof that it got there. */
#ifndef GLTAP_GL_TARGET_H
#define GLTAP_GL_TARGET_H

#include "platform/memory.h"

#include <glad/gl.h>

/* The most that GL may ask of the offset at which a shader's buffer is bound. */
enum { STORAGE_ALIGNMENT = 256 };

/* An offset into a buffer or, with buffer 0, an address. */
struct target {
    GLuint buffer;
    uintptr_t offset;
    /* The CPU cannot reach this buffer. NVIDIA converts some reads on the CPU, and would crash. */
    bool unreachable;
};

/* Conditional rendering discards a blit or a dispatch without a word, and the slot would deliver
 * an older frame. So each of them writes the frame's serial number here. The trailer lies behind
 * the pixels. If their size varies it has a buffer of its own, which the host reads first. */
struct trailer {
    uint32_t packed;
    uint32_t changed_words; /* of 16 bytes, in a delta transfer */
    uint32_t size;          /* of a frame whose size varies */
    uint32_t unused;
    uint32_t resolved[4];
};

static inline struct target target_at(struct target target, size_t offset) {
    target.offset += offset;
    return target;
}

static inline size_t trailer_offset(size_t payload) {
    return round_up(payload, 64);
}

static inline size_t with_trailer(size_t payload) {
    return trailer_offset(payload) + sizeof(struct trailer);
}

#endif
