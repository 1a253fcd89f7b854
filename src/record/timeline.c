#include "record/timeline.h"

#include "platform/error.h"

#include <math.h>
#include <string.h>

/* At a constant rate, a picture may be this part of a step late and still take that step. A source
 * that runs at the very rate then loses nothing to jitter. */
#define LATEST 0.75
/* A file may end this much early, and so spare a frame that only repeats the last. */
#define END_TOLERANCE (SECOND / 10)

void gltap_timeline_open(struct timeline *timeline, struct timeline_rules rules) {
    *timeline = (struct timeline){.rules = rules, .shown_ns = -1};
    gltap_mutex_init(&timeline->mutex);
}

void gltap_timeline_close(struct timeline *timeline) {
    gltap_mutex_destroy(&timeline->mutex);
}

static int64_t later(int64_t one, int64_t other) {
    return one > other ? one : other;
}

static int64_t earlier(int64_t one, int64_t other) {
    return one < other ? one : other;
}

static int64_t time_of_step(const struct timeline *timeline, int64_t step) {
    return llround((double)step * timeline->rules.step_ns);
}

/* ---- From moments to times ---- */

/* Callers choose their moments, so two may lie further apart than an int64_t can say. */
static uint64_t span(int64_t from, int64_t to) {
    return to > from ? (uint64_t)to - (uint64_t)from : 0;
}

static uint64_t paused_until(const struct timeline *timeline, struct pause pause, int64_t moment) {
    return span(later(pause.from, timeline->origin), earlier(pause.to, moment));
}

static enum place locate(const struct timeline *timeline, int64_t moment, uint64_t *time_ns) {
    *time_ns = 0;
    if (!timeline->started || moment < timeline->origin)
        return PLACE_BEFORE_START;
    bool paused = timeline->rules.pace == PACE_COUNTED && timeline->paused;
    uint64_t removed_ns = timeline->removed_ns;
    for (int i = 0; i < timeline->pause_count; i++) {
        const struct pause pause = timeline->pauses[i];
        removed_ns += paused_until(timeline, pause, moment);
        paused |= moment >= pause.from && moment < pause.to;
    }
    const uint64_t elapsed_ns = span(timeline->origin, moment);
    *time_ns = elapsed_ns > removed_ns ? elapsed_ns - removed_ns : 0;
    return paused ? PLACE_IN_PAUSE : PLACE_IN_FILE;
}

enum place gltap_timeline_place(struct timeline *timeline, int64_t moment, int64_t *time_ns) {
    uint64_t found_ns;
    gltap_lock(&timeline->mutex);
    const enum place place = locate(timeline, moment, &found_ns);
    gltap_unlock(&timeline->mutex);
    *time_ns = found_ns < NEVER ? (int64_t)found_ns : NEVER;
    return place;
}

int64_t gltap_timeline_step_after(const struct timeline *timeline, int64_t moment) {
    const int64_t step_ns = time_of_step(timeline, 1);
    return earlier(moment, NEVER - step_ns) + step_ns;
}

static void begin_pause(struct timeline *timeline, int64_t moment) {
    struct pause *pauses = timeline->pauses;
    if (moment == BETWEEN_PICTURES && timeline->started)
        moment = timeline->shown_until;
    if (timeline->pause_count == KEPT_PAUSES) {
        timeline->removed_ns += timeline->started ? paused_until(timeline, pauses[0], NEVER) : 0;
        memmove(pauses, pauses + 1, (size_t)--timeline->pause_count * sizeof *pauses);
    }
    if (timeline->pause_count)
        moment = later(moment, pauses[timeline->pause_count - 1].to);
    pauses[timeline->pause_count++] = (struct pause){moment, NEVER};
}

static void end_pause(struct timeline *timeline, int64_t moment) {
    struct pause *last = &timeline->pauses[timeline->pause_count - 1];
    timeline->resuming = moment == BETWEEN_PICTURES;
    if (!timeline->resuming)
        last->to = later(last->from, moment);
}

void gltap_timeline_pause(struct timeline *timeline, bool paused, int64_t moment) {
    gltap_lock(&timeline->mutex);
    /* Counted pictures leave no gap to take out. */
    if (paused != timeline->paused && timeline->rules.pace != PACE_COUNTED) {
        if (!paused)
            end_pause(timeline, moment);
        else if (timeline->resuming) /* no picture has come, so the last pause goes on */
            timeline->resuming = false;
        else
            begin_pause(timeline, moment);
    }
    timeline->paused = paused;
    gltap_unlock(&timeline->mutex);
}

