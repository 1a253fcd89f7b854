#include "tools/scene/canvas.h"

#include <math.h>
#include <stdio.h>

enum { GROUP_WIDTH = 16, GROUP_HEIGHT = 8 }; /* as in canvas.comp */

static const unsigned char shared_text[] = {
#include "canvas.glsl.inc"
};
static const unsigned char compute_text[] = {
#include "canvas.comp.inc"
};
static const unsigned char vertex_text[] = {
#include "canvas.vert.inc"
};
static const unsigned char fragment_text[] = {
#include "canvas.frag.inc"
};
static const unsigned char planet_text[] = {
#include "planet.glsl.inc"
};
static const unsigned char pattern_text[] = {
#include "pattern.glsl.inc"
};

static GLuint build_program(canvas_subject subject, bool compute) {
    const char *name = subject == CANVAS_PLANET ? "planet" : "pattern";
    const char *body = (const char *)(subject == CANVAS_PLANET ? planet_text : pattern_text);
    const char *shared = (const char *)shared_text;
    if (compute) {
        const graphics_stage stage = {
            GL_COMPUTE_SHADER, {"#version 430 core\n", shared, body, (const char *)compute_text}};
        return graphics_program(name, &stage, 1);
    }
    const graphics_stage stages[] = {
        {GL_VERTEX_SHADER, {"#version 330 core\n", (const char *)vertex_text}},
        {GL_FRAGMENT_SHADER, {"#version 330 core\n", shared, body, (const char *)fragment_text}},
    };
    return graphics_program(name, stages, 2);
}

static bool allocate(canvas *self) {
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    if (self->width > limit || self->height > limit) {
        snprintf(
            self->error, sizeof self->error,
            "--size: %dx%d is too large; this driver's textures have at most %d pixels on a side",
            self->width, self->height, limit);
        return false;
    }
    if (!graphics_target(self->width, self->height, NULL, &self->texture, &self->framebuffer)) {
        snprintf(self->error, sizeof self->error,
                 "the driver has no room for a %dx%d texture; try a smaller --size", self->width,
                 self->height);
        return false;
    }
    return true;
}

bool canvas_create(canvas *self, canvas_subject subject, int width, int height) {
    /* Data-centre GPUs have few raster units, and run compute shaders many times faster. */
    *self = (canvas){.width = width, .height = height, .compute = GLAD_GL_VERSION_4_3};
    if (!allocate(self))
        return false;
    self->program = build_program(subject, self->compute);
    if (!self->program) {
        snprintf(self->error, sizeof self->error,
                 "the driver refused a shader; try a newer driver");
        return false;
    }
    self->frame_uniform = glGetUniformLocation(self->program, "frame");
    self->seconds_uniform = glGetUniformLocation(self->program, "seconds");

    /* These are set only once, since gltap leaves the context as it finds it. */
    glDisable(GL_DITHER);
    glUseProgram(self->program);
    glUniform2i(glGetUniformLocation(self->program, "size"), width, height);
    if (self->compute) {
        glBindImageTexture(0, self->texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    } else {
        GLuint no_vertices;
        glGenVertexArrays(1, &no_vertices);
        glBindVertexArray(no_vertices);
        glViewport(0, 0, width, height);
    }
    return true;
}

void canvas_draw(const canvas *self, uint32_t frame, double seconds) {
    glUseProgram(self->program);
    glUniform1ui(self->frame_uniform, frame);
    /* The animation repeats after 20 minutes, well before a float grows too coarse. */
    glUniform1f(self->seconds_uniform, (float)fmod(seconds, 1200));
    if (self->compute) {
        glDispatchCompute((GLuint)(self->width + GROUP_WIDTH - 1) / GROUP_WIDTH,
                          (GLuint)(self->height + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1);
        /* Image stores reach no reader, gltap included, without a barrier. */
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    } else {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, self->framebuffer);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
}
