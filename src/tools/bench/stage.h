/* The application that the bench pretends to be: a context, a picture that changes with every
 * frame, and work to keep the GPU busy. */
#ifndef GLTAP_BENCH_STAGE_H
#define GLTAP_BENCH_STAGE_H

#include "tools/bench/settings.h"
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
    uint32_t number;     /* of the frame drawn last */
    GLuint framebuffer;  /* that holds the source: 0 for the window */
    GLuint load_program; /* 0 if there is no busy scene */
    int64_t load_groups;
};

/* Opens the context and calibrates the load. Says why on standard error if it fails; close it
 * either way. */
bool stage_open(struct stage *stage, const struct settings *settings);
void stage_close(struct stage *stage);

/* Queues the next frame. Whatever framebuffers or program were bound before do not matter. */
void stage_draw(struct stage *stage, bool busy);

/* Blocking glReadPixels of a whole framebuffer of the stage's size, as RGBA8. */
void stage_read(const struct stage *stage, GLuint framebuffer, void *pixels);

static inline size_t stage_bytes(const struct stage *stage) {
    return (size_t)stage->width * (size_t)stage->height * 4;
}

#endif
