/* The application that the bench pretends to be: a context, a picture that changes with every
 * frame, and work to keep the GPU busy. */
#ifndef GLTAP_BENCH_STAGE_H
#define GLTAP_BENCH_STAGE_H

#include "tools/bench/pictures.h"
#include "tools/common/headless.h"
#include "tools/scene/canvas.h"

struct stage {
    headless gl;
    int width, height;
    bool window, software;
    /* Only this many rows at the bottom are redrawn, as a pattern of that height. The rows above
     * them keep what they had in frame 0. */
    int changed_rows;
    canvas canvas;
    /* In any scene but the pattern, the source is one of the pictures. The pattern is still drawn,
     * so that a frame without capture costs the same in every scene. */
    bench_scene scene;
    struct pictures pictures; /* none unless JPEG is measured */
    uint32_t number;          /* of the frame drawn last */
    GLuint framebuffer;       /* that holds the pattern: 0 for the window */
    GLuint load_program;      /* 0 if there is no busy scene */
    int64_t load_groups;
};

/* Opens the context and calibrates the load. Says why on standard error if it fails; close it
 * either way. */
bool stage_open(struct stage *stage, const struct settings *settings);
void stage_close(struct stage *stage);

/* Queues the next frame. Whatever framebuffers or program were bound before do not matter. */
void stage_draw(struct stage *stage, bool busy);

/* Moves on to the scene's next picture, with no work for GL. A window does not get it. */
void stage_turn_picture(struct stage *stage);

/* The texture that holds the last frame, or 0 for the window. */
GLuint stage_texture(const struct stage *stage);

/* Blocking glReadPixels of a whole framebuffer of the stage's size, as RGBA8. */
void stage_read(const struct stage *stage, GLuint framebuffer, void *pixels);

static inline size_t stage_bytes(const struct stage *stage) {
    return (size_t)stage->width * (size_t)stage->height * 4;
}

#endif
