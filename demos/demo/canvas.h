/* The texture that the demo draws into and gltap captures. */
#ifndef GLTAP_DEMO_CANVAS_H
#define GLTAP_DEMO_CANVAS_H

#include "tools/common/graphics.h"

#include <stdint.h>

typedef enum canvas_subject { CANVAS_SCENE, CANVAS_PATTERN } canvas_subject;

/* Its GL objects go with the context. */
typedef struct canvas {
    int width, height;
    bool compute;
    GLuint texture, framebuffer, program;
    GLint frame_uniform, seconds_uniform;
} canvas;

/* Says why on standard error if it fails. */
bool canvas_create(canvas *target, canvas_subject subject, int width, int height);

void canvas_draw(const canvas *target, uint32_t frame, double seconds);

#endif
