/* What every compute pass is told, and how it is run. */
#ifndef GLTAP_SNAPSHOT_PASS_H
#define GLTAP_SNAPSHOT_PASS_H

#include "core/frame/recipe.h"
#include "core/gl/guard.h"
#include "core/gl/target.h"

/* GLES may have as few as four. No pass uses two that share a number. */
enum binding {
    BINDING_INPUT = 0,
    BINDING_TRAILER = 0,
    BINDING_OUTPUT = 1,
    BINDING_MIRROR = 2,
    BINDING_INTERVALS = 2,
    BINDING_TABLES = 3,
};

enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 4, WORD_BYTES = 16 };

struct pack_output {
    struct target target; /* at a multiple of 16 bytes */
    struct target trailer;
    uint32_t serial;
    /* For a delta transfer: a copy of the target on the device, and whether the two are equal. */
    struct target mirror;
    bool mirrored;
    bool awaited;      /* no GL command follows until the GPU is done */
    bool copied_later; /* another context or CUDA takes the bytes from the target */
};

/* This agrees with parameters.glsl. */
struct parameters {
    GLint origin[3], top_down;
    GLint source_size[2], source_stride, last_channel_mask;
    GLint bits[4];
    GLint picture[4];
    GLint frame_size[3], bottom_up;
    GLint planes[3][4];
    GLfloat yuv[3][4];
    GLint first_word, trailer_word, serial, opaque;
    GLint mirrored, interval_count, interval_words, header_bytes;
    GLfloat near_plane, far_plane, near_over_far;
    GLint depth_reversed;
};

/* All that does not depend on the pass's input. */
struct parameters gltap_frame_parameters(const struct recipe *recipe,
                                         const struct pack_output *output);
void gltap_set_input(struct parameters *parameters, const struct pixels *input);

/* Runs an invocation for each of these columns and rows, in whole groups. */
void gltap_dispatch(struct guard *guard, GLuint program, const struct parameters *parameters,
                    size_t columns, size_t rows);

/* Runs one column of groups. */
static inline void dispatch_groups(struct guard *guard, GLuint program,
                                   const struct parameters *parameters, size_t groups) {
    gltap_dispatch(guard, program, parameters, 1, groups * GROUP_HEIGHT);
}

#endif
