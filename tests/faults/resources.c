/* Memory, threads and second contexts that cannot be had. */
#include "api/batch.h"
#include "support/objects.h"
#include "wrapped.h"

#include <stdio.h>
#include <string.h>

static struct rig *begin(void **state) {
    struct rig *rig = rig_start(state);
    wrapped = (struct wrapped){0};
    return rig;
}

static void assert_nothing_left(void) {
    assert_int_equal(wrapped.heap_bytes, 0);
    assert_int_equal(wrapped.cuda_blocks, 0);
    assert_int_equal(wrapped.threads, 0);
    assert_int_equal(shim.deleted, shim.made);
    assert_int_equal(shim.live_fences, 0);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static struct life {
    struct rig *rig;
    GLuint renderbuffer, framebuffer;
    atomic_int right_frames;
    int refusals;
} life;

static void check_frame(const gltap_frame *frame, void *user) {
    (void)user;
    life.right_frames += scene_matches(frame);
}

/* Only one allocation fails in a life, so a second try must work. */
#define assert_ok_by_the_second_try(call)                                                          \
    do {                                                                                           \
        gltap_status status = call;                                                                \
        if (status != GLTAP_OK && shim.failed && !life.refusals++) {                               \
            assert_refused(status, GLTAP_ERR_MEMORY, "");                                          \
            status = call;                                                                         \
        }                                                                                          \
        assert_ok(status);                                                                         \
    } while (0)

/* A renderbuffer goes by way of the library's own storage, and a texture need not. */
static void submit_both_kinds(int width, int height) {
    struct rig *rig = life.rig;
    scene_resize(&rig->scene, width, height);
    assert_ok_by_the_second_try(rig_submit(rig));

    gltap_source source = scene_paint(&rig->scene, rig->serial++);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, rig->scene.framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    source.texture = life.renderbuffer;
    source.target = GL_RENDERBUFFER;
    assert_ok_by_the_second_try(gltap_submit(rig->tap, &source));
    assert_ok(gltap_flush(rig->tap));
}

static void live_once(bool delta) {
    struct rig *rig = life.rig;
    const gltap_config config = {.get_proc = shim_get_proc,
                                 .on_frame = check_frame,
                                 .slot_count = 2,
                                 .delta_transfer = delta};
    life.right_frames = life.refusals = 0;
    assert_ok_by_the_second_try(rig_try_open(rig, &config));
    submit_both_kinds(RIG_WIDTH, RIG_HEIGHT);
    submit_both_kinds(200, 100);
    /* With no call there to refuse, a failure costs one frame, which is counted and logged. */
    uint64_t failed = rig_stats(rig).failed;
    assert_in_range(failed, 0, shim.failed && !life.refusals);
    assert_counts(rig, .submitted = 4, .delivered = 4 - failed, .failed = failed);
    assert_int_equal(life.right_frames, 4 - failed);
    rig_close(rig);
    assert_int_equal(rig->logged[GLTAP_LOG_WARNING], failed);
    /* For want of a snapshot's fence, submit waits for the GPU instead, and nothing is lost. */
    if (!shim.failed || strcmp(shim.failed, "glFenceSync") != 0 || !shim.stalls)
        assert_int_equal(shim.failed != NULL, life.refusals || failed);
    assert_nothing_left();
}

/* On GLX, the first tap of a display leaves a hook that is the display's from then on. */
static void settle(struct rig *rig) {
    rig_open(rig, NULL);
    rig_close(rig);
    wrapped.heap_bytes = 0;
}

static void each_allocation_fails_in_turn(void **state) {
    struct rig *rig = begin(state);
    life = (struct life){.rig = rig,
                         .renderbuffer = test_renderbuffer(GL_RGBA8, 1, 1, 0),
                         .framebuffer = test_framebuffer(0)};
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              life.renderbuffer);
    settle(rig);

    bool has_delta =
        rig->route->method == GLTAP_METHOD_PERSISTENT && rig->route->gpu && !rig_has_jpeg();
    for (int delta = 0; delta <= has_delta; delta++) {
        int turn = 0;
        do {
            shim_reset();
            shim.fail_allocation = turn += scaled_step();
            /* Which one it was, should this be the life that fails. */
            printf("%d ", turn);
            fflush(stdout);
            live_once(delta);
        } while (shim.failed);
        printf("\n");
        assert_true(turn > 4);
    }
}

static void live_with_parts(struct rig *rig, struct batch *batch) {
    static uint8_t pinned[4096];
    life.refusals = 0;
    assert_ok_by_the_second_try(rig_try_open(rig, &(gltap_config){.get_proc = shim_get_proc}));
    assert_ok_by_the_second_try(gltap_pin(rig->tap, pinned, sizeof pinned));
    assert_ok_by_the_second_try(gltap_prepare(rig->tap, &batch->parts[1].source));
    assert_ok_by_the_second_try(batch_read(batch, rig, NULL));
    assert_true(batch_is_right(batch));
    assert_ok_by_the_second_try(batch_submit(batch, rig));
    assert_ok(gltap_flush(rig->tap));
    if (rig_stats(rig).failed)
        assert_non_null(shim.failed);
    else
        assert_ok(gltap_release(rig->tap, batch_take(batch, rig, 0)));
    gltap_close(rig->tap);
    rig->tap = NULL;
    assert_nothing_left();
}

static void each_allocation_for_parts_fails_in_turn(void **state) {
    struct rig *rig = begin(state);
    struct batch *batch = batch_of(rig, 3);
    settle(rig);
    int turn = 0;
    do {
        shim_reset();
        shim.fail_allocation = turn += scaled_step();
        printf("%d ", turn);
        fflush(stdout);
        live_with_parts(rig, batch);
    } while (shim.failed);
    printf("\n");
    assert_true(turn > 4);
    batch_destroy(batch);
}

