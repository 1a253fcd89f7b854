/* The timeline alone: random swaps, rests, drops and pauses, against a list of what the window
 * showed when. */
#include "record/timeline.h"

#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

enum { EVENTS = 400, MOST_SHOWINGS = 1 << 16, NOTHING = -1 };

/* The model. Its time simply stands still in a pause. */
static struct window {
    int64_t time_ns;
    int count;
    struct swap {
        int64_t from_ns, until_ns;
        bool in_pause;
    } swaps[EVENTS];
} window;

static struct file {
    int incoming, held;
    bool held_was_shown;
    int count, pictures;
    struct showing {
        int64_t time_ns;
        int picture;
        bool again;
    } showings[MOST_SHOWINGS];
} file;

static gltap_status keep(void *user) {
    (void)user;
    file.held = file.incoming;
    file.held_was_shown = false;
    return GLTAP_OK;
}

static gltap_status show(void *user, int64_t time_ns, bool again) {
    (void)user;
    assert_true(file.held != NOTHING && file.count < MOST_SHOWINGS);
    assert_int_equal(again, file.held_was_shown);
    file.held_was_shown = true;
    file.pictures += !again;
    file.showings[file.count++] = (struct showing){time_ns, file.held, again};
    return GLTAP_OK;
}

static gltap_status write_now(void *user, int64_t time_ns) {
    keep(user);
    return show(user, time_ns, false);
}

static const struct screen screen = {write_now, keep, show, NULL};

static void begin(struct timeline *timeline, struct timeline_rules rules) {
    window.time_ns = window.count = 0;
    file.count = file.pictures = 0;
    file.held = NOTHING;
    gltap_timeline_open(timeline, rules);
}

static void swap(struct timeline *timeline, int64_t moment, bool in_pause) {
    if (window.count)
        window.swaps[window.count - 1].until_ns = window.time_ns;
    file.incoming = window.count;
    window.swaps[window.count++] = (struct swap){window.time_ns, NEVER, in_pause};
    assert_int_equal(gltap_timeline_add(timeline, moment, &screen), GLTAP_OK);
}

static void end(struct timeline *timeline) {
    assert_int_equal(gltap_timeline_finish(timeline, &screen), GLTAP_OK);
    assert_int_equal(file.pictures + timeline->left_out, window.count);
    gltap_timeline_close(timeline);
}

static int64_t random_gap(struct test_random *random, int64_t step_ns) {
    static const double longest[] = {0.01, 0.3, 1, 2.5, 2.5, 30};
    const double steps = longest[test_random_between(random, 0, TEST_COUNT(longest) - 1)];
    return 1 + (int64_t)(test_random_unit(random) * steps * (double)step_ns);
}

/* A dropped frame is a swap that the timeline never hears of, so it is a rest like any other. */
static void play(struct timeline *timeline, struct test_random *random) {
    int64_t moment = (int64_t)(test_random_next(random) >> 2) - INT64_MAX / 4;
    bool paused = test_random_one_in(random, 4);
    gltap_timeline_pause(timeline, paused, moment);
    const int pauses_one_in = test_random_between(random, 2, 40);
    for (int event = 0; event < EVENTS; event++) {
        const int64_t gap_ns = random_gap(random, (int64_t)timeline->rules.step_ns);
        moment += gap_ns;
        window.time_ns += window.count && !paused ? gap_ns : 0;
        if (test_random_one_in(random, pauses_one_in))
            gltap_timeline_pause(timeline, paused = !paused, moment);
        else if (test_random_one_in(random, 3))
            assert_int_equal(gltap_timeline_advance(timeline, moment, &screen), GLTAP_OK);
        else if (!test_random_one_in(random, 8))
            swap(timeline, moment, paused);
        int64_t time_ns;
        assert_int_equal(gltap_timeline_place(timeline, moment, &time_ns),
                         !window.count ? PLACE_BEFORE_START
                         : paused      ? PLACE_IN_PAUSE
                                       : PLACE_IN_FILE);
        assert_int_equal(time_ns, window.time_ns);
    }
    assert_int_equal(gltap_timeline_advance(timeline, moment, &screen), GLTAP_OK);
    window.swaps[window.count - 1].until_ns = window.time_ns;
}

/* How far a picture's showing may lie before the window's, and after it. A rate needs a step, and
 * then another for each short stretch between two pauses. */
struct slack {
    int64_t early_ns, late_ns;
};

static void expect_only_what_the_window_showed(struct slack slack) {
    for (int i = 0; i < file.count; i++) {
        const struct showing showing = file.showings[i], before = file.showings[i ? i - 1 : 0];
        const struct swap swap = window.swaps[showing.picture];
        assert_true(i ? showing.time_ns >= before.time_ns : showing.time_ns == 0);
        assert_true(showing.picture >= before.picture);
        assert_false(swap.in_pause && swap.from_ns == swap.until_ns);
        assert_true(showing.time_ns >= swap.from_ns - slack.early_ns);
        assert_true(showing.time_ns <= swap.until_ns + slack.late_ns);
    }
}

static void expect_every_lasting_picture(struct slack slack) {
    for (int picture = 0, i = 0; picture < window.count; picture++) {
        const struct swap swap = window.swaps[picture];
        if (swap.until_ns - swap.from_ns <= slack.late_ns)
            continue;
        while (i < file.count && file.showings[i].picture < picture)
            i++;
        assert_true(i < file.count && file.showings[i].picture == picture);
        assert_true(file.showings[i].time_ns <= swap.from_ns + slack.late_ns);
    }
}

