/* JPEGs of every kind of source, cropped, flipped and scaled. Each way of fetching is a shader of
 * its own, which llvmpipe is slow to compile, so nearly all of these are 4:2:0. */
#include "pixels/sources.h"
#include "pixels/reference.h"
#include "shots.h"
#include "support/objects.h"

#include <stdlib.h>

enum { WIDTH = 45, HEIGHT = 27 };

struct source_case {
    GLenum internal;
    int layers;
    struct source_plan plan;
    enum image_content content;
    bool optional; /* GLES or an old GL may not have it */
};

static void assert_right_frame(const gltap_frame *frame, const gltap_config *config,
                               const struct image *image, const gltap_source *request,
                               bool by_shader) {
    gltap_config as_floats = *config;
    as_floats.format = GLTAP_FORMAT_RGBA32F;
    struct reference *reference = reference_create(image, request, &as_floats);
    struct jfif_picture picture = {reference->frame.width, reference->frame.height,
                                   reference->frame.data, true};
    assert_right_file(frame, config, &picture, by_shader);
    reference_destroy(reference);
}

static void take_source(struct rig *rig, const gltap_config *config, const struct source_case *item,
                        bool strays) {
    static struct test_random random = {1};
    struct painter painter = {.context = rig->context};
    int height = item->plan.target == GL_TEXTURE_CUBE_MAP ? WIDTH : HEIGHT;
    struct image image = image_create(item->internal, WIDTH, height, item->layers);
    struct source source;
    gltap_frame *frame = NULL;
    watchdog_feed();
    image_randomise(&image, 0, (size_t)WIDTH * height * item->layers, item->content, &random);
    if (source_create(&painter, &item->plan, &image, &source)) {
        /* A deleted program would not survive a switch to the shader's. */
        if (strays)
            glDeleteProgram(test_program(NULL, "out vec4 red; void main() { red = vec4(1); }\n"));
        assert_ok(test_capture(rig->tap, &source.request, &frame));
        glUseProgram(0);
        assert_right_frame(frame, config, &image, &item->plan.request, rig->route->gpu && !strays);
        source_destroy(&source);
    }
    assert_true(frame || (item->optional && (rig->context->gles || rig->context->version < 40)));
    assert_int_equal(glGetError(), GL_NO_ERROR);
    free(frame);
    free(image.texels);
}

static void take_sources(struct rig *rig, const gltap_config *config,
                         const struct source_case *cases, size_t count) {
    rig_open(rig, config);
    for (size_t index = 0; index < count; index++)
        take_source(rig, config, &cases[index], false);
    rig_close(rig);
}

#define CROP .x = 3, .y = 5, .width = 33, .height = 18

static const struct source_case plain_cases[] = {
    {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D}},
    {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D, .request = {CROP}}},
    {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D, .request = {CROP, .top_down = true}}},
    {GL_RGBA8, 1, .plan = {.target = GL_RENDERBUFFER, .request = {CROP, .top_down = true}}},
    {GL_RGBA8, 1, .plan = {.target = GL_RENDERBUFFER, .samples = 4, .request = {CROP}}},
    {GL_RGBA8, 1, .plan = {.target = 0}},
};

static void every_kind_of_object(void **state) {
    static const struct source_case cases[] = {
        {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D, .level = 1, .swizzled = true}},
        {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D, .naming = SOURCE_BY_ATTACHMENT}},
        {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_RECTANGLE}, .optional = true},
        {GL_RGBA8, 3, .plan = {.target = GL_TEXTURE_2D_ARRAY, .request = {CROP, .layer = 2}}},
        {GL_RGBA8, 3, .plan = {.target = GL_TEXTURE_3D, .request = {.layer = 1}}},
        {GL_RGBA8, 6, .plan = {.target = GL_TEXTURE_CUBE_MAP, .request = {.layer = 4}}},
        {GL_RGBA8, 1, .plan = {.target = GL_TEXTURE_2D_MULTISAMPLE, .samples = 4},
         .optional = true},
    };
    take_sources(rig_start(state), &(gltap_config){.format = GLTAP_FORMAT_JPEG, .quality = 100},
                 cases, TEST_COUNT(cases));
}

