/* What a tap costs once it is running, and while it is idle. */
#include "batch.h"
#include "support/objects.h"

#include <sys/resource.h>

static void pass_round(struct rig *rig, const gltap_source *sources, int count) {
    int stalls = shim.stalls;
    for (int index = 0; index < count; index++)
        assert_ok(gltap_submit(rig->tap, &sources[index]));
    assert_ok(gltap_poll(rig->tap));
    assert_int_equal(shim.stalls, stalls);
    for (int index = 0; index < count; index++) {
        const gltap_frame *frame = NULL;
        assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &frame));
        assert_ok(gltap_release(rig->tap, frame));
    }
}

static void a_steady_submit_makes_nothing_and_waits_for_nothing(void **state) {
    static const gltap_config configs[] = {
        {.get_proc = shim_get_proc},
        {.get_proc = shim_get_proc, .format = GLTAP_FORMAT_NV12, .width = 20},
        {.get_proc = shim_get_proc, .delta_transfer = true},
    };
    struct rig *rig = rig_start(state);
    const gltap_source sources[] = {
        scene_paint(&rig->scene, 0),
        {.framebuffer = rig->scene.framebuffer},
        {.texture = test_renderbuffer(GL_RGBA8, RIG_WIDTH, RIG_HEIGHT, 4),
         .target = GL_RENDERBUFFER},
        {0},
    };
    for (size_t config = 0; config < TEST_COUNT(configs); config++) {
        rig_open(rig, &configs[config]);
        pass_round(rig, sources, TEST_COUNT(sources));
        int made = shim.made;
        int allocations = shim.allocations;
        assert_true(made > 0 && allocations > 0);
        for (int round = 0; round < 10; round++)
            pass_round(rig, sources, TEST_COUNT(sources));
        assert_int_equal(shim.made, made);
        assert_int_equal(shim.allocations, allocations);
        assert_in_range(shim.live_fences, 0, 2 * TEST_COUNT(sources));
        rig_close(rig);
    }
    assert_int_equal(shim.error_queries, 0);
}

static void steady_parts_and_reads_make_nothing(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batches[] = {batch_of(rig, 5), batch_of(rig, 2), batch_of(rig, 1)};
    /* Three captures take turns in two slots, so each slot sees them all. */
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .slot_count = 2});
    int made = 0;
    int allocations = 0;
    for (int round = 0; round < 18; round++) {
        struct batch *batch = batches[round % 3];
        int stalls = shim.stalls;
        assert_ok(batch_submit(batch, rig));
        assert_int_equal(shim.stalls, stalls);
        assert_ok(gltap_release(rig->tap, batch_take(batch, rig, (uint64_t)round)));
        assert_ok(batch_read(batch, rig, NULL));
        if (round < 6) {
            made = shim.made;
            allocations = shim.allocations;
        }
    }
    assert_int_equal(shim.made, made);
    assert_int_equal(shim.allocations, allocations);
    rig_close(rig);
    for (size_t number = 0; number < 3; number++)
        batch_destroy(batches[number]);
}

static void after_prepare_even_the_first_submits_make_nothing(void **state) {
    static const gltap_config configs[] = {
        {.get_proc = shim_get_proc},
        {.get_proc = shim_get_proc, .format = GLTAP_FORMAT_NV12, .width = 20},
        {.get_proc = shim_get_proc, .delta_transfer = true},
    };
    struct rig *rig = rig_start(state);
    const gltap_source sources[] = {
        scene_paint(&rig->scene, 0),
        {.texture = test_renderbuffer(GL_RGBA8, RIG_WIDTH, RIG_HEIGHT, 4),
         .target = GL_RENDERBUFFER},
        {0},
    };
    for (size_t turn = 0; turn < TEST_COUNT(configs) * TEST_COUNT(sources); turn++) {
        const gltap_source *source = &sources[turn % TEST_COUNT(sources)];
        rig_open(rig, &configs[turn / TEST_COUNT(sources)]);
        assert_ok(gltap_prepare(rig->tap, source->texture ? source : NULL));
        int made = shim.made;
        int allocations = shim.allocations;
        pass_round(rig, (gltap_source[]){*source, *source, *source, *source}, 4);
        assert_int_equal(shim.made, made);
        assert_int_equal(shim.allocations, allocations);
        rig_close(rig);
    }
}

static int64_t processor_ns(const struct rusage *usage) {
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

/* Spinning shows as processor time, and short naps as context switches. */
static bool sleeps_for_a_while(void) {
    struct rusage before;
    struct rusage after;
    int polls = shim.polls;
    getrusage(RUSAGE_SELF, &before);
    nap(100 * MILLISECOND);
    getrusage(RUSAGE_SELF, &after);
    int64_t busy_ns = processor_ns(&after) - processor_ns(&before);
    long wakes = after.ru_nvcsw - before.ru_nvcsw;
    if (busy_ns < 20 * MILLISECOND && wakes < 20 && shim.polls == polls)
        return true;
    print_message("in 100 ms: busy for %.1f ms, %ld wakes, %d polls\n", (double)busy_ns / 1e6,
                  wakes, shim.polls - polls);
    return false;
}

static void idle_threads_sleep(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc});
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig_fill(rig, 2);
    assert_ok(gltap_flush(rig->tap));
    /* The driver may have work of its own to finish first, such as writing its shader cache. */
    bool asleep = false;
    for (int attempt = 0; attempt < 10 && !asleep; attempt++)
        asleep = sleeps_for_a_while();
    assert_true(asleep);
    rig_finish_consumer(rig, 2);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_submit_makes_nothing_and_waits_for_nothing),
        cmocka_unit_test(steady_parts_and_reads_make_nothing),
        cmocka_unit_test(after_prepare_even_the_first_submits_make_nothing),
        cmocka_unit_test(idle_threads_sleep),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.width = RIG_WIDTH;
    options.height = RIG_HEIGHT;
    return test_exit_status(rig_run(tests, NULL, &options));
}