static void *release_elsewhere(void *frame) {
    life.right_frames += scene_matches(frame) && gltap_release(life.rig->tap, frame) == GLTAP_OK;
    return NULL;
}

static void close_in_callback(const gltap_frame *frame, void *user) {
    (void)frame;
    (void)user;
    if (!life.right_frames++)
        gltap_close(life.rig->tap);
}

static void a_closed_tap_leaves_nothing_on_the_heap(void **state) {
    struct rig *rig = begin(state);
    life = (struct life){.rig = rig};
    settle(rig);
    rig_open(rig, NULL);
    rig_fill(rig, 3);
    const gltap_frame *held = rig_take(rig, 0);
    gltap_close(rig->tap);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_elsewhere, (void *)held), 0);
    pthread_join(thread, NULL);
    rig->tap = NULL;
    assert_int_equal(life.right_frames, 1);
    assert_nothing_left();

    life.right_frames = 0;
    rig_open(rig, &(gltap_config){.on_frame = close_in_callback, .no_thread = true});
    rig_submit(rig);
    if (!life.right_frames)
        gltap_flush(rig->tap);
    rig->tap = NULL;
    assert_int_equal(life.right_frames, 1);
    assert_nothing_left();
}

static void steady_parts_and_reads_allocate_nothing(void **state) {
    struct rig *rig = begin(state);
    struct batch *batches[] = {batch_of(rig, 9), batch_of(rig, 2)};
    rig_open(rig, &(gltap_config){.slot_count = 1});
    long allocations = 0;
    for (int round = 0; round < 8; round++) {
        struct batch *batch = batches[round % 2];
        assert_ok(batch_submit(batch, rig));
        assert_ok(gltap_release(rig->tap, batch_take(batch, rig, (uint64_t)round)));
        assert_ok(batch_read(batch, rig, NULL));
        allocations = round < 2 ? wrapped.allocations : allocations;
    }
    assert_int_equal(wrapped.allocations, allocations);
    rig_close(rig);
    batch_destroy(batches[0]);
    batch_destroy(batches[1]);
}

static void a_running_tap_allocates_nothing_and_keeps_only_its_slots(void **state) {
    /* The constant is less than half a frame, so one frame too many shows. */
    enum { SLOTS = 3, SIDE = 768, CONSTANT = 1 << 20 };
    struct rig *rig = begin(state);
    rig_open(rig, &(gltap_config){.slot_count = SLOTS});
    scene_resize(&rig->scene, SIDE, SIDE);
    rig_pass(rig);
    long allocations = wrapped.allocations;
    for (int round = 0; round < 3; round++) {
        rig_fill(rig, SLOTS);
        rig_drain(rig, rig->serial - SLOTS, rig->serial);
    }
    assert_int_equal(wrapped.allocations, allocations);
    /* The other methods hand out memory of GL's or CUDA's. */
    bool on_heap = rig->route->method <= GLTAP_METHOD_PBO_COPY;
    size_t slot_bytes = (size_t)on_heap * SIDE * SIDE * 4;
    if (rig_has_jpeg()) {
        /* The shader's file takes the pixels' place, and libjpeg's comes on top of them. */
        gltap_frame file;
        assert_ok(gltap_frame_layout(&(gltap_config){.format = GLTAP_FORMAT_JPEG}, SIDE, SIDE, NULL,
                                     &file));
        slot_bytes = rig->route->gpu ? on_heap * file.size : slot_bytes + file.size;
    }
    assert_in_range(wrapped.heap_bytes, 0, SLOTS * slot_bytes + CONSTANT);
    rig_close(rig);
}

static void without_a_second_context_the_tap_works_and_says_so(void **state) {
    struct rig *rig = begin(state);
    skip_unless(rig_waits_on_fences(rig) && !rig->no_thread, "the tap needs no second context");
    wrapped.refuse_contexts = true;
    life.right_frames = 0;
    rig_open(rig, &(gltap_config){.get_proc = shim_get_proc, .on_frame = check_frame});
    rig->detour.no_thread = true;
    assert_false(rig_stats(rig).threaded);
    assert_mentions(rig_stats(rig).reason, "second context");
    assert_int_equal(wrapped.threads, 0);
    rig_fill(rig, 3);
    rig_close(rig);
    assert_int_equal(life.right_frames, 3);
    assert_nothing_left();
}

static void no_thread_means_no_thread(void **state) {
    struct rig *rig = begin(state);
    rig_open(rig, &(gltap_config){.no_thread = true, .on_frame = check_frame});
    rig_fill(rig, 1);
    assert_int_equal(wrapped.threads, 0);
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    return fixture->route->method == GLTAP_METHOD_READPIXELS || rig_has_no_thread();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(a_closed_tap_leaves_nothing_on_the_heap),
        cmocka_unit_test(a_running_tap_allocates_nothing_and_keeps_only_its_slots),
        cmocka_unit_test(without_a_second_context_the_tap_works_and_says_so),
        cmocka_unit_test(no_thread_means_no_thread),
    };
    const struct CMUnitTest tests_of_parts[] = {
        cmocka_unit_test(each_allocation_for_parts_fails_in_turn),
        cmocka_unit_test(steady_parts_and_reads_allocate_nothing),
    };
    struct test_context_options options = rig_options(argc, argv);
    int failed = rig_run(tests, skip_limit, &options);
    /* These are slow, and do not depend on the kind of context. */
    if (options.platform == TEST_EGL && options.api == TEST_GL_CORE && !rig_has_jpeg())
        failed += rig_run(tests_of_parts, NULL, &options);
    return test_exit_status(failed);
}
