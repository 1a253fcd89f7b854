/* JPEGs with thousands of restart intervals. GLTAP_TEST_HUGE=1 adds one with more intervals than a
 * dispatch has groups in one dimension. */
#include "shots.h"

#include <stdlib.h>

/* Made once for all routes. */
static struct image grain;

/* A software renderer takes seconds over each frame, so there one route stands for each maker. */
static bool is_spared(const struct test_fixture *fixture) {
    return !fixture->context->nvidia && fixture->route->method != GLTAP_METHOD_PBO_COPY;
}

static void take_4k(void **state, gltap_format format) {
    skip_unless(!is_spared(*state), "pbo-copy stands for the other methods");
    struct rig *rig = rig_start(state);
    gltap_config config = {.format = format, .slot_count = 1};
    if (!grain.texels)
        grain = picture_create(PICTURE_GRAIN, 3840, 2160, &(struct test_random){1});
    rig_open(rig, &config);
    free(shot_take(rig, &config, &grain));
    rig_close(rig);
}

static void a_4k_frame_has_2025_intervals(void **state) {
    take_4k(state, GLTAP_FORMAT_JPEG);
}

static void with_full_chroma_it_has_4050(void **state) {
    take_4k(state, GLTAP_FORMAT_JPEG444);
}

static bool takes_huge(const struct test_fixture *fixture) {
    return test_setting("GLTAP_TEST_HUGE", 0) && fixture->context->nvidia &&
           fixture->route->method == GLTAP_METHOD_PERSISTENT && fixture->route->gpu;
}

static void a_frame_may_have_more_than_65535_intervals(void **state) {
    skip_unless(takes_huge(*state), "it needs GLTAP_TEST_HUGE=1, a GPU and persistent/gpu");
    struct rig *rig = rig_start(state);
    gltap_config config = {.format = GLTAP_FORMAT_JPEG444, .quality = 50, .slot_count = 1};
    struct image image = picture_create(PICTURE_TEXT, 16383, 8201, &(struct test_random){1});
    rig_open(rig, &config);
    free(shot_take(rig, &config, &image));
    rig_close(rig);
    free(image.texels);
}

static int skip_limit(const struct test_fixture *fixture) {
    return 2 * is_spared(fixture) + !takes_huge(fixture);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_4k_frame_has_2025_intervals),
        cmocka_unit_test(with_full_chroma_it_has_4050),
        cmocka_unit_test(a_frame_may_have_more_than_65535_intervals),
    };
    struct test_context_options options = rig_options(argc, argv);
    int status = shots_run(tests, skip_limit, &options);
    free(grain.texels);
    return status;
}
