/* Drivers that are known to get something wrong. */
#include "api/rig.h"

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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_zink_gets_no_second_context),
        cmocka_unit_test(a_context_without_reset_notification_is_not_asked),
    };
    struct test_context_options options = rig_options(argc, argv);
    return rig_run_once(tests, &options) != 0;
}
