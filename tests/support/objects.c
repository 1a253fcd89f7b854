#include "objects.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GLuint test_texture(GLenum internal_format, int width, int height, GLenum format, GLenum type,
                    const void *pixels) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, width, height, 0, format, type, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

GLuint test_texture_rgba8(int width, int height, const void *pixels) {
    return test_texture(GL_RGBA8, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

GLuint test_renderbuffer(GLenum internal_format, int width, int height, int samples) {
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, internal_format, width, height);
    return renderbuffer;
}

GLuint test_framebuffer(GLuint texture) {
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (texture)
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

void test_clear(int red, int green, int blue, int alpha) {
    glClearColor((float)red / 255, (float)green / 255, (float)blue / 255, (float)alpha / 255);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void attach_shader(GLuint program, GLenum stage, const char *body) {
    bool gles = strstr((const char *)glGetString(GL_VERSION), "OpenGL ES");
    const char *parts[] = {gles ? "#version 300 es\nprecision highp float; precision highp int;\n"
                                : "#version 330\n",
                           body};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, parts, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fprintf(stderr, "%s\n%s\n", body, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint test_program(const char *vertex, const char *fragment) {
    static const char cover[] = "void main() {\n"
                                "    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0,\n"
                                "                       gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);\n"
                                "}\n";
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex ? vertex : cover);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fprintf(stderr, "a test's own program does not link: %s\n", log);
        abort();
    }
    glUseProgram(program);
    return program;
}

void test_draw_triangle(void) {
    GLuint vertices;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDeleteVertexArrays(1, &vertices);
}
