/* gltap_frame_layout: against arithmetic of its own, against real frames, and what it refuses. */
#include "rig.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SIDE = 32768 };

/* As the header describes them. A subsampled format has its later planes at half size. */
static const struct shape {
    int channels[3], sample_bytes;
    bool subsampled, real;
} shapes[GLTAP_FORMAT_RAW] = {
    [GLTAP_FORMAT_RGBA8] = {{4}, 1, false, false},
    [GLTAP_FORMAT_BGRA8] = {{4}, 1, false, false},
    [GLTAP_FORMAT_RGB8] = {{3}, 1, false, false},
    [GLTAP_FORMAT_BGR8] = {{3}, 1, false, false},
    [GLTAP_FORMAT_NV12] = {{1, 2}, 1, true, false},
    [GLTAP_FORMAT_I420] = {{1, 1, 1}, 1, true, false},
    [GLTAP_FORMAT_I444] = {{1, 1, 1}, 1, false, false},
    [GLTAP_FORMAT_P010] = {{1, 2}, 2, true, false},
    [GLTAP_FORMAT_RGBA16F] = {{4}, 2, false, true},
    [GLTAP_FORMAT_RGBA32F] = {{4}, 4, false, true},
    [GLTAP_FORMAT_DEPTH32F] = {{1}, 4, false, true},
};

static gltap_config random_config(struct test_random *random, gltap_format last, int longest) {
    gltap_config config = {.format = test_random_between(random, 0, last)};
    config.matrix = test_random_between(random, 0, GLTAP_MATRIX_BT2020);
    config.width = test_random_one_in(random, 2) ? test_random_between(random, 1, longest) : 0;
    config.height = test_random_one_in(random, 2) ? test_random_between(random, 1, longest) : 0;
    config.row_align = (1 << test_random_between(random, 0, 13)) / 2;
    config.stretch = test_random_one_in(random, 2);
    config.full_range = test_random_one_in(random, 2);
    config.bottom_up = test_random_one_in(random, 2);
    config.keep_alpha = test_random_one_in(random, 2);
    return config;
}

static int frame_side(int asked, int other_asked, int source, int other_source) {
    if (asked || !other_asked)
        return asked ? asked : source;
    return (int)fmax(1, floor((double)other_asked * source / other_source + 0.5));
}

static gltap_frame expected_frame(const gltap_config *config, int width, int height,
                                  const uint8_t *memory) {
    const struct shape *shape = &shapes[config->format];
    gltap_frame frame = {.width = frame_side(config->width, config->height, width, height),
                         .height = frame_side(config->height, config->width, height, width),
                         .layers = 1,
                         .format = config->format,
                         .matrix = config->matrix,
                         .full_range = config->full_range,
                         .bottom_up = config->bottom_up,
                         .cuda_device = -1,
                         .data = memory};
    for (int index = 0; index < 3 && shape->channels[index]; index++) {
        int halved = index && shape->subsampled;
        gltap_plane *plane = &frame.planes[frame.plane_count++];
        *plane = (gltap_plane){.data = memory ? memory + frame.size : NULL,
                               .rows = (frame.height + halved) >> halved,
                               .channels = shape->channels[index],
                               .sample_bytes = shape->sample_bytes,
                               .sample = shape->real ? GLTAP_SAMPLE_FLOAT : GLTAP_SAMPLE_UINT};
        plane->row_bytes =
            (size_t)((frame.width + halved) >> halved) * plane->channels * plane->sample_bytes;
        size_t align = config->row_align ? config->row_align : 1;
        plane->stride = (plane->row_bytes + align - 1) & ~(align - 1);
        frame.size += plane->stride * plane->rows;
    }
    return frame;
}

#define assert_same(field) assert_int_equal(frame->field, expected->field)

static void assert_same_layout(const gltap_frame *frame, const gltap_frame *expected) {
    assert_same(width);
    assert_same(height);
    assert_same(layers);
    assert_same(format);
    assert_same(matrix);
    assert_same(full_range);
    assert_same(bottom_up);
    assert_same(memory);
    assert_same(size);
    assert_same(plane_count);
    assert_ptr_equal(frame->data, expected->data);
    for (size_t index = 0; index < TEST_COUNT(frame->planes); index++) {
        assert_ptr_equal(frame->planes[index].data, expected->planes[index].data);
        assert_same(planes[index].stride);
        assert_same(planes[index].row_bytes);
        assert_same(planes[index].rows);
        assert_same(planes[index].channels);
        assert_same(planes[index].sample_bytes);
        assert_same(planes[index].sample);
    }
}

static gltap_frame dirty_frame(void) {
    gltap_frame frame;
    memset(&frame, 0xa5, sizeof frame);
    return frame;
}

static void assert_layout(const gltap_config *config, int width, int height, uint8_t *memory) {
    gltap_frame frame = dirty_frame();
    gltap_frame expected = expected_frame(config, width, height, memory);
    assert_ok(gltap_frame_layout(config, width, height, memory, &frame));
    assert_same_layout(&frame, &expected);
    assert_int_equal(frame.cuda_device, -1);
    assert_true(!frame.index && !frame.pts && !frame.tag && !frame.submit_ns && !frame.ready_ns);
    assert_memory_equal(frame.reserved, expected.reserved, sizeof frame.reserved);
}

