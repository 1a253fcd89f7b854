/* Whatever the picture, its size and the quality, the file is right and fits. */
#include "shots.h"
#include "worst.h"

#include <stdlib.h>

static uint64_t seed;

/* Each route gets cases of its own. */
static struct test_random random_for(const struct rig *rig) {
    return (struct test_random){seed * TEST_JPEG_ROUTES + (uint64_t)(rig->route - test_routes)};
}

static void take_and_free(struct rig *rig, const gltap_config *config, struct image image) {
    free(shot_take(rig, config, &image));
    free(image.texels);
}

static void random_pictures_at_random_qualities(void **state) {
    struct rig *rig = rig_start(state);
    struct test_random random = random_for(rig);
    for (int tap = 0; tap < scaled_count(8); tap++) {
        gltap_config config = {.format = FIRST_JPEG + tap % 2,
                               .quality = tap / 2 == 1 ? 100 : test_random_between(&random, 0, 100),
                               .no_thread = tap % 3 == 2};
        config.slot_count = test_random_between(&random, 1, 3);
        rig_open(rig, &config);
        for (int shot = 0; shot < 6; shot++)
            take_and_free(rig, &config, picture_choose(&random));
        rig_close(rig);
    }
}

/* The routes that convert alike share the qualities out among them. */
static void every_quality(void **state) {
    struct rig *rig = rig_start(state);
    struct test_random random = random_for(rig);
    int turn = 0;
    int turns = 0;
    for (const struct test_route *route = test_routes; route < test_routes + TEST_JPEG_ROUTES;
         route++) {
        bool shares = route->gpu == rig->route->gpu && !test_route_obstacle(route, rig->context);
        turn += shares && route < rig->route;
        turns += shares;
    }
    for (int quality = 1 + turn; quality <= 100; quality += turns * scaled_step()) {
        gltap_config config = {
            .format = FIRST_JPEG + quality % 2, .quality = quality, .slot_count = 1};
        rig_open(rig, &config);
        take_and_free(rig, &config, picture_create(PICTURE_SATURATED, 35, 19, &random));
        rig_close(rig);
    }
}

static void sides_round_a_block_an_mcu_and_an_interval(void **state) {
    static const int sizes[][2] = {{1, 1},    {2, 1},   {1, 2},     {7, 9},    {8, 8},
                                   {9, 7},    {15, 17}, {16, 16},   {17, 15},  {24, 18},
                                   {256, 8},  {257, 8}, {256, 16},  {257, 16}, {8, 257},
                                   {255, 33}, {80, 52}, {1, 16384}, {16384, 1}};
    struct rig *rig = rig_start(state);
    struct test_random random = random_for(rig);
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
        gltap_config config = {.format = format, .quality = 100, .slot_count = 1};
        rig_open(rig, &config);
        for (size_t index = 0; index < TEST_COUNT(sizes); index++)
            take_and_free(rig, &config,
                          picture_create(index % 2 ? PICTURE_NOISE : PICTURE_STATIC,
                                         sizes[index][0], sizes[index][1], &random));
        rig_close(rig);
    }
}

static int chroma_step(gltap_format format) {
    return format == GLTAP_FORMAT_JPEG ? 2 : 1;
}

static void the_worst_blocks_fit(void **state) {
    static const struct {
        enum worst_aim aim;
        int quality;
        int least_score; /* so that a search which has gone wrong does not pass for a hard case */
    } cases[] = {{WORST_LEAD, 100, 70},
                 {WORST_LENGTH, 100, 1000},
                 {WORST_STUFFING, 100, 1030},
                 {WORST_STUFFING, 90, 520},
                 {WORST_STUFFING, 10, 160}};
    /* Found once for all routes: the search takes longer than the captures. */
    static struct worst_blocks found[TEST_COUNT(cases)];
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(cases); index++) {
        if (!found[index].score)
            found[index] = worst_search(cases[index].aim, cases[index].quality);
        assert_in_range(found[index].score, cases[index].least_score, INT32_MAX);
        for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
            gltap_config config = {
                .format = format, .quality = cases[index].quality, .slot_count = 1};
            rig_open(rig, &config);
            take_and_free(rig, &config, worst_picture(&found[index], chroma_step(format)));
            take_and_free(rig, &config,
                          picture_create(PICTURE_CONFETTI, 256, 32, &(struct test_random){index}));
            rig_close(rig);
        }
    }
}

