/* Random calls on one thread, against a model that keeps nothing but the fate of each frame. */
#include "core/ring/ring.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

enum { STEPS = 300, ROUNDS = 300, FRAME_BYTES = 16, LATER_PARTS = 3 };

enum fate { IN_FLIGHT, WAITING, HELD, RETURNED, DROPPED, FAILED };

struct record {
    enum fate fate;
    int slot, references, deferred, later_parts;
    int turn; /* in the order of all commits, trials included */
    const gltap_frame *frame;
};

struct model {
    struct ring ring;
    struct test_random random;
    gltap_config config;
    struct record records[STEPS]; /* by index */
    int count, turns;
    int trials[RING_MAX_SLOTS]; /* the turn of the slot's trial frame, or 0 */
    uint64_t skipped, bytes;
    bool ended;
    gltap_status fatal;
    uint8_t memory[RING_MAX_SLOTS][FRAME_BYTES];
    gltap_frame later_parts[RING_MAX_SLOTS][LATER_PARTS];
};

static int count_of(const struct model *model, enum fate fate) {
    int count = 0;
    for (int index = 0; index < model->count; index++)
        count += model->records[index].fate == fate;
    return count;
}

static struct record *oldest(struct model *model, enum fate fate) {
    for (int index = 0; index < model->count; index++)
        if (model->records[index].fate == fate)
            return &model->records[index];
    return NULL;
}

static void turn_all(struct model *model, enum fate from, enum fate to) {
    for (struct record *record; (record = oldest(model, from));)
        record->fate = to;
}

static uint64_t slots_of(const struct model *model, enum fate fate) {
    uint64_t slots = 0;
    for (int index = 0; index < model->count; index++)
        if (model->records[index].fate == fate)
            slots |= UINT64_C(1) << model->records[index].slot;
    return slots;
}

static uint64_t pending_slots(const struct model *model) {
    uint64_t slots = slots_of(model, IN_FLIGHT) | slots_of(model, WAITING);
    for (int slot = 0; slot < RING_MAX_SLOTS; slot++)
        slots |= (uint64_t)(model->trials[slot] != 0) << slot;
    return slots;
}

static uint64_t free_slots(const struct model *model) {
    uint64_t all = UINT64_MAX >> (RING_MAX_SLOTS - model->config.slot_count);
    return all & ~pending_slots(model) & ~slots_of(model, HELD);
}

/* Its slot, or -1. */
static int oldest_trial(const struct model *model) {
    int oldest = -1;
    for (int slot = 0; slot < RING_MAX_SLOTS; slot++)
        if (model->trials[slot] && (oldest < 0 || model->trials[slot] < model->trials[oldest]))
            oldest = slot;
    return oldest;
}

static bool has_any_in_flight(struct model *model) {
    return oldest(model, IN_FLIGHT) || oldest_trial(model) >= 0;
}

static void end_stream(struct model *model, enum fate of_those_in_flight) {
    turn_all(model, IN_FLIGHT, of_those_in_flight);
    memset(model->trials, 0, sizeof model->trials);
    model->ended = true;
}

static void finish(struct model *model) {
    gltap_ring_finish(&model->ring);
    end_stream(model, FAILED);
}

static void cancel(struct model *model) {
    gltap_ring_cancel(&model->ring);
    turn_all(model, WAITING, DROPPED);
    end_stream(model, DROPPED);
}

static void fail_stream(struct model *model) {
    gltap_status status = model->fatal ? GLTAP_ERR_DEVICE : GLTAP_ERR_CONTEXT;
    gltap_set_error("%s", model->fatal ? "an echo" : "the first cause");
    assert_int_equal(gltap_ring_fail(&model->ring, status), !model->ended);
    gltap_set_error("something else");
    if (!model->ended)
        model->fatal = status;
    end_stream(model, FAILED);
}

static void check_status(const struct model *model, gltap_status status, gltap_status expected) {
    assert_int_equal(status, expected);
    if (status < 0 && status == model->fatal)
        assert_string_equal(gltap_last_error(), "the first cause");
}

static gltap_status expected_reservation(struct model *model) {
    if (model->ended)
        return model->fatal ? model->fatal : GLTAP_ERR_STATE;
    if (free_slots(model))
        return GLTAP_OK;
    if (model->config.when_full == GLTAP_FULL_BLOCK)
        return GLTAP_ERR_TIMEOUT;
    struct record *victim = oldest(model, WAITING);
    if (victim && model->config.when_full == GLTAP_FULL_DROP_OLDEST) {
        victim->fate = DROPPED;
        return GLTAP_OK;
    }
    model->records[model->count++] = (struct record){.fate = DROPPED};
    return GLTAP_DROPPED;
}

