/* A texture that our programs draw into and gltap captures. */
#ifndef GLTAP_SCENE_CANVAS_H
#define GLTAP_SCENE_CANVAS_H

#include "tools/common/graphics.h"

#include <stdint.h>

typedef enum canvas_subject {
    CANVAS_PLANET, /* an animation to look at */
    CANVAS_PATTERN /* pixels that pattern.h can check */
} canvas_subject;

/* Its GL objects are freed with the context. */
typedef struct canvas {
    int width, height;
    bool compute;
    GLuint texture, framebuffer, program; /* RGBA8, and the framebuffer that holds it */
    GLint frame_uniform, seconds_uniform;
    char error[160]; /* why canvas_create failed, and what to do */
} canvas;

/* Needs a current context. Leaves the framebuffer bound, for reading too. */
bool canvas_create(canvas *self, canvas_subject subject, int width, int height);

/* Queues the drawing. The pattern depends on `frame` alone, and the planet moves with `seconds`. */
void canvas_draw(const canvas *self, uint32_t frame, double seconds);

#endif
