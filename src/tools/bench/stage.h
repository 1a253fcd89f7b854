/* The application that the bench pretends to be: a context, a picture that changes with every
 * frame, and work to keep the GPU busy. */
#ifndef GLTAP_BENCH_STAGE_H
#define GLTAP_BENCH_STAGE_H

#include "tools/bench/settings.h"
#include "tools/common/headless.h"

#include "tools/scene/canvas.h"

typedef struct stage {
    headless gl;
    int width, height;
    bool window, software;
    /* Only the bottom rows are redrawn. They hold a pattern of their own height; above them stays
     * the top of frame 0. */
    int changed_rows;
    canvas picture;
    uint32_t number;     /* of the frame drawn last */
    GLuint framebuffer;  /* that holds the source: 0 for the window */
    GLuint load_program; /* 0 if there is no busy scene */
    int64_t load_groups;
} stage;

/* Opens the context and calibrates the load. Says why on standard error if it fails; close it
 * either way. */
bool stage_open(stage *scene, const settings *asked);
void stage_close(stage *scene);

/* Queues the next frame. Whatever framebuffers or program were bound before do not matter. */
void stage_draw(stage *scene, bool busy);

/* Blocking glReadPixels of a whole framebuffer of the stage's size, as RGBA8. */
void stage_read(const stage *scene, GLuint framebuffer, void *pixels);

static inline size_t stage_bytes(const stage *scene) {
    return (size_t)scene->width * (size_t)scene->height * 4;
}

#endif