static void submit(struct model *model) {
    int slot = -1;
    gltap_status expected = expected_reservation(model);
    check_status(model, gltap_ring_reserve(&model->ring, NULL, &slot), expected);
    if (expected != GLTAP_OK)
        return;
    assert_in_range(slot, 0, model->config.slot_count - 1);
    assert_true(free_slots(model) & (UINT64_C(1) << (unsigned)slot % RING_MAX_SLOTS));
    if (test_random_one_in(&model->random, 10)) {
        gltap_ring_abandon(&model->ring, slot);
        return;
    }
    /* Another thread may end the stream while submit is at work. */
    if (test_random_one_in(&model->random, 300))
        (test_random_one_in(&model->random, 2) ? cancel : fail_stream)(model);
    gltap_frame frame = {.tag = 1000 + model->count, .plane_count = 2, .submit_ns = gltap_now_ns()};
    frame.planes[0] = (gltap_plane){.stride = FRAME_BYTES / 2, .rows = 1};
    int later_parts = test_random_between(&model->random, 0, LATER_PARTS);
    for (int number = later_parts - 1; number >= 0; number--) {
        gltap_frame *part = &model->later_parts[slot][number];
        *part = (gltap_frame){.tag = frame.tag, .pts = number, .next = frame.next};
        frame.next = part;
    }
    gltap_ring_commit(&model->ring, slot, &frame, false);
    gltap_ring_end_call(&model->ring, slot);
    enum fate fate = model->fatal ? FAILED : model->ended ? DROPPED : IN_FLIGHT;
    model->records[model->count++] = (struct record){
        .fate = fate, .slot = slot, .later_parts = later_parts, .turn = ++model->turns};
}

static void send_trial(struct model *model) {
    int slot = test_random_between(&model->random, 0, model->config.slot_count - 1);
    if (model->ended)
        return;
    bool is_free = free_slots(model) >> slot & 1;
    assert_int_equal(gltap_ring_reserve_free(&model->ring, slot), is_free);
    if (!is_free)
        return;
    if (test_random_one_in(&model->random, 300))
        cancel(model);
    gltap_ring_commit_trial(&model->ring, slot);
    model->trials[slot] = model->ended ? 0 : ++model->turns;
}

static void complete(struct model *model) {
    struct record *record = oldest(model, IN_FLIGHT);
    bool arrives = !test_random_one_in(&model->random, 8);
    int trial = oldest_trial(model);
    if (trial >= 0 && (!record || model->trials[trial] < record->turn)) {
        gltap_ring_complete(&model->ring, trial, arrives ? model->memory[trial] : NULL, FRAME_BYTES,
                            0);
        model->trials[trial] = 0;
        return;
    }
    if (!record) {
        /* A frame may arrive after the stream has ended without it. */
        if (model->ended)
            gltap_ring_complete(&model->ring, 0, model->memory[0], FRAME_BYTES, 0);
        return;
    }
    gltap_ring_complete(&model->ring, record->slot, arrives ? model->memory[record->slot] : NULL,
                        FRAME_BYTES, arrives ? FRAME_BYTES : 0);
    record->fate = arrives ? WAITING : FAILED;
    model->bytes += arrives ? FRAME_BYTES : 0;
}

static void check_frame(const struct model *model, const struct record *record) {
    const gltap_frame *frame = record->frame;
    assert_int_equal(frame->index, record - model->records);
    assert_int_equal(frame->tag, 1000 + frame->index);
    assert_ptr_equal(frame->data, model->memory[record->slot]);
    assert_int_equal(frame->size, FRAME_BYTES);
    assert_ptr_equal(frame->planes[1].data, frame->data + FRAME_BYTES / 2);
    assert_true(frame->call_ns >= 0 && frame->ready_ns >= frame->submit_ns);
    const gltap_frame *part = frame->next;
    for (int number = 0; number < record->later_parts; number++, part = part->next) {
        assert_ptr_equal(part, &model->later_parts[record->slot][number]);
        assert_true(part->tag == frame->tag && part->pts == number);
        assert_int_equal(part->index, frame->index);
        assert_true(part->call_ns == frame->call_ns && part->ready_ns == frame->ready_ns);
    }
    assert_null(part);
}

static void hand_out(struct record *record, const gltap_frame *frame, int references) {
    record->fate = references ? HELD : RETURNED;
    record->references = references;
    record->frame = frame;
}

