/* gltap_close, from wherever a destructor or a garbage collector may run. */
#include "rig.h"

/* Other threads only take notes, since cmocka's assertions belong to the test's thread. */
static struct notes {
    gltap *tap;
    atomic_int calls, wrong;
    atomic_bool inside, go, closed;
} notes;

/* The rig forgets the tap, so that a failure cannot make it destroy one that has gone. */
static gltap *disown(struct rig *rig) {
    notes.tap = rig->tap;
    rig->tap = NULL;
    return notes.tap;
}

static void open_tap(struct rig *rig, gltap_config config) {
    notes = (struct notes){0};
    config.get_proc = shim_get_proc;
    rig_open(rig, &config);
}

static void *close_tap(void *tap) {
    gltap_close(tap);
    notes.closed = true;
    return NULL;
}

static void on_another_thread(void *(*body)(void *user), const void *user) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, (void *)user), 0);
    pthread_join(thread, NULL);
}

static void *check_and_release(void *frame) {
    notes.wrong += !scene_matches(frame) || gltap_release(notes.tap, frame) != GLTAP_OK;
    return NULL;
}

static void await(const atomic_bool *flag) {
    while (!*flag)
        nap(MILLISECOND / 4);
}

static void with_its_context_close_frees_every_gl_object(void **state) {
    struct rig *rig = rig_start(state);
    gltap_close(NULL);
    for (int stage = 0; stage < 4; stage++) {
        open_tap(rig, (gltap_config){0});
        rig_fill(rig, stage ? 4 : 0);
        if (stage > 1)
            assert_ok((stage == 2 ? gltap_cancel : gltap_finish)(rig->tap));
        gltap_close(disown(rig));
        assert_true(shim.made > 0);
        assert_int_equal(shim.deleted, shim.made);
        assert_int_equal(shim.live_fences, 0);
        assert_int_equal(glGetError(), GL_NO_ERROR);
    }
}

