/* OpenGL for our programs, through a GLAD loader of their own. Every call needs a current context
 * and gladLoadGL, which headless_open does itself. */
#ifndef GLTAP_COMMON_GRAPHICS_H
#define GLTAP_COMMON_GRAPHICS_H

#include <glad/gl.h>

#include <stdbool.h>

/* The core versions to ask for, best first, as major * 10 + minor. The list ends in 0. */
extern const int graphics_versions[];

typedef struct graphics_stage {
    GLenum type;
    const char *sources[4]; /* joined in order, up to the first NULL */
} graphics_stage;

/* Compiles and links. On failure, prints the driver's log under `name` and returns 0. */
GLuint graphics_program(const char *name, const graphics_stage *stages, int stage_count);

/* Makes an RGBA8 texture, from `pixels` unless that is NULL, and a framebuffer that holds it.
 * Leaves both bound. False if the driver has no room. */
bool graphics_target(int width, int height, const void *pixels, GLuint *texture,
                     GLuint *framebuffer);

/* Whether the processor does the drawing, as with llvmpipe. */
bool graphics_is_software(void);

/* Whether GL runs on NVIDIA's own driver. */
bool graphics_is_nvidia(void);

#endif
