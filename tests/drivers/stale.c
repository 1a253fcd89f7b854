/* Frames that follow one another with no pause. On an asynchronous driver, a frame that is handed
 * on before GL has finished it shows an earlier picture. */
#include "api/rig.h"

static void stream(struct rig *rig, gltap_config config) {
    const int frames = scaled_count(200);
    config.when_full = GLTAP_FULL_BLOCK;
    scene_resize(&rig->scene, 161, 91);
    rig_open(rig, &config);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    for (int frame = 0; frame < frames; frame++) {
        gltap_source source = scene_paint(&rig->scene, rig->serial++);
        /* A framebuffer is read by other GL calls than a texture. */
        if (frame % 2)
            source = (gltap_source){.framebuffer = rig->scene.framebuffer, .tag = source.tag};
        assert_ok(gltap_submit(rig->tap, &source));
    }
    rig_finish_consumer(rig, frames);
    assert_counts(rig, .submitted = frames, .delivered = frames);
    rig_close(rig);
}

static void no_whole_frame_is_stale_or_lost(void **state) {
    stream(rig_start(state), (gltap_config){0});
}

static void no_delta_is_stale_or_lost(void **state) {
    stream(rig_start(state), (gltap_config){.delta_transfer = true});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_whole_frame_is_stale_or_lost),
        cmocka_unit_test(no_delta_is_stale_or_lost),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, NULL, &options));
}
