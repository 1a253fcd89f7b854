#include "paint.h"

#include "support/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum brush { BRUSH_FLOAT, BRUSH_UINT, BRUSH_INT, BRUSH_DEPTH, BRUSH_STENCIL };

/* Mesa can leave gl_FragCoord upside down when a program goes from a framebuffer to the window. */
static const char vertex[] = "out vec2 place;\nvoid main() {\n"
                             "    place = vec2(gl_VertexID == 1, gl_VertexID == 2) * 2.0;\n"
                             "    gl_Position = vec4(place * 2.0 - 1.0, 0.0, 1.0);\n}\n";

static GLuint use_brush(struct painter *painter, enum brush brush) {
    static const char *const parts[][2] = {
        [BRUSH_FLOAT] = {"out vec4 colour;", "colour = uintBitsToFloat(words);"},
        [BRUSH_UINT] = {"out uvec4 colour;", "colour = words;"},
        [BRUSH_INT] = {"out ivec4 colour;", "colour = ivec4(words);"},
        [BRUSH_DEPTH] = {"", "gl_FragDepth = uintBitsToFloat(words.x);"},
        [BRUSH_STENCIL] = {"uniform uint bit;", "if ((words.y & bit) == 0u) discard;"},
    };
    if (!painter->programs[brush]) {
        char text[400];
        snprintf(text, sizeof text,
                 "uniform highp usampler2D image;\nin vec2 place;\n%s\nvoid main() {\n"
                 "    vec2 size = vec2(textureSize(image, 0));\n"
                 "    uvec4 words = texelFetch(image, ivec2(place * size), 0);\n    %s\n}\n",
                 parts[brush][0], parts[brush][1]);
        painter->programs[brush] = test_program(vertex, text);
    }
    glUseProgram(painter->programs[brush]);
    return painter->programs[brush];
}

/* Four words a texel: integers or the bits of floats, with the stencil value second. */
static void to_words(const struct texel_format *format, const uint8_t *texel, uint32_t words[4]) {
    double values[4];
    texel_values(format, texel, values);
    for (int channel = 0; channel < 4; channel++)
        if (texel_is_integer(format))
            words[channel] = (uint32_t)(int64_t)values[channel];
        else
            memcpy(&words[channel], &(float){(float)values[channel]}, sizeof(float));
    if (texel_has_stencil(format))
        words[1] = texel_field(format, texel, texel_channels(format) - 1);
}

static GLuint upload_words(const struct image *image, int layer) {
    struct image words = image_create(GL_RGBA32UI, image->width, image->height, 1);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            to_words(image->format, image_texel(image, x, y, layer),
                     (uint32_t *)image_texel(&words, x, y, 0));
    GLuint texture = test_texture(GL_RGBA32UI, image->width, image->height, GL_RGBA_INTEGER,
                                  GL_UNSIGNED_INT, words.texels);
    free(words.texels);
    return texture;
}

static void paint_depth(struct painter *painter) {
    use_brush(painter, BRUSH_DEPTH);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    test_draw_triangle();
    glDisable(GL_DEPTH_TEST);
}

/* A shader cannot write stencil values, so each bit takes a pass. */
static void paint_stencil(struct painter *painter) {
    GLint bit = glGetUniformLocation(use_brush(painter, BRUSH_STENCIL), "bit");
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0xff, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    for (GLuint mask = 1; mask < 256; mask *= 2) {
        glStencilMask(mask);
        glUniform1ui(bit, mask);
        test_draw_triangle();
    }
    glStencilMask(0xff);
    glDisable(GL_STENCIL_TEST);
}

bool paint_controls_srgb(const struct test_context *context) {
    return !context->gles || test_has_extension("GL_EXT_sRGB_write_control");
}

void paint(struct painter *painter, const struct image *image, int layer) {
    const struct texel_format *format = image->format;
    GLuint words = upload_words(image, layer);
    glViewport(0, 0, image->width, image->height);
    glDisable(GL_DITHER);
    if (paint_controls_srgb(painter->context))
        glDisable(GL_FRAMEBUFFER_SRGB);
    if (painter->context->options.api == TEST_GL_COMPATIBILITY)
        glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_FALSE);
    if (texel_has_depth(format))
        paint_depth(painter);
    if (texel_has_stencil(format))
        paint_stencil(painter);
    if (texel_is_colour(format))
        use_brush(painter, BRUSH_FLOAT);
    if (texel_is_integer(format))
        use_brush(painter, format->kind == TEXEL_INT ? BRUSH_INT : BRUSH_UINT);
    if (texel_is_colour(format) || texel_is_integer(format))
        test_draw_triangle();
    glUseProgram(0);
    glDeleteTextures(1, &words);
}