int64_t gltap_timeline_paused_since(struct timeline *timeline) {
    gltap_lock(&timeline->mutex);
    const bool known = timeline->started && timeline->paused && timeline->pause_count;
    const int64_t moment = known ? timeline->pauses[timeline->pause_count - 1].from : NEVER;
    gltap_unlock(&timeline->mutex);
    return moment;
}

/* Moves `reached_ns` on to a moment. */
static enum place reach(struct timeline *timeline, int64_t moment, bool has_picture) {
    gltap_lock(&timeline->mutex);
    if (has_picture) {
        if (timeline->resuming)
            end_pause(timeline, moment);
        if (!timeline->started)
            timeline->origin = timeline->shown_until = moment;
        timeline->started = true;
    }
    uint64_t time_ns;
    const enum place place = locate(timeline, moment, &time_ns);
    if (place == PLACE_IN_FILE)
        timeline->shown_until =
            later(timeline->shown_until,
                  has_picture ? gltap_timeline_step_after(timeline, moment) : moment);
    const uint64_t latest_ns = (uint64_t)(timeline->reached_ns + LONGEST_GAP);
    if (time_ns > latest_ns) {
        timeline->removed_ns += time_ns - latest_ns;
        time_ns = latest_ns;
    }
    gltap_unlock(&timeline->mutex);
    timeline->reached_ns = later(timeline->reached_ns, (int64_t)time_ns);
    return place;
}

/* ---- From times to showings ---- */

/* The step in which a time lies. The half nanosecond makes up for time_of_step's rounding. */
static int64_t step_at(const struct timeline *timeline, int64_t time_ns) {
    return (int64_t)floor(((double)time_ns + 0.5) / timeline->rules.step_ns);
}

/* When a picture that comes at this time can be shown. */
static int64_t turn_of(const struct timeline *timeline, int64_t came_ns) {
    const int64_t due_ns = time_of_step(timeline, timeline->next_step);
    if (timeline->rules.pace == PACE_FREE)
        return came_ns;
    return timeline->rules.pace == PACE_CAPPED ? later(came_ns, due_ns) : due_ns;
}

static bool has_room(const struct timeline *timeline, int64_t time_ns) {
    const struct timeline_rules *rules = &timeline->rules;
    if (rules->most_frames && timeline->frames == rules->most_frames)
        return false;
    if (!rules->limit_ns || timeline->shown_ns < 0)
        return true;
    const bool whole_steps = rules->pace == PACE_CONSTANT || rules->pace == PACE_COUNTED;
    return time_ns < rules->limit_ns - (whole_steps ? time_of_step(timeline, 1) / 2 : 0);
}

bool gltap_timeline_is_full(const struct timeline *timeline) {
    return !has_room(timeline, turn_of(timeline, timeline->shown_ns));
}

static void note_showing(struct timeline *timeline, int64_t time_ns) {
    timeline->frames++;
    timeline->shown_ns = time_ns;
    timeline->next_step = step_at(timeline, time_ns) + 1;
}

static void forget_waiting(struct timeline *timeline) {
    timeline->left_out += timeline->waiting.present;
    timeline->waiting.present = false;
}

static gltap_status show_waiting(struct timeline *timeline, const struct screen *screen) {
    const int64_t time_ns = turn_of(timeline, timeline->waiting.came_ns);
    if (!has_room(timeline, time_ns))
        return GLTAP_OK;
    timeline->waiting.present = false;
    note_showing(timeline, time_ns);
    return screen->show(screen->user, time_ns, false);
}

/* The screen can repeat only the picture that it holds, and not before that one's own turn. */
static bool may_repeat(const struct timeline *timeline, int64_t time_ns) {
    return timeline->shown_ns >= 0 && !timeline->waiting.present && has_room(timeline, time_ns);
}

