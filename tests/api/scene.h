/* A picture in which every pixel depends on its place and on a serial number, so that a stale,
 * torn or shifted frame cannot pass for the right one. */
#ifndef TEST_SCENE_H
#define TEST_SCENE_H

#include <glad/gl.h>
#include <gltap/gltap.h>

struct scene {
    GLuint texture, framebuffer; /* RGBA8, and colour 0 of the framebuffer */
    int width, height;
};

/* These leave the scene's objects bound. */
void scene_create(struct scene *scene, int width, int height);
void scene_resize(struct scene *scene, int width, int height);
/* Returns the texture as a source whose tag is `serial`. */
gltap_source scene_paint(const struct scene *scene, uint64_t serial);
void scene_destroy(struct scene *scene);

/* The four bytes of picture `serial` at this place, in GL's coordinates. */
void scene_colour(uint8_t *pixel, int x, int y, uint64_t serial);

/* Whether a frame, in host or CUDA memory, holds the picture that its tag names. It must be RGBA8,
 * or a JPEG of the default quality. Prints the first difference. For any thread. */
bool scene_matches(const gltap_frame *frame);

#endif
