/* A GPU that hangs, and a context that is lost. */
#include "api/rig.h"

#define TIMEOUT (100 * MILLISECOND)

static void hang(void) {
    shim.fences = GL_TIMEOUT_EXPIRED;
}

/* A healthy frame may also outlast so short a timeout on a busy machine. */
static void flush_patiently(struct rig *rig) {
    gltap_status status;
    while ((status = gltap_flush(rig->tap)) == GLTAP_ERR_TIMEOUT) {
    }
    assert_ok(status);
}

static void open_tap(struct rig *rig, gltap_when_full when_full, int64_t timeout_ns) {
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc,
                                  .when_full = when_full,
                                  .slot_count = 6,
                                  .timeout_ns = timeout_ns});
}

#define assert_times_out(call)                                                                     \
    do {                                                                                           \
        int64_t start = gltap_now_ns();                                                            \
        assert_status(call, GLTAP_ERR_TIMEOUT);                                                    \
        assert_in_range(gltap_now_ns() - start, TIMEOUT, SECOND);                                  \
    } while (0)

static void every_wait_times_out_and_says_where_the_slots_are(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    open_tap(rig, GLTAP_FULL_BLOCK, TIMEOUT);
    rig_fill(rig, 3);
    flush_patiently(rig);
    const gltap_frame *held[] = {rig_take(rig, 0), NULL, NULL};
    hang();
    rig_fill(rig, 3);

    assert_times_out(rig_submit(rig));
    assert_mentions(gltap_last_error(), "3 slots in flight, 2 waiting and 1 held");
    assert_times_out(gltap_flush(rig->tap));
    assert_mentions(gltap_last_error(), "3 slots in flight, 2 waiting and 1 held");
    held[1] = rig_take(rig, 1);
    held[2] = rig_take(rig, 2);
    assert_times_out(rig_acquire_none(rig, GLTAP_IF_FULL));
    assert_status(rig_acquire_none(rig, MILLISECOND), GLTAP_AGAIN);
    assert_counts(rig, .submitted = 6, .delivered = 3, .pending = 3);

    /* Nothing was lost: the GPU comes back, and so do its frames. */
    shim.fences = 0;
    flush_patiently(rig);
    rig_drain(rig, 3, 6);
    rig_pass(rig);
    for (int index = 0; index < 3; index++)
        assert_ok(gltap_release(rig->tap, held[index]));
    rig_close(rig);
}

static void the_dropping_policies_never_wait_for_the_gpu(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    for (int policy = GLTAP_FULL_DROP_NEWEST; policy <= GLTAP_FULL_DROP_OLDEST; policy++) {
        open_tap(rig, policy, GLTAP_FOREVER);
        hang();
        for (int frame = 0; frame < 6; frame++) {
            scene_resize(&rig->scene, RIG_WIDTH << frame, RIG_HEIGHT);
            rig_fill(rig, 1);
        }
        assert_status(rig_submit(rig), GLTAP_DROPPED);
        assert_ok(gltap_poll(rig->tap));
        assert_status(rig_acquire_none(rig, 0), GLTAP_AGAIN);
        shim.fences = 0;
        rig_drain(rig, 0, 6);
        assert_counts(rig, .submitted = 7, .delivered = 6, .dropped = 1);
        rig_close(rig);
    }
}

static void finish_gives_up_on_frames_in_flight_so_that_consumers_end(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    open_tap(rig, GLTAP_FULL_BLOCK, TIMEOUT);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig_fill(rig, 1);
    flush_patiently(rig);
    hang();
    rig_fill(rig, 2);
    assert_times_out(gltap_finish(rig->tap));
    rig_finish_consumer(rig, 1);
    assert_counts(rig, .submitted = 3, .delivered = 1, .failed = 2);
    rig_close(rig);
}

static void destroy_outlasts_a_hung_gpu(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    for (int cancelled = 0; cancelled < 2; cancelled++) {
        shim_reset();
        open_tap(rig, GLTAP_FULL_BLOCK, TIMEOUT);
        hang();
        rig_fill(rig, 2);
        if (cancelled) {
            assert_ok(gltap_cancel(rig->tap));
            assert_counts(rig, .submitted = 2, .dropped = 2);
        }
        rig_close(rig);
        assert_int_equal(shim.live_fences, 0);
    }
}

static void a_failed_wait_never_passes_for_a_frame(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    open_tap(rig, GLTAP_FULL_BLOCK, 0);
    shim.fences = GL_WAIT_FAILED;
    gltap_status submitted = rig_submit(rig);
    gltap_status flushed = gltap_flush(rig->tap);
    assert_true(submitted == GLTAP_OK || submitted == flushed);
    assert_status(flushed == GLTAP_ERR_CONTEXT ? GLTAP_ERR_DEVICE : flushed, GLTAP_ERR_DEVICE);
    assert_counts(rig, .submitted = 1, .failed = 1);
    rig_close(rig);
}

