/* Drivers that are known to get something wrong. */
#include "api/rig.h"

#include <stdlib.h>
#include <string.h>

static bool has_thread_on(struct rig *rig, const char *renderer, const char *version) {
    shim.renderer = renderer;
    shim.version = version;
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .method = GLTAP_METHOD_PBO_COPY});
    rig_pass(rig);
    const gltap_stats stats = rig_stats(rig);
    if (!stats.threaded)
        assert_mentions(stats.reason, "Zink");
    rig_close(rig);
    return stats.threaded;
}

static void an_old_zink_gets_no_second_context(void **state) {
    struct rig *rig = rig_start(state);
    assert_false(has_thread_on(rig, "zink (llvmpipe)", "3.3 (Core Profile) Mesa 22.3.6"));
    assert_true(has_thread_on(rig, "zink Vulkan 1.4(llvmpipe)", "3.3 (Core Profile) Mesa 25.0.7"));
    assert_true(has_thread_on(rig, "llvmpipe", "3.3 (Core Profile) Mesa 22.3.6"));
}

/* Such a context never reports a reset, and Mesa logs a message whenever it is asked. */
static void a_context_without_reset_notification_is_not_asked(void **state) {
    struct rig *rig = rig_start(state);
    shim.lost = true;
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc});
    rig_pass(rig);
    rig_close(rig);
}

/* Passes two frames of this size, and says whether the second went by way of a copy. */
static bool is_staged(struct rig *rig, int width, int height, size_t *size) {
    scene_resize(&rig->scene, width, height);
    rig_pass(rig);
    const int copies = shim.copies;
    rig_fill(rig, 1);
    const gltap_frame *frame = rig_take(rig, rig->serial - 1);
    *size = frame->size;
    assert_ok(gltap_release(rig->tap, frame));
    return shim.copies != copies;
}

static void on_nvidia_only_large_frames_are_staged(void **state) {
    static const int sizes[][2] = {{64, 64}, {1000, 700}, {200, 150}, {1000, 700}, {256, 200}};
    struct rig *rig = rig_start(state);
    shim.vendor = "NVIDIA Corporation";
    setenv("GLTAP_CONVERT", "gpu", 1);
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc,
                                  .method = GLTAP_METHOD_PERSISTENT,
                                  .slot_count = 1});
    unsetenv("GLTAP_CONVERT");
    int staged = 0;
    for (size_t index = 0; index < TEST_COUNT(sizes); index++) {
        size_t size;
        const bool copied = is_staged(rig, sizes[index][0], sizes[index][1], &size);
        assert_int_equal(copied, size >= 262144);
        staged += copied;
    }
    assert_int_equal(staged, 2);
    rig_close(rig);
}

static void a_driver_with_no_quiet_copy_is_never_staged(void **state) {
    static const char *const drivers[][2] = {{"AMD", "AMD Radeon RX 7600 (radeonsi, navi33)"},
                                             {"Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)"},
                                             {"NVIDIA Corporation", "NVIDIA Tegra Orin (nvgpu)"}};
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(drivers); index++) {
        shim.vendor = drivers[index][0];
        shim.renderer = drivers[index][1];
        rig_open(rig, &(gltap_config){.get_proc = shim_get_proc,
                                      .method = GLTAP_METHOD_PERSISTENT,
                                      .slot_count = 1});
        size_t size;
        assert_false(is_staged(rig, 1000, 700, &size));
        assert_int_equal(rig_stats(rig).converted_on_cpu, 0);
        rig_close(rig);
    }
}

static void auto_drops_a_hand_off_that_fails_its_self_test(void **state) {
    struct rig *rig = rig_start(state);
    for (int late = 0; late < 2; late++) {
        shim.late_copies = late;
        rig_open(rig, &(gltap_config){.get_proc = shim_get_proc});
        shim.late_copies = false;
        rig_pass(rig);
        assert_int_equal(rig_stats(rig).threaded, !late);
        assert_int_equal(strstr(rig_stats(rig).reason, "self-test") != NULL, late);
        rig_close(rig);
        assert_int_equal(shim.deleted, shim.made);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_zink_gets_no_second_context),
        cmocka_unit_test(on_nvidia_only_large_frames_are_staged),
        cmocka_unit_test(a_driver_with_no_quiet_copy_is_never_staged),
        cmocka_unit_test(auto_drops_a_hand_off_that_fails_its_self_test),
        cmocka_unit_test(a_context_without_reset_notification_is_not_asked),
    };
    struct test_context_options options = rig_options(argc, argv);
    return rig_run_once(tests, &options) != 0;
}
