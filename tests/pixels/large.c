/* Frames of 4K and more. GLTAP_TEST_HUGE=1 adds one of 4 GiB, which takes up to 14 GiB to make. */
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROMISED_SIDE = 16384, LIBRARY_SIDE = 32768 };

static int longest_side(void) {
    GLint side = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &side);
    return side < LIBRARY_SIDE ? side : LIBRARY_SIDE;
}

static void shrinking_averages_every_pixel(void **state) {
    const struct test_fixture *fixture = *state;
    struct image image = image_create(GL_RGBA8, 3840, 2160, 1);
    for (size_t offset = 0; offset < image_size(&image); offset += 4 * 4)
        memset(image.texels + offset, 255, 4);
    gltap_source source = texture_of(fixture, &image);
    free(image.texels);
    gltap_config config = {.width = 960, .height = 540, .slot_count = 1};
    gltap_frame *frame = test_capture_once(fixture->route, &config, &source);
    assert_int_equal(frame->width, 960);
    assert_int_equal(frame->height, 540);
    for (int channel = 0; channel < 3; channel++)
        assert_flat(&frame->planes[0], channel, 64, 2);
    free(frame);
}

/* Made once for all routes: the reference takes longer than a capture. */
static struct {
    struct image image;
    struct reference *references[2];
} corner;

static void the_far_corner_of_8k_is_right(void **state) {
    static const gltap_format formats[] = {GLTAP_FORMAT_RGBA8, GLTAP_FORMAT_NV12};
    enum { WIDTH = 7680, HEIGHT = 4320, COLUMN = 5 };
    static const uint8_t red[4] = {255, 0, 0, 255};
    const struct test_fixture *fixture = *state;
    if (!corner.image.texels) {
        corner.image = solid_image(GL_RGBA8, WIDTH, HEIGHT, (uint8_t[]){0, 0, 64, 255});
        for (int y = 0; y < COLUMN; y++) {
            memcpy(image_texel(&corner.image, WIDTH - 1, y, 0), red, 4);
            memcpy(image_texel(&corner.image, WIDTH - 1, HEIGHT - 1 - y, 0), red, 4);
        }
    }
    gltap_source source = texture_of(fixture, &corner.image);
    for (size_t index = 0; index < TEST_COUNT(formats); index++) {
        gltap_config config = {.format = formats[index], .slot_count = 1};
        if (!corner.references[index])
            corner.references[index] = reference_create(&corner.image, &source, &config);
        gltap_frame *frame = test_capture_once(fixture->route, &config, &source);
        assert_like_reference(corner.references[index], frame);
        assert_int_equal(*test_pixel(&frame->planes[0], WIDTH - 1, HEIGHT - 1), index ? 63 : 255);
        free(frame);
    }
}

static void strips_of_the_longest_side_are_right(void **state) {
    static const gltap_config configs[] = {
        {.format = GLTAP_FORMAT_BGR8},
        {.format = GLTAP_FORMAT_I420},
        {.format = GLTAP_FORMAT_RGBA32F, .width = 1001, .height = 1001, .stretch = true},
        {.format = GLTAP_FORMAT_RAW, .width = 32, .height = PROMISED_SIDE - 1, .stretch = true},
        {.format = GLTAP_FORMAT_RAW, .width = PROMISED_SIDE - 1, .height = 32, .stretch = true},
    };
    struct test_random random = {1};
    for (int tall = 0; tall < 2; tall++) {
        int side = longest_side();
        struct image image = image_create(GL_RGBA8, tall ? 3 : side, tall ? side : 3, 1);
        test_random_fill(&random, image.texels, image_size(&image));
        gltap_source source = texture_of(*state, &image);
        for (size_t index = 0; index < TEST_COUNT(configs); index++) {
            gltap_config config = configs[index];
            if (config.format == GLTAP_FORMAT_RGBA32F)
                *(tall ? &config.width : &config.height) = 2;
            free(capture_like_reference(*state, &config, &source, &image));
        }
        free(image.texels);
    }
}

/* Each row is a window on one random line, so that no two rows or columns are alike. */
static uint8_t line[2 * PROMISED_SIDE];

static gltap_frame *capture_largest(const struct test_fixture *fixture, gltap_format format) {
    if (longest_side() < PROMISED_SIDE)
        skip_because("the driver has no textures so large");
    test_random_fill(&(struct test_random){1}, line, sizeof line);
    struct image image = image_create(GL_R8, PROMISED_SIDE, PROMISED_SIDE, 1);
    for (int y = 0; y < PROMISED_SIDE; y++)
        memcpy(image_texel(&image, 0, PROMISED_SIDE - 1 - y, 0), line + y, PROMISED_SIDE);
    gltap_source source = texture_of(fixture, &image);
    free(image.texels);
    gltap_config config = {.format = format, .slot_count = 1};
    /* A frame that no shader can address goes to the CPU: 128 MiB on llvmpipe, 2 GiB on NVIDIA. */
    GLint64 addressable = 0;
    if (fixture->route->gpu)
        glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &addressable);
    int64_t size = (int64_t)PROMISED_SIDE * PROMISED_SIDE * (format == GLTAP_FORMAT_RAW ? 1 : 16);
    gltap_frame *frame = test_capture_detour(fixture->route, &config, &source,
                                             size >= addressable || size > INT32_MAX);
    assert_int_equal(frame->width, PROMISED_SIDE);
    assert_int_equal(frame->height, PROMISED_SIDE);
    return frame;
}

static void assert_rows_follow(gltap_frame *frame, const void *samples, size_t pixel_bytes) {
    assert_int_equal(frame->size, pixel_bytes * PROMISED_SIDE * PROMISED_SIDE);
    for (int y = 0; y < PROMISED_SIDE; y++)
        if (memcmp(test_pixel(&frame->planes[0], 0, y), (const char *)samples + y * pixel_bytes,
                   PROMISED_SIDE * pixel_bytes) != 0)
            fail_msg("row %d is wrong", y);
    free(frame);
}

static void a_square_of_16384_is_right(void **state) {
    assert_rows_follow(capture_largest(*state, GLTAP_FORMAT_RAW), line, 1);
}

static void a_frame_of_4_gib_is_right(void **state) {
    static float colours[sizeof line][4];
    if (!test_setting("GLTAP_TEST_HUGE", 0))
        skip_because("it takes 14 GiB; set GLTAP_TEST_HUGE=1");
    gltap_frame *frame = capture_largest(*state, GLTAP_FORMAT_RGBA32F);
    for (size_t index = 0; index < sizeof line; index++)
        memcpy(colours[index], (float[]){(float)(line[index] / 255.0), 0, 0, 1}, sizeof *colours);
    assert_rows_follow(frame, colours, sizeof *colours);
}

static int skip_limit(const struct test_fixture *fixture) {
    (void)fixture;
    return longest_side() < PROMISED_SIDE ? 2 : !test_setting("GLTAP_TEST_HUGE", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shrinking_averages_every_pixel),
        cmocka_unit_test(the_far_corner_of_8k_is_right),
        cmocka_unit_test(strips_of_the_longest_side_are_right),
        cmocka_unit_test(a_square_of_16384_is_right),
        cmocka_unit_test(a_frame_of_4_gib_is_right),
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    int failed = test_run_on_routes(tests, TEST_COUNT(tests), skip_limit, NULL);
    reference_destroy(corner.references[0]);
    reference_destroy(corner.references[1]);
    free(corner.image.texels);
    return test_exit_status(failed);
}