static void expect_rate(enum pace pace, int64_t step_ns) {
    int64_t last_step = -1;
    for (int i = 0; i < file.count; i++) {
        const struct showing showing = file.showings[i];
        if (pace == PACE_CONSTANT)
            assert_int_equal(showing.time_ns, i * step_ns);
        if (pace == PACE_CAPPED && !showing.again) {
            assert_true(showing.time_ns / step_ns > last_step);
            last_step = showing.time_ns / step_ns;
        }
    }
}

/* Each pause keeps the last picture before it, so a burst of them can put the file behind. */
static int most_steps_behind(int64_t step_ns) {
    int64_t behind_ns = 0, most_ns = 0;
    for (int i = 1; i < window.count; i++) {
        const struct swap swap = window.swaps[i], before = window.swaps[i - 1];
        behind_ns -= swap.from_ns - before.from_ns;
        behind_ns = behind_ns > 0 ? behind_ns : 0;
        behind_ns +=
            swap.in_pause && !(before.in_pause && before.from_ns == swap.from_ns) ? step_ns : 0;
        most_ns = behind_ns > most_ns ? behind_ns : most_ns;
    }
    return 1 + (int)((most_ns + step_ns - 1) / step_ns);
}

static void the_file_shows_what_the_window_showed(void **state) {
    (void)state;
    struct test_random random = {test_seed()};
    for (int round = 0; round < 3000; round++) {
        const enum pace pace = (enum pace)(round % 3);
        const int64_t step_ns = test_random_between(&random, 1000000, 200000000);
        struct timeline timeline;
        begin(&timeline, (struct timeline_rules){pace, (double)step_ns, .beat_ns = 5 * step_ns});
        play(&timeline, &random);
        end(&timeline);

        struct slack slack = {0};
        if (pace != PACE_FREE)
            slack.late_ns = most_steps_behind(step_ns) * step_ns;
        if (pace == PACE_CONSTANT)
            slack = (struct slack){step_ns * 3 / 4 + 1, slack.late_ns + step_ns * 3 / 4 + 1};
        expect_only_what_the_window_showed(slack);
        expect_every_lasting_picture(slack);
        expect_rate(pace, step_ns);
        const int64_t length_ns = file.count ? file.showings[file.count - 1].time_ns + step_ns : 0;
        assert_true(length_ns >=
                    window.time_ns - (pace == PACE_CONSTANT ? step_ns / 2 : SECOND / 10));
        assert_true(length_ns <= window.time_ns + step_ns + slack.late_ns);
    }
}

static void a_source_at_or_above_the_cap_fills_it(void **state) {
    (void)state;
    struct test_random random = {test_seed()};
    for (int round = 0; round < 2000; round++) {
        const double step_ns = 1e9 / test_random_between(&random, 1, 240);
        const double speed = round % 4 < 2 ? 1 : 1 + 4 * test_random_unit(&random);
        struct timeline timeline;
        begin(&timeline, (struct timeline_rules){.pace = round % 2 ? PACE_CAPPED : PACE_CONSTANT,
                                                 .step_ns = step_ns});
        for (int i = 0; i < EVENTS; i++)
            swap(&timeline, (int64_t)((i + 0.4 * test_random_unit(&random)) * step_ns / speed),
                 false);
        end(&timeline);
        assert_int_equal(file.count, file.pictures);
        assert_in_range(file.count, (int)((EVENTS - 1) / speed), (int)(EVENTS / speed) + 2);
        if (speed == 1)
            assert_int_equal(file.count, EVENTS);
    }
}

static void limits_are_exact(void **state) {
    (void)state;
    struct test_random random = {test_seed()};
    for (int round = 0; round < 1200; round++) {
        const int steps = test_random_between(&random, 1, 12);
        struct timeline_rules rules = {(enum pace)(round % 4), 1e7, .beat_ns = SECOND / 10};
        if (round / 4 % 2)
            rules.most_frames = steps;
        else
            rules.limit_ns = steps * 10 * MILLISECOND;
        struct timeline timeline;
        begin(&timeline, rules);
        for (int64_t moment = 0; window.count < EVENTS; moment += random_gap(&random, 10000000))
            swap(&timeline, moment, false);
        end(&timeline);
        if (rules.most_frames || rules.pace >= PACE_CONSTANT)
            assert_int_equal(file.count, steps);
        else
            assert_true(file.showings[file.count - 1].time_ns < rules.limit_ns);
    }
}

static void a_moment_is_placed_after_later_pauses(void **state) {
    (void)state;
    struct timeline timeline;
    begin(&timeline, (struct timeline_rules){.step_ns = 10});
    swap(&timeline, 1000, false);
    for (int i = 0; i < 4; i++) /* from 1100 to 1200, and from 1300 to 1400 */
        gltap_timeline_pause(&timeline, i % 2 == 0, 1100 + 100 * i);
    swap(&timeline, 1050, false);
    swap(&timeline, 1250, false);
    swap(&timeline, 1450, false);
    gltap_timeline_pause(&timeline, true, BETWEEN_PICTURES);
    gltap_timeline_pause(&timeline, false, BETWEEN_PICTURES);
    swap(&timeline, 9000, false);
    end(&timeline);
    static const int64_t times[] = {0, 50, 150, 250, 260};
    assert_int_equal(file.count, TEST_COUNT(times));
    for (int i = 0; i < file.count; i++)
        assert_int_equal(file.showings[i].time_ns, times[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_shows_what_the_window_showed),
        cmocka_unit_test(a_source_at_or_above_the_cap_fills_it),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(a_moment_is_placed_after_later_pauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
