/* Eight processes capture and verify at once. The parent touches neither GL nor CUDA. */
#include "api/rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

enum { PROCESSES = 8 };

static struct test_context_options options;

struct meeting {
    atomic_int started, ready, done;
};

static int capture(void *user) {
    struct meeting *meeting = user;
    int number = meeting->started++;
    struct test_fixture fixture = {.context = test_context_create(&options)};
    if (!fixture.context)
        return 1;
    struct rig *rig = rig_start(&(void *){&fixture});
    if (rig->context->nvidia)
        scene_resize(&rig->scene, 1280, 720);
    /* Half of them use CUDA where they can, which AUTO would not start. */
    const struct test_route shared = {.method = GLTAP_METHOD_CUDA_SHARED, .gpu = true};
    bool uses_cuda = number % 2 && !test_route_obstacle(&shared, rig->context);
    rig_open(rig, &(gltap_config){.method = uses_cuda ? shared.method : GLTAP_METHOD_AUTO,
                                  .when_full = GLTAP_FULL_BLOCK});
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    /* Each has pictures of its own, so that a frame from another process would show. */
    uint64_t first = rig->serial = (uint64_t)number << 24;
    int64_t start = gltap_now_ns();
    /* None begins to count until all are capturing, and none stops until all have their count. */
    for (meeting->ready++; meeting->ready < PROCESSES; nap(10 * MILLISECOND))
        rig_fill(rig, 1);
    rig_fill(rig, scaled_count(200));
    for (meeting->done++; meeting->done < PROCESSES; nap(MILLISECOND))
        rig_fill(rig, 1);
    rig_finish_consumer(rig, (int)(rig->serial - first));
    printf("process %d: %" PRIu64 " right frames on %s in %.1f s\n", number, rig->serial - first,
           gltap_method_name(rig_stats(rig).method), (double)(gltap_now_ns() - start) / 1e9);
    rig_close(rig);
    test_context_destroy(fixture.context);
    return 0;
}

static void eight_processes_capture_at_once(void **state) {
    (void)state;
    struct meeting *meeting =
        mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(meeting != MAP_FAILED);
    for (int process = 0; process < PROCESSES; process++)
        child_start(capture, meeting);
    int failed = 0;
    for (int process = 0; process < PROCESSES; process++) {
        int status = child_wait(-1);
        if (status) {
            print_error("a process ended with status %d\n", status);
            /* The others must not wait for it. */
            meeting->ready = meeting->done = PROCESSES;
            failed++;
        }
    }
    munmap(meeting, sizeof *meeting);
    assert_int_equal(failed, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(eight_processes_capture_at_once)};
    options = rig_options(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