static void close_works_on_a_thread_with_no_context(void **state) {
    struct rig *rig = rig_start(state);
    for (int pending = 0; pending <= 4; pending += 4) {
        open_tap(rig, (gltap_config){0});
        rig_fill(rig, pending);
        on_another_thread(close_tap, disown(rig));
    }
    open_tap(rig, (gltap_config){0});
    rig_pass(rig);
    rig_close(rig);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void close_leaves_another_context_alone(void **state) {
    struct rig *rig = rig_start(state);
    GLuint buffers[32];
    open_tap(rig, (gltap_config){0});
    rig_fill(rig, 3);
    struct test_context *other = test_context_create(&rig->context->options);
    assert_non_null(other);
    /* These have the same names as the tap's. */
    glGenBuffers(TEST_COUNT(buffers), buffers);
    for (size_t buffer = 0; buffer < TEST_COUNT(buffers); buffer++)
        glBindBuffer(GL_ARRAY_BUFFER, buffers[buffer]);
    gltap_close(disown(rig));
    for (size_t buffer = 0; buffer < TEST_COUNT(buffers); buffer++)
        assert_true(glIsBuffer(buffers[buffer]));
    assert_int_equal(glGetError(), GL_NO_ERROR);
    test_context_destroy(other);
    test_context_make_current(rig->context);
}

static void close_works_after_the_context_has_gone(void **state) {
    struct rig *rig = rig_start(state);
    struct test_context *doomed = test_context_create(&rig->context->options);
    assert_non_null(doomed);
    scene_create(&rig->scene, RIG_WIDTH, RIG_HEIGHT);
    open_tap(rig, (gltap_config){0});
    rig_fill(rig, 3);
    /* Without a thread there is no second context to keep a mapping alive. */
    const gltap_frame *held = rig->no_thread ? NULL : rig_take(rig, 0);
    test_context_destroy(doomed);
    gltap_close(disown(rig));
    if (held)
        check_and_release((void *)held);
    assert_int_equal(notes.wrong, 0);
    test_context_make_current(rig->context);
}

static void a_held_frame_outlives_close_and_then_the_context(void **state) {
    struct rig *rig = rig_start(state);
    struct test_context *doomed = test_context_create(&rig->context->options);
    assert_non_null(doomed);
    scene_create(&rig->scene, RIG_WIDTH, RIG_HEIGHT);
    open_tap(rig, (gltap_config){0});
    rig_fill(rig, 1);
    const gltap_frame *held = rig_take(rig, 0);
    gltap_close(disown(rig));
    test_context_destroy(doomed);
    check_and_release((void *)held);
    assert_true(await_no_tap_threads());
    assert_int_equal(notes.wrong, 0);
    test_context_make_current(rig->context);
}

static void held_frames_outlive_close_and_the_last_release_frees_the_tap(void **state) {
    struct rig *rig = rig_start(state);
    for (int turn = 0; turn < 4; turn++) {
        bool closes_elsewhere = turn & 1;
        bool ends_elsewhere = turn & 2;
        open_tap(rig, (gltap_config){0});
        rig_fill(rig, 4);
        const gltap_frame *first = rig_take(rig, 0);
        const gltap_frame *second = rig_take(rig, 1);
        gltap *tap = disown(rig);
        if (closes_elsewhere)
            on_another_thread(close_tap, tap);
        else
            gltap_close(tap);

        /* A new tap would get the memory, had the old one let go of it. */
        rig_open(rig, NULL);
        rig->serial = 50;
        rig_fill(rig, 4);
        rig_close(rig);

        assert_ok(gltap_retain(tap, first));
        on_another_thread(check_and_release, second);
        assert_refused(gltap_release(tap, second), GLTAP_ERR_ARGUMENT, "frame");
        assert_ok(gltap_release_after(tap, first, NULL));
        if (ends_elsewhere)
            on_another_thread(check_and_release, first);
        else
            check_and_release((void *)first);
        assert_int_equal(notes.wrong, 0);
        assert_int_equal(glGetError(), GL_NO_ERROR);
    }
}

static void a_closed_tap_takes_no_more_work(void **state) {
    static uint8_t block[64];
    struct rig *rig = rig_start(state);
    open_tap(rig, (gltap_config){0});
    rig_fill(rig, 1);
    const gltap_frame *held = rig_take(rig, 0);
    gltap *tap = disown(rig);
    gltap_close(tap);
    assert_refused(gltap_submit(tap, NULL), GLTAP_ERR_STATE, "closed");
    assert_refused(gltap_pin(tap, block, sizeof block), GLTAP_ERR_STATE, "closed");
    check_and_release((void *)held);
    assert_int_equal(notes.wrong, 0);
}

static void *release_on_cue(void *frame) {
    while (!notes.go) {
    }
    return check_and_release(frame);
}

static void close_may_race_with_the_last_releases(void **state) {
    struct rig *rig = rig_start(state);
    for (int round = 0; round < scaled_count(6); round++) {
        pthread_t threads[2];
        open_tap(rig, (gltap_config){0});
        rig_fill(rig, 3);
        const gltap_frame *held[] = {rig_take(rig, 0), NULL};
        held[1] = rig_take(rig, 1);
        gltap *tap = disown(rig);
        for (int number = 0; number < 2; number++)
            assert_int_equal(
                pthread_create(&threads[number], NULL, release_on_cue, (void *)held[number]), 0);
        notes.go = true;
        gltap_close(tap);
        for (int number = 0; number < 2; number++)
            pthread_join(threads[number], NULL);
        assert_int_equal(notes.wrong, 0);
    }
}

static void threads_inside_acquire_get_the_end(void **state) {
    static struct consumer consumers[2];
    struct rig *rig = rig_start(state);
    open_tap(rig, (gltap_config){0});
    rig_pass(rig);
    for (int number = 0; number < 2; number++) {
        consumer_start(&consumers[number], rig->tap, scene_matches);
        consumer_await_sleep(&consumers[number]);
    }
    gltap_close(disown(rig));
    for (int number = 0; number < 2; number++) {
        consumer_join(&consumers[number]);
        assert_status(consumers[number].end, GLTAP_END);
    }
}

static void linger(const gltap_frame *frame, void *user) {
    (void)user;
    notes.inside = true;
    nap(10 * MILLISECOND);
    notes.wrong += !scene_matches(frame) || notes.closed;
}

static void no_callback_runs_once_close_has_returned(void **state) {
    struct rig *rig = rig_start(state);
    /* on_frame takes longer than the tap's timeout, which destroy would give up at. */
    open_tap(rig, (gltap_config){.on_frame = linger, .timeout_ns = MILLISECOND});
    rig_fill(rig, 3);
    if (!rig->no_thread)
        await(&notes.inside);
    close_tap(disown(rig));
    assert_true(await_no_tap_threads());
    assert_int_equal(notes.wrong, 0);
}

/* It waits for the test's last call, since nothing may follow a close. */
static void close_from_callback(const gltap_frame *frame) {
    if (!rig_has_no_thread())
        await(&notes.go);
    if (notes.calls++)
        return;
    gltap_close(notes.tap);
    notes.wrong += frame && !scene_matches(frame);
    notes.closed = true;
}

static void close_on_frame(const gltap_frame *frame, void *user) {
    (void)user;
    close_from_callback(frame);
}

static void close_on_warning(gltap_log_level level, const char *message, void *user) {
    (void)message;
    (void)user;
    if (level != GLTAP_LOG_INFO)
        close_from_callback(NULL);
}

/* Such a tap is freed a moment later, and must be gone before its context goes. */
static void run_until_closed(struct rig *rig, int frames) {
    gltap *tap = disown(rig);
    for (int frame = 0; frame < frames && !notes.closed; frame++) {
        gltap_source source = scene_paint(&rig->scene, (uint64_t)frame);
        gltap_submit(tap, &source);
    }
    notes.go = true;
    while (rig->no_thread && !notes.closed)
        gltap_poll(tap);
    await(&notes.closed);
    assert_true(await_no_tap_threads());
    assert_int_equal(notes.calls, 1);
    assert_int_equal(notes.wrong, 0);
}

static void on_frame_may_close(void **state) {
    struct rig *rig = rig_start(state);
    open_tap(rig, (gltap_config){.on_frame = close_on_frame});
    run_until_closed(rig, 3);
}

static void on_log_may_close(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(rig->route->gpu, "only a shader's frame can be made to fail");
    open_tap(rig, (gltap_config){.on_log = close_on_warning});
    shim.discard = true;
    run_until_closed(rig, 1);
}

/* The call that the callback runs inside, or that waits for it, still has the tap in hand. */
static void on_frame_may_close_while_the_render_thread_flushes(void **state) {
    gltap_status (*const calls[])(gltap * tap) = {gltap_flush, gltap_finish};
    struct rig *rig = rig_start(state);
    skip_unless(rig->no_thread && rig_waits_on_fences(rig), "close could come before the call");
    for (size_t call = 0; call < TEST_COUNT(calls); call++) {
        open_tap(rig, (gltap_config){.on_frame = close_on_frame});
        shim.fences = GL_TIMEOUT_EXPIRED;
        rig_fill(rig, 3);
        shim.fences = 0;
        calls[call](disown(rig));
        assert_int_equal(notes.calls, 1);
        assert_int_equal(notes.wrong, 0);
        assert_int_equal(shim.deleted, shim.made);
    }
}

static int skip_limit(const struct test_fixture *fixture) {
    const struct test_route *route = fixture->route;
    return !route->gpu + (!rig_has_no_thread() || route->method == GLTAP_METHOD_READPIXELS);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_its_context_close_frees_every_gl_object),
        cmocka_unit_test(close_works_on_a_thread_with_no_context),
        cmocka_unit_test(close_leaves_another_context_alone),
        cmocka_unit_test(close_works_after_the_context_has_gone),
        cmocka_unit_test(a_held_frame_outlives_close_and_then_the_context),
        cmocka_unit_test(held_frames_outlive_close_and_the_last_release_frees_the_tap),
        cmocka_unit_test(a_closed_tap_takes_no_more_work),
        cmocka_unit_test(close_may_race_with_the_last_releases),
        cmocka_unit_test(threads_inside_acquire_get_the_end),
        cmocka_unit_test(no_callback_runs_once_close_has_returned),
        cmocka_unit_test(on_frame_may_close),
        cmocka_unit_test(on_log_may_close),
        cmocka_unit_test(on_frame_may_close_while_the_render_thread_flushes),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
