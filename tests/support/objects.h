/* Things to capture. These work on GL and GLES, and leave what they made or drew to bound. */
#ifndef TEST_OBJECTS_H
#define TEST_OBJECTS_H

#include <glad/gl.h>

/* A complete 2D texture of one level. `pixels` has tight rows, or is NULL. */
GLuint test_texture(GLenum internal_format, int width, int height, GLenum format, GLenum type,
                    const void *pixels);
GLuint test_texture_rgba8(int width, int height, const void *pixels);
GLuint test_renderbuffer(GLenum internal_format, int width, int height, int samples);

/* A framebuffer with a 2D texture as colour 0, or with nothing attached if that is 0. */
GLuint test_framebuffer(GLuint texture);
/* Clears the bound framebuffer to these bytes. */
void test_clear(int red, int green, int blue, int alpha);

/* A linked program, from shaders without their #version line: GLSL 3.30 or ES 3.00 in high
 * precision is put first. A NULL vertex shader covers the viewport with vertices 0 to 2. */
GLuint test_program(const char *vertex, const char *fragment);
/* Draws vertices 0 to 2 with the current program and no attributes. */
void test_draw_triangle(void);

#endif
