/* An application's objects, and the states in which it may leave its context. */
#ifndef TEST_HOSTILE_H
#define TEST_HOSTILE_H

#include "api/rig.h"
#include "dump.h"

/* Each image is RIG_WIDTH by RIG_HEIGHT, and differs from the others and from pixel to pixel. */
struct stage {
    const struct test_context *context;
    GLuint plain, srgb, floats, integers, depth_stencil; /* 2D textures */
    GLuint framebuffer;  /* plain and srgb as colour 0 and 1, and depth_stencil */
    GLuint multisampled; /* a framebuffer */
    GLuint renderbuffer; /* its colour 0 */
    GLuint buffer, sampler, queries[2];
    struct dump_objects objects;
};

/* Also paints the window, and leaves everything in GL's initial state. */
void stage_create(struct stage *stage, const struct rig *rig);

struct hostile_state {
    const char *name;
    /* Sets or undoes it. Does nothing in a context that lacks it. */
    void (*set)(const struct stage *stage, bool on);
    bool pins_program; /* no other can be made current without harm */
};

/* All of these go together. */
extern const struct hostile_state hostile_states[];
extern const size_t hostile_state_count;
/* Any one of these goes with them. */
extern const struct hostile_state hostile_programs[];
extern const size_t hostile_program_count;

#endif