static void acquire(struct model *model) {
    bool latest = test_random_one_in(&model->random, 4);
    bool if_full = test_random_one_in(&model->random, 4);
    const gltap_frame *frame = NULL;
    gltap_status status =
        gltap_ring_acquire(&model->ring, NULL, if_full ? GLTAP_IF_FULL : 0, latest, &frame);
    while (latest && count_of(model, WAITING) > 1)
        oldest(model, WAITING)->fate = DROPPED;
    struct record *record = oldest(model, WAITING);
    if (record) {
        assert_int_equal(status, GLTAP_OK);
        hand_out(record, frame, 1);
        check_frame(model, record);
    } else if (model->ended) {
        check_status(model, status, model->fatal ? model->fatal : GLTAP_END);
    } else {
        bool waits = if_full && !free_slots(model) && has_any_in_flight(model);
        assert_int_equal(status, waits ? GLTAP_ERR_TIMEOUT : GLTAP_AGAIN);
    }
}

static void on_frame(const gltap_frame *frame, void *user) {
    struct model *model = user;
    struct record *record = oldest(model, WAITING);
    assert_non_null(record);
    hand_out(record, frame, 0);
    check_frame(model, record);
    assert_int_equal(gltap_ring_release(&model->ring, frame), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_ring_check_idle(&model->ring, true), GLTAP_ERR_BUSY);
    if (test_random_one_in(&model->random, 2))
        return;
    assert_int_equal(gltap_ring_retain(&model->ring, frame), GLTAP_OK);
    if (test_random_one_in(&model->random, 2))
        assert_int_equal(gltap_ring_release(&model->ring, frame), GLTAP_OK);
    else
        hand_out(record, frame, 1);
}

static void consume(struct model *model) {
    bool expected = oldest(model, WAITING);
    if (model->config.on_frame)
        assert_int_equal(gltap_ring_deliver(&model->ring, false, on_frame, model), expected);
    else
        acquire(model);
}

static struct record *any_held(struct model *model) {
    int start = test_random_between(&model->random, 0, STEPS);
    for (int step = 0; step < model->count; step++)
        if (model->records[(start + step) % model->count].fate == HELD)
            return &model->records[(start + step) % model->count];
    return NULL;
}

static void retain(struct model *model) {
    struct record *record = any_held(model);
    if (!record || !record->references)
        return;
    assert_int_equal(gltap_ring_retain(&model->ring, record->frame), GLTAP_OK);
    record->references++;
}

static void release(struct model *model) {
    struct record *record = any_held(model);
    if (!record)
        return;
    check_frame(model, record);
    if (record->later_parts)
        assert_int_equal(gltap_ring_release(&model->ring, record->frame->next), GLTAP_ERR_ARGUMENT);
    int slot = record->slot;
    bool defers = test_random_one_in(&model->random, 3);
    gltap_status status = defers ? gltap_ring_defer(&model->ring, record->frame, &slot)
                                 : gltap_ring_release(&model->ring, record->frame);
    assert_int_equal(status, record->references ? GLTAP_OK : GLTAP_ERR_ARGUMENT);
    if (status != GLTAP_OK)
        return;
    assert_int_equal(slot, record->slot);
    record->deferred += defers;
    if (--record->references + record->deferred == 0)
        record->fate = RETURNED;
}

static void end_deferral(struct model *model) {
    struct record *record = any_held(model);
    if (!record || !record->deferred)
        return;
    bool undo = test_random_one_in(&model->random, 5);
    check_frame(model, record);
    gltap_ring_end_deferral(&model->ring, record->slot, undo);
    record->references += undo;
    if (--record->deferred + record->references == 0)
        record->fate = RETURNED;
}

/* A stale pointer must be told from its slot's new frame until the slot has used all of its own. */
static void misuse(struct model *model) {
    static const gltap_frame foreign;
    const gltap_frame *frame = &foreign;
    int uses[RING_MAX_SLOTS] = {0};
    for (int index = model->count - 1; index >= 0; index--) {
        const struct record *record = &model->records[index];
        if (uses[record->slot]++ < RING_GENERATIONS && record->fate == RETURNED &&
            test_random_one_in(&model->random, 2))
            frame = record->frame;
    }
    assert_int_equal(gltap_ring_release(&model->ring, frame), GLTAP_ERR_ARGUMENT);
    assert_int_equal(gltap_ring_retain(&model->ring, frame), GLTAP_ERR_ARGUMENT);
}