/* At quality 60 the steps are wide enough to hide the samples' rounding, so the zeros are zeros. */
static void long_runs_of_zeros_and_the_largest_dc_swings(void **state) {
    struct rig *rig = rig_start(state);
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++)
        for (int quality = 60; quality <= 100; quality += 40) {
            gltap_config config = {.format = format, .quality = quality, .slot_count = 1};
            rig_open(rig, &config);
            take_and_free(rig, &config,
                          quality == 100 ? worst_swings(chroma_step(format))
                                         : worst_runs(chroma_step(format)));
            rig_close(rig);
        }
}

static void compare_with_libjpeg(struct rig *rig, const gltap_config *config,
                                 const struct image *image) {
    struct jfif_picture picture = picture_of(image);
    gltap_frame *frame = shot_take(rig, config, image);
    gltap_frame *rival = jfif_compress(&picture, config->format, JFIF_DEFAULT_QUALITY);
    double loss = jfif_psnr(rival, &picture) - jfif_psnr(frame, &picture);
    if (frame->size * 100 > rival->size * 103 || loss > 0.2)
        fail_msg("%zu bytes against libjpeg's %zu, and %.2f dB worse", frame->size, rival->size,
                 loss);
    if (!rig->route->gpu) {
        assert_int_equal(frame->size, rival->size);
        assert_memory_equal(frame->data, rival->data, rival->size);
    }
    free(rival);
    free(frame);
}

static void size_and_psnr_are_as_good_as_libjpegs(void **state) {
    struct rig *rig = rig_start(state);
    struct test_random random = {1};
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
        gltap_config config = {.format = format, .slot_count = 1};
        rig_open(rig, &config);
        for (enum picture_kind kind = PICTURE_GRADIENT; kind <= PICTURE_NOISE; kind++) {
            struct image image = picture_create(kind, 256, 144, &random);
            compare_with_libjpeg(rig, &config, &image);
            free(image.texels);
        }
        rig_close(rig);
    }
}

/* They share the tables, the header and the intervals' buffer, which each new size changes. */
static void frames_of_different_sizes_may_be_in_flight_together(void **state) {
    enum { SLOTS = 6 };
    struct rig *rig = rig_start(state);
    struct test_random random = random_for(rig);
    gltap_config config = {.format = GLTAP_FORMAT_JPEG, .slot_count = SLOTS};
    struct image images[SLOTS];
    rig_open(rig, &config);
    for (int round = 0; round < 2; round++) {
        for (int index = 0; index < SLOTS; index++) {
            images[index] = picture_choose(&random);
            gltap_source source = shot_upload(rig, &images[index]);
            assert_ok(gltap_submit(rig->tap, &source));
        }
        for (int index = 0; index < SLOTS; index++) {
            const gltap_frame *frame = NULL;
            struct jfif_picture picture = picture_of(&images[index]);
            assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &frame));
            assert_int_equal((uintptr_t)frame->data % 64, 0);
            gltap_frame *copy = test_frame_copy(frame);
            assert_ok(gltap_release(rig->tap, frame));
            assert_right_file(copy, &config, &picture, rig->route->gpu);
            free(copy);
            free(images[index].texels);
        }
    }
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_pictures_at_random_qualities),
        cmocka_unit_test(every_quality),
        cmocka_unit_test(sides_round_a_block_an_mcu_and_an_interval),
        cmocka_unit_test(the_worst_blocks_fit),
        cmocka_unit_test(long_runs_of_zeros_and_the_largest_dc_swings),
        cmocka_unit_test(size_and_psnr_are_as_good_as_libjpegs),
        cmocka_unit_test(frames_of_different_sizes_may_be_in_flight_together),
    };
    struct test_context_options options = rig_options(argc, argv);
    seed = test_seed();
    return shots_run(tests, NULL, &options);
}
