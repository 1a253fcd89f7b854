/* Captures that some driver is known to get wrong, if gltap does not work around it. */
#include "api/rig.h"
#include "support/objects.h"

#include <stdlib.h>
#include <string.h>

static void expect_plain_colour(const gltap_frame *frame, int red) {
    const gltap_plane *plane = &frame->planes[0];
    for (int row = 0; row < plane->rows; row++)
        for (int column = 0; column < frame->width; column++)
            assert_memory_equal(test_pixel(plane, column, row), ((uint8_t[]){red, 2, 3, 255}), 4);
}

enum { WIDTH = 8, HEIGHT = 4, LAYERS = 3 };

/* Squares of two by two texels have one colour, so halving them is exact. */
static uint32_t colour_at(int x, int y, int layer) {
    return 0xff000000U | (uint32_t)(60 * layer << 16 | y / 2 * 100 << 8 | x / 2 * 50);
}

static GLuint make_squares(void) {
    uint32_t texels[LAYERS * HEIGHT * WIDTH];
    for (int index = 0; index < (int)TEST_COUNT(texels); index++)
        texels[index] = colour_at(index % WIDTH, index / WIDTH % HEIGHT, index / WIDTH / HEIGHT);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, WIDTH, HEIGHT, LAYERS, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

static void expect_squares(const gltap_frame *frame, const gltap_source *source) {
    const int step = WIDTH / frame->width;
    assert_int_equal(frame->planes[0].rows, HEIGHT / step * source->layers);
    for (int row = 0; row < frame->planes[0].rows; row++) {
        const int down = row * step % HEIGHT;
        for (int column = 0; column < frame->width; column++) {
            const uint32_t colour = colour_at(
                column * step, source->top_down ? down : HEIGHT - 1 - down, row * step / HEIGHT);
            assert_memory_equal(test_pixel(&frame->planes[0], column, row), &colour, 4);
        }
    }
}

/* Zink on lavapipe builds a shader for each value of its uniforms. It goes back to an earlier build
 * when a value comes twice in a row, with another program in between. */
static void sources_that_each_come_several_times(void **state) {
    static const gltap_config configs[] = {
        {.delta_transfer = true, .slot_count = 1},
        {.width = WIDTH / 2, .height = HEIGHT / 2},
    };
    struct rig *rig = rig_start(state);
    gltap_source source = {.texture = make_squares(), .target = GL_TEXTURE_2D_ARRAY};
    for (size_t config = 0; config < TEST_COUNT(configs); config++) {
        rig_open(rig, &configs[config]);
        for (int number = 0; number < 3 * LAYERS; number++) {
            source.layers = 1 + number / 3;
            source.top_down = source.layers == 2;
            gltap_frame *frame = NULL;
            assert_ok(test_capture(rig->tap, &source, &frame));
            expect_squares(frame, &source);
            free(frame);
        }
        rig_close(rig);
    }
}

static void draw_layers(GLuint texture, GLuint program) {
    glUseProgram(program);
    glViewport(0, 0, RIG_WIDTH, RIG_HEIGHT);
    for (int layer = 0; layer < LAYERS; layer++) {
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, layer);
        glUniform1i(glGetUniformLocation(program, "red"), 50 * (layer + 1));
        test_draw_triangle();
    }
    glUseProgram(0);
}

/* Zink 26 resolves the layer that was drawn last. */
static void each_layer_of_a_multisampled_array_just_drawn(void **state) {
    struct rig *rig = rig_start(state);
    GLint samples = 0;
    glGetIntegerv(GL_MAX_SAMPLES, &samples);
    skip_unless(samples >= 4, "no multisampling");
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, texture);
    glTexImage3DMultisample(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, 4, GL_RGBA8, RIG_WIDTH, RIG_HEIGHT,
                            LAYERS, GL_TRUE);
    const GLuint program =
        test_program(NULL, "uniform int red;\nout vec4 colour;\n"
                           "void main() { colour = vec4(red, 2, 3, 255) / 255.0; }\n");
    const GLuint framebuffer = test_framebuffer(0);
    rig_open(rig, NULL);
    /* The first round allocates, which ends the drawing's render pass by itself. */
    for (int number = 0; number < 4 * LAYERS; number++) {
        const int layer = number % LAYERS;
        draw_layers(texture, program);
        gltap_source source = {
            .texture = texture, .target = GL_TEXTURE_2D_MULTISAMPLE_ARRAY, .layer = layer};
        if (number >= 2 * LAYERS) {
            glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, layer);
            source = (gltap_source){.framebuffer = framebuffer};
        }
        gltap_frame *frame = NULL;
        assert_ok(test_capture(rig->tap, &source, &frame));
        expect_plain_colour(frame, 50 * (layer + 1));
        free(frame);
    }
    rig_close(rig);
}