static void flush(struct model *model) {
    bool waits = has_any_in_flight(model) || (model->config.on_frame && oldest(model, WAITING));
    gltap_status healthy = waits ? GLTAP_ERR_TIMEOUT : GLTAP_OK;
    check_status(model, gltap_ring_flush(&model->ring, NULL),
                 model->fatal ? model->fatal : healthy);
    healthy = oldest_trial(model) >= 0 ? GLTAP_ERR_TIMEOUT : GLTAP_OK;
    check_status(model, gltap_ring_await_trials(&model->ring, NULL),
                 model->fatal ? model->fatal : healthy);
}

static void count_skipped(struct model *model) {
    gltap_ring_count_skipped(&model->ring);
    model->skipped++;
}

static void compare(struct model *model) {
    gltap_stats stats;
    gltap_ring_get_stats(&model->ring, &stats);
    assert_int_equal(stats.submitted, model->count);
    assert_int_equal(stats.delivered, count_of(model, HELD) + count_of(model, RETURNED));
    assert_int_equal(stats.dropped, count_of(model, DROPPED));
    assert_int_equal(stats.failed, count_of(model, FAILED));
    assert_int_equal(stats.pending, count_of(model, IN_FLIGHT) + count_of(model, WAITING));
    assert_int_equal(stats.skipped, model->skipped);
    assert_int_equal(stats.bytes_transferred, model->bytes);
    int references = 0;
    int deferred = 0;
    for (int index = 0; index < model->count; index++) {
        references += model->records[index].references;
        deferred += model->records[index].deferred;
    }
    assert_int_equal(gltap_ring_check_idle(&model->ring, true),
                     references ? GLTAP_ERR_BUSY : GLTAP_OK);
    if (test_random_one_in(&model->random, 10))
        assert_int_equal(gltap_ring_await_deferrals(&model->ring),
                         deferred ? GLTAP_ERR_BUSY : GLTAP_OK);
    assert_int_equal(gltap_ring_held_slots(&model->ring, NULL, NULL), slots_of(model, HELD));
    assert_int_equal(gltap_ring_pending_slots(&model->ring), pending_slots(model));
    check_status(model, gltap_ring_check_fatal(&model->ring), model->fatal);
    if (!model->ended)
        assert_int_equal(gltap_ring_free_slots(&model->ring), free_slots(model));
}

static void run_round(struct model *model) {
    static void (*const calls[])(struct model *) = {
        submit,  submit, submit, complete, complete,      consume,    consume,      release,
        release, retain, misuse, flush,    count_skipped, send_trial, end_deferral, end_deferral,
    };
    static void (*const endings[])(struct model *) = {finish, cancel, fail_stream};
    /* A call that each round favours, so that some rings run full and others empty. */
    int favourite = test_random_between(&model->random, 0, 8);
    gltap_ring_init(&model->ring, &model->config);
    for (int step = 0; step < STEPS; step++) {
        int call = test_random_between(&model->random, 0, TEST_COUNT(calls) + 3);
        if (step > STEPS * 3 / 4 && test_random_one_in(&model->random, 25))
            endings[call % TEST_COUNT(endings)](model);
        else
            calls[call < (int)TEST_COUNT(calls) ? call : favourite](model);
        compare(model);
    }
    gltap_ring_destroy(&model->ring);
}

static void follow_model(void **state, gltap_when_full when_full) {
    static const int slot_counts[] = {1, 2, 3, 4, 7, RING_MAX_SLOTS};
    static struct model model;
    struct test_random *random = *state;
    for (int round = 0; round < ROUNDS; round++) {
        memset(&model, 0, sizeof model);
        model.random.state = test_random_next(random);
        /* Nothing can move while this thread waits, so the shortest timeout does. */
        model.config = (gltap_config){.when_full = when_full,
                                      .slot_count = slot_counts[round % TEST_COUNT(slot_counts)],
                                      .timeout_ns = 1,
                                      .on_frame = test_random_one_in(random, 3) ? on_frame : NULL};
        run_round(&model);
    }
}

static void drop_newest_follows_the_model(void **state) {
    follow_model(state, GLTAP_FULL_DROP_NEWEST);
}

static void drop_oldest_follows_the_model(void **state) {
    follow_model(state, GLTAP_FULL_DROP_OLDEST);
}

static void block_follows_the_model(void **state) {
    follow_model(state, GLTAP_FULL_BLOCK);
}

int main(void) {
    struct test_random random = {test_seed()};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(drop_newest_follows_the_model, &random),
        cmocka_unit_test_prestate(drop_oldest_follows_the_model, &random),
        cmocka_unit_test_prestate(block_follows_the_model, &random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
