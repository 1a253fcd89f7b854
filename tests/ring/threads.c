/* A submitter, a fake method that completes late, consumers and an observer, all at once. Slot
 * memory is plain, so that ThreadSanitizer sees whether the ring alone orders its users. */
#include "core/ring/ring.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FRAMES = 120, ROUNDS = 24, MAX_CONSUMERS = 3, WATCHDOG_SECONDS = 120 };

enum ending { FINISH, CANCEL, FATAL };

struct actor {
    struct world *world;
    struct test_random random;
    struct thread thread;
    uint64_t earliest; /* the lowest index that this consumer may see next */
};

struct world {
    struct ring ring;
    gltap_config config;
    enum ending ending;
    uint64_t end_at; /* how many submits come before a cancel or a fatal error */
    bool pumped;     /* the method has no thread, and runs inside the submitter's waits */
    bool skips;      /* consumers may use acquire_latest */
    struct actor submitter, method, observer, consumers[MAX_CONSUMERS];
    int consumer_count;

    uint64_t snapshots[RING_MAX_SLOTS], pixels[RING_MAX_SLOTS];
    atomic_int seen[FRAMES];
    atomic_int failures_made, violations;
    atomic_bool over;
};

/* cmocka's assertions belong to the main thread. */
#define EXPECT(world, condition) expect(world, condition, #condition)
static void expect(struct world *world, bool holds, const char *condition) {
    if (!holds && world->violations++ < 5)
        fprintf(stderr, "violated: %s\n", condition);
}

static void dawdle(struct actor *actor) {
    if (test_random_one_in(&actor->random, 4))
        gltap_sleep(test_random_between(&actor->random, 1, 200) * MICROSECOND);
}

static void complete_oldest(void *user) {
    struct world *world = user;
    struct ring_queue queue;
    gltap_ring_in_flight(&world->ring, &queue);
    if (!queue.count || test_random_one_in(&world->method.random, 3))
        return;
    dawdle(&world->method);
    int slot = queue.slots[0];
    bool fails = test_random_one_in(&world->method.random, 20);
    world->failures_made += fails;
    world->pixels[slot] = fails ? UINT64_MAX : world->snapshots[slot];
    gltap_ring_complete(&world->ring, slot, fails ? NULL : (const uint8_t *)&world->pixels[slot],
                        sizeof world->pixels[slot], 0);
}

static void run_method(void *user) {
    struct world *world = ((struct actor *)user)->world;
    while (gltap_ring_await_work(&world->ring, 0, NEVER))
        complete_oldest(world);
}

static void check_pixels(struct world *world, const gltap_frame *frame) {
    uint64_t pixels;
    memcpy(&pixels, frame->data, sizeof pixels);
    EXPECT(world, pixels == frame->index && frame->tag == frame->index && frame->call_ns >= 0);
}

static void on_frame(const gltap_frame *frame, void *user) {
    struct actor *consumer = user;
    struct world *world = consumer->world;
    EXPECT(world, frame->index >= consumer->earliest);
    consumer->earliest = frame->index + 1;
    EXPECT(world, world->seen[frame->index % FRAMES]++ == 0);
    bool retains = test_random_one_in(&consumer->random, 3);
    if (retains)
        EXPECT(world, gltap_ring_retain(&world->ring, frame) == GLTAP_OK);
    check_pixels(world, frame);
    if (retains)
        EXPECT(world, gltap_ring_release(&world->ring, frame) == GLTAP_OK);
    dawdle(consumer);
    check_pixels(world, frame);
}

static void run_consumer(void *user) {
    static const int64_t timeouts[] = {GLTAP_FOREVER, GLTAP_FOREVER, GLTAP_IF_FULL, 0, 50000};
    struct actor *consumer = user;
    struct world *world = consumer->world;
    if (world->config.on_frame) {
        while (gltap_ring_deliver(&world->ring, true, on_frame, consumer)) {
        }
        return;
    }
    gltap_status status;
    do {
        const gltap_frame *frame = NULL;
        int choice = test_random_between(&consumer->random, 0, TEST_COUNT(timeouts) - 1);
        bool latest = world->skips && test_random_one_in(&consumer->random, 4);
        status = gltap_ring_acquire(&world->ring, NULL, timeouts[choice], latest, &frame);
        EXPECT(world, status != GLTAP_AGAIN || timeouts[choice] != GLTAP_FOREVER);
        if (status == GLTAP_OK) {
            on_frame(frame, consumer);
            EXPECT(world, gltap_ring_release(&world->ring, frame) == GLTAP_OK);
        }
    } while (status == GLTAP_OK || status == GLTAP_AGAIN);
    EXPECT(world, status == (world->ending == FATAL ? GLTAP_ERR_CONTEXT : GLTAP_END));
    EXPECT(world, status == GLTAP_END || !strcmp(gltap_last_error(), "lost"));
}

/* Also ends the stream early, since that can come from any thread. */
static void run_observer(void *user) {
    struct world *world = ((struct actor *)user)->world;
    gltap_stats before = {0};
    for (bool ended = world->ending == FINISH; !world->over || !ended;) {
        gltap_stats now;
        gltap_ring_get_stats(&world->ring, &now);
        EXPECT(world, now.submitted == now.delivered + now.dropped + now.failed + now.pending);
        EXPECT(world, now.pending <= (uint64_t)world->config.slot_count);
        EXPECT(world, now.submitted >= before.submitted && now.delivered >= before.delivered &&
                          now.dropped >= before.dropped && now.failed >= before.failed);
        before = now;
        if (!ended && now.submitted >= world->end_at) {
            ended = true;
            if (world->ending == CANCEL)
                gltap_ring_cancel(&world->ring);
            else
                EXPECT(world, gltap_ring_fail(&world->ring, FAIL(GLTAP_ERR_CONTEXT, "lost")));
        }
        gltap_sleep(20 * MICROSECOND);
    }
}