static void random_layouts_follow_the_arithmetic(void **state) {
    (void)state;
    /* Sides from 20 to 200 keep a side that follows the aspect under 2000, and a frame in this. */
    static uint8_t memory[3 * 4096 * 2000];
    struct test_random random = {test_seed()};
    for (int turn = 0; turn < 20000; turn++) {
        gltap_config config = random_config(&random, GLTAP_FORMAT_DEPTH32F, 200);
        int width = test_random_between(&random, 20, 200);
        int height = test_random_between(&random, 20, 200);
        assert_layout(&config, width, height, turn % 2 ? memory : NULL);
    }
}

static void the_smallest_and_longest_sides_are_taken(void **state) {
    (void)state;
    for (gltap_format format = 0; format < GLTAP_FORMAT_RAW; format++) {
        assert_layout(&(gltap_config){.format = format}, 1, 1, NULL);
        assert_layout(&(gltap_config){.format = format}, LARGEST_SIDE, 3, NULL);
        assert_layout(&(gltap_config){.format = format}, 3, LARGEST_SIDE, NULL);
        assert_layout(&(gltap_config){.format = format, .width = 2}, 1000, 1, NULL);
        assert_layout(&(gltap_config){.format = format}, 16384, 16384, NULL);
    }
}

static void no_config_means_tight_rgba(void **state) {
    (void)state;
    gltap_frame frame = dirty_frame();
    assert_ok(gltap_frame_layout(NULL, 1920, 1080, NULL, &frame));
    assert_int_equal(frame.format, GLTAP_FORMAT_RGBA8);
    assert_int_equal(frame.planes[0].stride, 7680);
    assert_int_equal(frame.size, 8294400);
}

static void refuse(gltap_config config, int width, int height, const char *word) {
    static const gltap_frame zero;
    gltap_frame frame = dirty_frame();
    assert_refused(gltap_frame_layout(&config, width, height, NULL, &frame), GLTAP_ERR_ARGUMENT,
                   word);
    assert_memory_equal((const char *)&frame, (const char *)&zero, sizeof frame);
}

static void a_refusal_names_its_cause_and_zeroes_the_frame(void **state) {
    (void)state;
    refuse((gltap_config){.format = GLTAP_FORMAT_RAW}, 8, 8, "RAW");
    refuse((gltap_config){0}, 0, 8, "0x8");
    refuse((gltap_config){0}, 8, -1, "8x-1");
    refuse((gltap_config){0}, LARGEST_SIDE + 1, 8, "32768");
    refuse((gltap_config){.width = 8, .height = 8}, 8, LARGEST_SIDE + 1, "32768");
    refuse((gltap_config){0}, INT32_MAX, INT32_MAX, "32768");
    refuse((gltap_config){.width = LARGEST_SIDE}, 1, LARGEST_SIDE, "32768");
    refuse((gltap_config){.format = GLTAP_FORMAT_RGBA32F}, LARGEST_SIDE, LARGEST_SIDE, "limit");
    refuse((gltap_config){.format = 99}, 8, 8, "format");
    refuse((gltap_config){.matrix = 99}, 8, 8, "matrix");
    refuse((gltap_config){.row_align = 48}, 8, 8, "row_align");
    refuse((gltap_config){.slot_count = 65}, 8, 8, "slot_count");
    refuse((gltap_config){.width = -1}, 8, 8, "width");
    refuse((gltap_config){.reserved = {1}}, 8, 8, "reserved");
    assert_refused(gltap_frame_layout(NULL, 8, 8, NULL, NULL), GLTAP_ERR_ARGUMENT, "frame");
}

static void real_frames_are_laid_out_as_told(void **state) {
    struct rig *rig = rig_start(state);
    struct test_random random = {test_seed()};
    for (int turn = 0; turn < scaled_count(8); turn++) {
        gltap_config config = random_config(&random, GLTAP_FORMAT_RGBA32F, 60);
        config.memory = rig->route->memory;
        const gltap_frame *frame = NULL;
        gltap_frame told;
        rig_open(rig, &config);
        rig_fill(rig, 1);
        assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &frame));
        assert_ok(gltap_frame_layout(&config, RIG_WIDTH, RIG_HEIGHT, (void *)frame->data, &told));
        assert_same_layout(frame, &told);
        assert_ok(gltap_release(rig->tap, frame));
        rig_close(rig);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest before_any_context[] = {
        cmocka_unit_test(random_layouts_follow_the_arithmetic),
        cmocka_unit_test(the_smallest_and_longest_sides_are_taken),
        cmocka_unit_test(no_config_means_tight_rgba),
        cmocka_unit_test(a_refusal_names_its_cause_and_zeroes_the_frame),
    };
    const struct CMUnitTest tests[] = {cmocka_unit_test(real_frames_are_laid_out_as_told)};
    struct test_context_options options = rig_options(argc, argv);
    int failed = cmocka_run_group_tests(before_any_context, NULL, NULL);
    return test_exit_status(failed + rig_run(tests, NULL, &options));
}