static void expect_loss_everywhere(struct rig *rig) {
    assert_refused(rig_acquire_none(rig, GLTAP_FOREVER), GLTAP_ERR_CONTEXT, "lost");
    assert_refused(rig_submit(rig), GLTAP_ERR_CONTEXT, "lost");
    assert_status(gltap_poll(rig->tap), GLTAP_ERR_CONTEXT);
    assert_status(gltap_flush(rig->tap), GLTAP_ERR_CONTEXT);
    assert_status(gltap_finish(rig->tap), GLTAP_ERR_CONTEXT);
    assert_status(rig_acquire_none(rig, 0), GLTAP_ERR_CONTEXT);
}

/* Drivers differ in what a lost context says of its fences, and some call them signalled. */
static void after_a_loss_arrived_frames_come_first_and_the_rest_fail(void **state) {
    static const GLenum answers[] = {GL_TIMEOUT_EXPIRED, GL_ALREADY_SIGNALED, GL_WAIT_FAILED};
    struct rig *rig = rig_start(state);
    int in_flight = rig_waits_on_fences(rig) ? 3 : 0;
    for (size_t answer = 0; answer < TEST_COUNT(answers); answer++) {
        shim_reset();
        open_tap(rig, GLTAP_FULL_BLOCK, GLTAP_FOREVER);
        rig_fill(rig, 2);
        assert_ok(gltap_flush(rig->tap));
        hang();
        rig_fill(rig, in_flight);
        shim.lost = true;
        shim.fences = answers[answer];
        /* With frames in flight the tap must notice by itself, before it hands one over. */
        if (!in_flight)
            assert_refused(rig_submit(rig), GLTAP_ERR_CONTEXT, "lost");
        rig_drain(rig, 0, 2);
        assert_status(rig_acquire_none(rig, GLTAP_FOREVER), GLTAP_ERR_CONTEXT);
        /* GL reports a reset only until it is over. The context stays lost. */
        shim.lost = false;
        expect_loss_everywhere(rig);
        assert_counts(rig, .submitted = 2 + in_flight, .delivered = 2, .failed = in_flight);
        rig_close(rig);
    }
}

static void a_loss_wakes_a_waiting_consumer(void **state) {
    struct rig *rig = rig_start(state);
    open_tap(rig, GLTAP_FULL_BLOCK, GLTAP_FOREVER);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    hang();
    rig_fill(rig, rig_waits_on_fences(rig));
    consumer_await_sleep(&rig->consumer);
    shim.lost = true;
    /* A thread with a context of its own must notice by itself. */
    if (!rig_waits_on_fences(rig) || rig->no_thread)
        assert_status(rig_submit(rig), GLTAP_ERR_CONTEXT);
    consumer_join(&rig->consumer);
    assert_status(rig->consumer.end, GLTAP_ERR_CONTEXT);
    assert_mentions(rig->consumer.error, "lost");
    assert_int_equal(rig->consumer.frames, 0);
    rig_close(rig);
    assert_in_range(rig->logged[GLTAP_LOG_ERROR], rig_waits_on_fences(rig) && !rig->no_thread, 1);
}

static void *lose_soon(void *user) {
    nap(20 * MILLISECOND);
    shim.lost = true;
    return user;
}

static void a_loss_wakes_a_blocked_submit(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig_waits_on_fences(rig), "readpixels has no fences");
    open_tap(rig, GLTAP_FULL_BLOCK, GLTAP_FOREVER);
    hang();
    rig_fill(rig, 6);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, lose_soon, NULL), 0);
    gltap_status status = rig_submit(rig);
    pthread_join(thread, NULL);
    assert_status(status, GLTAP_ERR_CONTEXT);
    assert_counts(rig, .submitted = 6, .failed = 6);
    rig_close(rig);
}

static void create_refuses_a_lost_context(void **state) {
    struct rig *rig = rig_start(state);
    shim.lost = true;
    assert_refused(rig_try_open(rig, &(gltap_config){.get_proc = shim_get_proc}), GLTAP_ERR_CONTEXT,
                   "lost");
}

static int hang_skip_limit(const struct test_fixture *fixture) {
    return fixture->route->method == GLTAP_METHOD_READPIXELS ? 5 : 0;
}

static int loss_skip_limit(const struct test_fixture *fixture) {
    return fixture->route->method == GLTAP_METHOD_READPIXELS;
}

int main(int argc, char **argv) {
    const struct CMUnitTest hangs[] = {
        cmocka_unit_test(every_wait_times_out_and_says_where_the_slots_are),
        cmocka_unit_test(the_dropping_policies_never_wait_for_the_gpu),
        cmocka_unit_test(finish_gives_up_on_frames_in_flight_so_that_consumers_end),
        cmocka_unit_test(destroy_outlasts_a_hung_gpu),
        cmocka_unit_test(a_failed_wait_never_passes_for_a_frame),
    };
    const struct CMUnitTest losses[] = {
        cmocka_unit_test(create_refuses_a_lost_context),
        cmocka_unit_test(after_a_loss_arrived_frames_come_first_and_the_rest_fail),
        cmocka_unit_test(a_loss_wakes_a_waiting_consumer),
        cmocka_unit_test(a_loss_wakes_a_blocked_submit),
    };
    struct test_context_options options = rig_options(argc, argv);
    int failed = rig_run(hangs, hang_skip_limit, &options);
    options.robust = true;
    return test_exit_status(failed + rig_run(losses, loss_skip_limit, &options));
}