static uint64_t submit_all(struct world *world, const struct ring_pump *pump) {
    uint64_t index = 0;
    for (; index < FRAMES; index++) {
        int slot;
        dawdle(&world->submitter);
        if (pump)
            pump->run(pump->user);
        gltap_status status = gltap_ring_reserve(&world->ring, pump, &slot);
        if (status < 0) {
            EXPECT(world, world->ending != FINISH);
            EXPECT(world, status == (world->ending == FATAL ? GLTAP_ERR_CONTEXT : GLTAP_ERR_STATE));
            break;
        }
        EXPECT(world, status == GLTAP_OK || world->config.when_full != GLTAP_FULL_BLOCK);
        if (status != GLTAP_OK)
            continue;
        world->snapshots[slot] = index;
        gltap_ring_commit(
            &world->ring, slot,
            &(gltap_frame){.tag = index, .plane_count = 1, .submit_ns = gltap_now_ns()}, false);
        gltap_ring_end_call(&world->ring, slot);
    }
    return index;
}

static void start(struct world *world, struct actor *actor, void (*body)(void *user)) {
    actor->world = world;
    actor->random.state = test_random_next(&world->submitter.random);
    if (body)
        assert_int_equal(gltap_thread_start(&actor->thread, "actor", body, actor), GLTAP_OK);
}

static void check_outcome(struct world *world, uint64_t submitted) {
    gltap_stats stats;
    gltap_ring_get_stats(&world->ring, &stats);
    uint64_t seen = 0;
    for (int index = 0; index < FRAMES; index++)
        seen += (uint64_t)world->seen[index];
    assert_int_equal(world->violations, 0);
    assert_int_equal(stats.submitted, submitted);
    assert_int_equal(stats.delivered, seen);
    assert_int_equal(stats.pending, 0);
    if (world->ending == FINISH)
        assert_int_equal(stats.failed, world->failures_made);
    if (world->config.when_full == GLTAP_FULL_BLOCK && world->ending != CANCEL && !world->skips)
        assert_int_equal(stats.dropped, 0);
    assert_int_equal(gltap_ring_check_idle(&world->ring, true), GLTAP_OK);
}

static void run_world(struct world *world) {
    const struct ring_pump inline_method = {complete_oldest, world};
    const struct ring_pump *pump = world->pumped ? &inline_method : NULL;
    gltap_ring_init(&world->ring, &world->config);
    start(world, &world->method, pump ? NULL : run_method);
    start(world, &world->observer, run_observer);
    for (int consumer = 0; consumer < world->consumer_count; consumer++)
        start(world, &world->consumers[consumer], run_consumer);

    uint64_t submitted = submit_all(world, pump);
    world->over = true;
    gltap_thread_join(&world->observer.thread);
    EXPECT(world, gltap_ring_flush(&world->ring, pump) ==
                      (world->ending == FATAL ? GLTAP_ERR_CONTEXT : GLTAP_OK));
    gltap_ring_finish(&world->ring);
    gltap_ring_stop(&world->ring);
    for (int consumer = 0; consumer < world->consumer_count; consumer++)
        gltap_thread_join(&world->consumers[consumer].thread);
    gltap_thread_join(&world->method.thread);
    check_outcome(world, submitted);
    gltap_ring_destroy(&world->ring);
}

static void run_worlds(void **state, enum ending ending) {
    static struct world world;
    struct test_random *random = *state;
    alarm(WATCHDOG_SECONDS);
    for (int round = 0; round < ROUNDS * 3; round++) {
        memset(&world, 0, sizeof world);
        bool callback = test_random_one_in(random, 3);
        /* With no timeout, a lost wake-up is a hang, which the watchdog reports. */
        world.config = (gltap_config){.when_full = (gltap_when_full)(round % 3),
                                      .slot_count = test_random_between(random, 1, 6),
                                      .timeout_ns = GLTAP_FOREVER,
                                      .on_frame = callback ? on_frame : NULL};
        world.ending = ending;
        world.end_at = (uint64_t)test_random_between(random, 0, FRAMES);
        world.pumped = test_random_one_in(random, 3);
        world.skips = test_random_one_in(random, 3);
        world.consumer_count = callback ? 1 : test_random_between(random, 1, MAX_CONSUMERS);
        world.submitter.random.state = test_random_next(random);
        run_world(&world);
    }
}

static void a_finished_stream_accounts_for_every_frame(void **state) {
    run_worlds(state, FINISH);
}

static void cancel_wakes_everyone_at_any_moment(void **state) {
    run_worlds(state, CANCEL);
}

static void a_fatal_error_reaches_everyone_at_any_moment(void **state) {
    run_worlds(state, FATAL);
}

int main(void) {
    struct test_random random = {test_seed()};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_finished_stream_accounts_for_every_frame, &random),
        cmocka_unit_test_prestate(cancel_wakes_everyone_at_any_moment, &random),
        cmocka_unit_test_prestate(a_fatal_error_reaches_everyone_at_any_moment, &random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