static void clear_all_and_then_square(int x, int y, int side) {
    test_clear(0, 0, 0, 255);
    glFinish();
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, side, side);
    test_clear(200, 0, 0, 255);
    glDisable(GL_SCISSOR_TEST);
}

/* Zink puts a scissored clear off, and lets some reads of a rectangle that it touches go first. */
static void a_rectangle_that_was_just_cleared_in_part(void **state) {
    enum { SIDE = 6, PLACES = 4, STEP = 4 };
    struct rig *rig = rig_start(state);
    const gltap_source source = {
        .framebuffer = rig->scene.framebuffer, .x = 4, .y = 4, .width = 10, .height = 10};
    rig_open(rig, &(gltap_config){.bottom_up = true});
    for (int place = 0; place < PLACES * PLACES; place++) {
        const int left = place % PLACES * STEP;
        const int bottom = place / PLACES * STEP;
        clear_all_and_then_square(left, bottom, SIDE);
        gltap_frame *frame = NULL;
        assert_ok(test_capture(rig->tap, &source, &frame));
        for (int y = source.y; y < source.y + source.height; y++)
            for (int x = source.x; x < source.x + source.width; x++) {
                const uint8_t *pixel = test_pixel(&frame->planes[0], x - source.x, y - source.y);
                const bool inside =
                    x >= left && x < left + SIDE && y >= bottom && y < bottom + SIDE;
                assert_int_equal(pixel[0], inside ? 200 : 0);
            }
        free(frame);
    }
    rig_close(rig);
}

/* Zink 26 lets a dispatch overtake a clear of the bound framebuffer. */
static void a_texture_that_was_just_cleared(void **state) {
    struct rig *rig = rig_start(state);
    const gltap_source source = {.texture = rig->scene.texture};
    rig_open(rig, NULL);
    for (int red = 1; red <= 4; red++) {
        test_clear(0, 0, 0, 255);
        glFinish();
        test_clear(red, 2, 3, 255);
        gltap_frame *frame = NULL;
        assert_ok(test_capture(rig->tap, &source, &frame));
        expect_plain_colour(frame, red);
        free(frame);
    }
    rig_close(rig);
}

/* Where Mesa can draw to RGB9_E5, its glReadPixels clamps the packed values to 1. */
static void raw_shared_exponents_above_one(void **state) {
    /* Each has a mantissa of 256 or more, so that no other bits have its value. */
    static const uint32_t texels[] = {17U << 27 | 300U << 18 | 5U << 9 | 77,
                                      31U << 27 | 511U << 18 | 400U << 9 | 1};
    struct rig *rig = rig_start(state);
    const GLuint texture =
        test_texture(GL_RGB9_E5, 2, 1, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, texels);
    rig_open(rig, &(gltap_config){.format = GLTAP_FORMAT_RAW});
    gltap_frame *frame = NULL;
    assert_ok(test_capture(rig->tap, &(gltap_source){.texture = texture}, &frame));
    assert_memory_equal(frame->data, texels, sizeof texels);
    free(frame);

    const gltap_status status =
        test_capture(rig->tap, &(gltap_source){.texture = texture, .x = 1}, &frame);
    if (status == GLTAP_OK)
        assert_memory_equal(frame->data, &texels[1], sizeof *texels);
    else
        assert_true(status == GLTAP_ERR_UNSUPPORTED && rig->context->version < 45);
    free(frame);
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    return strstr(fixture->context->name, "softpipe") != NULL;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_that_each_come_several_times),
        cmocka_unit_test(each_layer_of_a_multisampled_array_just_drawn),
        cmocka_unit_test(a_rectangle_that_was_just_cleared_in_part),
        cmocka_unit_test(a_texture_that_was_just_cleared),
        cmocka_unit_test(raw_shared_exponents_above_one),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