static void every_kind_of_colour(void **state) {
    static const struct source_case cases[] = {
        {GL_SRGB8_ALPHA8, 1, .plan = {.target = GL_TEXTURE_2D}},
        {GL_RGB10_A2, 1, .plan = {.target = GL_TEXTURE_2D}},
        {GL_RGBA16F, 1, .plan = {.target = GL_TEXTURE_2D}, .content = IMAGE_EXTREMES},
        {GL_RGBA16F, 1, .plan = {.target = GL_RENDERBUFFER}},
    };
    take_sources(rig_start(state), &(gltap_config){.format = GLTAP_FORMAT_JPEG, .quality = 100},
                 cases, TEST_COUNT(cases));
}

static void crops_flips_and_scaling(void **state) {
    static const gltap_config configs[] = {
        {.quality = 100},
        {.quality = 100, .bottom_up = true},
        {.quality = 100, .width = 20},
        {.quality = 100, .width = 70, .height = 19, .stretch = true},
        {.quality = 100, .width = 61, .height = 64, .bottom_up = true},
        {.quality = 100, .width = 50, .height = 11},
        {.quality = 100, .width = 1, .height = 1},
    };
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(configs); index++) {
        gltap_config config = configs[index];
        config.format = GLTAP_FORMAT_JPEG;
        take_sources(rig, &config, plain_cases, TEST_COUNT(plain_cases));
    }
}

static void bars_without_scaling_and_with_full_chroma(void **state) {
    take_sources(rig_start(state),
                 &(gltap_config){.format = GLTAP_FORMAT_JPEG444, .width = WIDTH, .height = 50},
                 plain_cases, 1);
}

static bool can_stray(const struct test_route *route) {
    return route->gpu && route->memory == GLTAP_MEMORY_HOST;
}

/* With one slot, the two kinds of frame take turns in the same buffers. */
static void a_single_frame_may_stray_to_the_cpu(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(can_stray(rig->route), "this route has nothing to stray from, or to");
    for (int quality = 1; quality <= 100; quality += 99) {
        gltap_config config = {.format = GLTAP_FORMAT_JPEG, .quality = quality, .slot_count = 1};
        rig_open(rig, &config);
        for (size_t index = 0; index < TEST_COUNT(plain_cases); index++)
            for (int turn = 0; turn < 3; turn++)
                take_source(rig, &config, &plain_cases[index], turn == 1);
        assert_int_equal(rig->logged[GLTAP_LOG_WARNING], 1);
        rig->detour.on_cpu = TEST_COUNT(plain_cases);
        rig_close(rig);
    }
}

static void a_source_that_no_jpeg_holds_is_refused_and_loses_nothing(void **state) {
    struct rig *rig = rig_start(state);
    gltap_source layers = {.target = GL_TEXTURE_2D_ARRAY, .layers = 2};
    glGenTextures(1, &layers.texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, layers.texture);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, 8, 8, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    gltap_source depth = {
        .texture = test_texture(GL_DEPTH_COMPONENT32F, 8, 8, GL_DEPTH_COMPONENT, GL_FLOAT, NULL)};
    gltap_source integers = {
        .texture = test_texture(GL_RGBA8UI, 8, 8, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, NULL)};
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
        rig_open(rig, &(gltap_config){.format = format});
        rig_fill(rig, 1);
        assert_refused(gltap_submit(rig->tap, &layers), GLTAP_ERR_ARGUMENT, "layer");
        assert_refused(gltap_submit(rig->tap, &depth), GLTAP_ERR_UNSUPPORTED, "depth");
        assert_refused(gltap_submit(rig->tap, &integers), GLTAP_ERR_UNSUPPORTED, "integer");
        rig_fill(rig, 1);
        rig_drain(rig, 0, 2);
        assert_counts(rig, .submitted = 2, .delivered = 2);
        rig_close(rig);
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static int skip_limit(const struct test_fixture *fixture) {
    return !can_stray(fixture->route);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_object),
        cmocka_unit_test(every_kind_of_colour),
        cmocka_unit_test(crops_flips_and_scaling),
        cmocka_unit_test(bars_without_scaling_and_with_full_chroma),
        cmocka_unit_test(a_single_frame_may_stray_to_the_cpu),
        cmocka_unit_test(a_source_that_no_jpeg_holds_is_refused_and_loses_nothing),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.width = WIDTH;
    options.height = HEIGHT;
    return shots_run(tests, skip_limit, &options);
}