/* Repeats the picture at each step that comes before `time_ns`. */
static gltap_status fill_steps(struct timeline *timeline, double time_ns,
                               const struct screen *screen) {
    int64_t due_ns;
    while ((double)(due_ns = time_of_step(timeline, timeline->next_step)) < time_ns &&
           may_repeat(timeline, due_ns)) {
        note_showing(timeline, due_ns);
        TRY(screen->show(screen->user, due_ns, true));
    }
    return GLTAP_OK;
}

/* Shows all that no later picture can take the place of. */
static gltap_status catch_up(struct timeline *timeline, const struct screen *screen) {
    const int64_t now_ns = timeline->reached_ns, came_ns = timeline->waiting.came_ns;
    if (timeline->waiting.present && later(came_ns, turn_of(timeline, came_ns)) < now_ns)
        TRY(show_waiting(timeline, screen));
    if (timeline->rules.pace != PACE_CONSTANT)
        return GLTAP_OK;
    return fill_steps(timeline, (double)now_ns - LATEST * timeline->rules.step_ns, screen);
}

static gltap_status repeat(struct timeline *timeline, int64_t time_ns,
                           const struct screen *screen) {
    if (!timeline->rules.beat_ns || !may_repeat(timeline, time_ns))
        return GLTAP_OK;
    timeline->shown_ns = time_ns;
    return screen->show(screen->user, time_ns, true);
}

/* Makes the file complete up to now. A picture from a pause is in it only if the window still
 * showed that picture after the pause. */
static gltap_status round_off(struct timeline *timeline, const struct screen *screen) {
    const struct timeline_rules *rules = &timeline->rules;
    if (timeline->waiting.present &&
        (!timeline->waiting.from_pause || timeline->waiting.came_ns < timeline->reached_ns))
        TRY(show_waiting(timeline, screen));
    const int64_t end_ns = earlier(timeline->reached_ns, rules->limit_ns ? rules->limit_ns : NEVER);
    if (rules->pace == PACE_CONSTANT)
        return fill_steps(timeline, (double)end_ns - rules->step_ns / 2, screen);
    const int64_t last_ns = end_ns - time_of_step(timeline, 1);
    return last_ns - timeline->shown_ns > END_TOLERANCE ? repeat(timeline, last_ns, screen)
                                                        : GLTAP_OK;
}

gltap_status gltap_timeline_add(struct timeline *timeline, int64_t moment,
                                const struct screen *screen) {
    const bool counted = timeline->rules.pace == PACE_COUNTED;
    if (counted)
        moment = time_of_step(timeline, timeline->next_step);
    const bool in_pause = reach(timeline, moment, true) == PLACE_IN_PAUSE && !counted;
    const int64_t came_ns = timeline->reached_ns;
    TRY(catch_up(timeline, screen));
    if (in_pause) /* the file may end in this pause, and the screen is about to lose its picture */
        TRY(round_off(timeline, screen));
    const int64_t time_ns = turn_of(timeline, came_ns);
    if (!has_room(timeline, later(time_ns, came_ns - time_of_step(timeline, 1)))) {
        timeline->left_out++;
        return GLTAP_OK;
    }
    forget_waiting(timeline);
    if (!in_pause && time_ns <= came_ns) {
        note_showing(timeline, time_ns);
        return screen->write(screen->user, time_ns);
    }
    timeline->waiting.present = true;
    timeline->waiting.from_pause = in_pause;
    timeline->waiting.came_ns = came_ns;
    return screen->keep(screen->user);
}

gltap_status gltap_timeline_advance(struct timeline *timeline, int64_t moment,
                                    const struct screen *screen) {
    const struct timeline_rules *rules = &timeline->rules;
    if (rules->pace == PACE_COUNTED || reach(timeline, moment, false) == PLACE_BEFORE_START)
        return GLTAP_OK;
    TRY(catch_up(timeline, screen));
    const int64_t still_ns = timeline->reached_ns - 1 - timeline->shown_ns;
    if (rules->pace == PACE_CONSTANT || !rules->beat_ns || still_ns < rules->beat_ns)
        return GLTAP_OK;
    /* Only the latest beat is shown, so that repeats never put a slow encoder further behind. */
    return repeat(timeline, timeline->shown_ns + still_ns - still_ns % rules->beat_ns, screen);
}

gltap_status gltap_timeline_finish(struct timeline *timeline, const struct screen *screen) {
    TRY(round_off(timeline, screen));
    forget_waiting(timeline);
    return GLTAP_OK;
}
