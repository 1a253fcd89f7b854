/* What a JPEG config may hold, and the layout that follows from it. */
#include "shots.h"

#include <stdlib.h>
#include <string.h>

static void what_a_jpeg_cannot_hold_is_refused_with_the_cause(void **state) {
    static const struct {
        const char *cause;
        gltap_config config;
    } cases[] = {
        {"keep_alpha", {.keep_alpha = true}}, {"matrix", {.matrix = GLTAP_MATRIX_BT2020}},
        {"row_align", {.row_align = 2}},      {"delta_transfer", {.delta_transfer = true}},
        {"quality", {.quality = -1}},         {"quality", {.quality = 101}},
    };
    struct rig *rig = rig_start(state);
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++)
        for (size_t index = 0; index < TEST_COUNT(cases); index++) {
            gltap_config config = cases[index].config;
            gltap_frame frame;
            config.format = format;
            assert_refused(rig_try_open(rig, &config), GLTAP_ERR_ARGUMENT, cases[index].cause);
            assert_null(rig->tap);
            assert_refused(gltap_frame_layout(&config, 16, 16, NULL, &frame), GLTAP_ERR_ARGUMENT,
                           cases[index].cause);
        }
}

static void settings_that_agree_with_jfif_are_taken(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.format = GLTAP_FORMAT_JPEG,
                                  .matrix = GLTAP_MATRIX_BT601,
                                  .full_range = true,
                                  .row_align = 1});
    rig_pass(rig);
    rig_close(rig);
}

static void other_formats_ignore_the_quality(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.quality = 1});
    rig_pass(rig);
    rig_close(rig);
}

static void the_layout_has_no_planes(void **state) {
    (void)state;
    static uint8_t memory[1];
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
        gltap_frame frame;
        assert_ok(gltap_frame_layout(&(gltap_config){.format = format, .width = 640}, 1920, 1080,
                                     memory, &frame));
        assert_int_equal(frame.format, format);
        assert_int_equal(frame.width, 640);
        assert_int_equal(frame.height, 360);
        assert_int_equal(frame.matrix, GLTAP_MATRIX_BT601);
        assert_true(frame.full_range);
        assert_int_equal(frame.plane_count, 0);
        assert_ptr_equal(frame.data, memory);
    }
    assert_string_equal(gltap_format_name(GLTAP_FORMAT_JPEG), "jpeg");
    assert_string_equal(gltap_format_name(GLTAP_FORMAT_JPEG444), "jpeg444");
}

/* The other tests are worth no more than this. */
static void the_judge_sees_small_faults(void **state) {
    (void)state;
    struct image image = picture_create(PICTURE_NOISE, 21, 18, &(struct test_random){1});
    struct jfif_picture picture = picture_of(&image);
    gltap_frame *frame = jfif_compress(&picture, GLTAP_FORMAT_JPEG, 100);
    uint8_t *file = (uint8_t *)(frame + 1);
    assert_null(jfif_fault(frame, &picture, 100));
    assert_non_null(jfif_fault(frame, &picture, 99));

    image.texels[1] ^= 64;
    assert_non_null(jfif_fault(frame, &picture, 100));
    image.texels[1] ^= 64;

    file[frame->size - 200] ^= 0xff;
    assert_non_null(jfif_fault(frame, &picture, 100));
    file[frame->size - 200] ^= 0xff;

    frame->size--;
    assert_non_null(jfif_fault(frame, &picture, 100));
    free(frame);
    free(image.texels);
}

static void auto_starts_no_cuda_for_jpeg(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig->context->compute && rig->context->buffer_storage,
                "persistent cannot make JPEGs here");
    setenv("GLTAP_CONVERT", "gpu", 1);
    rig_open(rig, &(gltap_config){.format = GLTAP_FORMAT_JPEG});
    assert_int_equal(rig_stats(rig).method, GLTAP_METHOD_PERSISTENT);
    assert_null(strstr(rig_stats(rig).reason, "cuda"));
    rig_close(rig);
    rig_open(rig, &(gltap_config){.format = GLTAP_FORMAT_RGBA8});
    assert_mentions(rig_stats(rig).reason, "cuda"); /* as the method, or as one that cannot run */
    rig_close(rig);
    unsetenv("GLTAP_CONVERT");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_jpeg_cannot_hold_is_refused_with_the_cause),
        cmocka_unit_test(settings_that_agree_with_jfif_are_taken),
        cmocka_unit_test(other_formats_ignore_the_quality),
        cmocka_unit_test(auto_starts_no_cuda_for_jpeg),
        cmocka_unit_test(the_layout_has_no_planes),
        cmocka_unit_test(the_judge_sees_small_faults),
    };
    struct test_context_options options = rig_options(argc, argv);
    return rig_run_once(tests, &options) != 0;
}
