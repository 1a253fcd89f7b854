/* Decides when each picture is shown. It does no I/O and reads no clock.
 *
 * A *moment* is on the recording's clock: gltap_now_ns when live, the caller's pts with use_pts,
 * and n / rate for frame n offline. A *time* is in the file: it is 0 at the first picture, and
 * stands still during a pause. */
#ifndef GLTAP_RECORD_TIMELINE_H
#define GLTAP_RECORD_TIMELINE_H

#include "platform/system.h"

/* A window may be minimised overnight. A longer gap than this is shortened to it. */
#define LONGEST_GAP (3600 * SECOND)
/* For a pause on a clock that only the pictures tell. The pause then begins one step after the last
 * picture, or where gltap_timeline_advance has got to if that is later. It ends at the next one. */
#define BETWEEN_PICTURES INT64_MIN

enum { KEPT_PAUSES = 64 };

enum pace {
    PACE_FREE,     /* each picture is shown at its own time */
    PACE_CAPPED,   /* likewise, but a second picture in one step waits for the next step */
    PACE_CONSTANT, /* one picture at every step, and at no other time */
    PACE_COUNTED,  /* picture n is shown at step n, whatever its moment */
};

struct timeline_rules {
    enum pace pace;
    double step_ns;
    int64_t beat_ns;      /* a still picture is shown again this often; 0: never */
    int64_t limit_ns;     /* nothing is shown from this time on; 0: no limit */
    uint64_t most_frames; /* nor after this many, not counting beats; 0: no limit */
};

/* What the timeline asks of its owner, who holds one picture: the last that was written or kept. */
struct screen {
    /* Shows the picture that is being added. */
    gltap_status (*write)(void *user, int64_t time_ns);
    /* Holds the picture that is being added, and does not show it yet. */
    gltap_status (*keep)(void *user);
    /* Shows the picture that is held. `again` is false the first time. */
    gltap_status (*show)(void *user, int64_t time_ns, bool again);
    void *user;
};

struct timeline {
    struct timeline_rules rules;

    /* From moments to times. Any thread may use these, under the mutex. */
    struct mutex mutex;
    bool started, paused, resuming;
    int64_t origin;
    int64_t shown_until; /* the moment at which a pause between pictures would begin */
    uint64_t removed_ns; /* by long gaps, and by pauses that are no longer kept */
    struct pause {
        int64_t from, to;
    } pauses[KEPT_PAUSES]; /* oldest first; pictures and sound arrive after their moments */
    int pause_count;

    /* From times to showings. One thread at a time uses these. */
    int64_t reached_ns; /* no picture will come before this */
    int64_t shown_ns;   /* of the last showing; -1 before the first */
    uint64_t frames;    /* showings, but for beats */
    int64_t next_step;  /* the first that has had no picture */
    struct {
        bool present, from_pause;
        int64_t came_ns;
    } waiting;         /* the picture that is held, if it has yet to be shown */
    uint64_t left_out; /* pictures that will never be shown */
};

void gltap_timeline_open(struct timeline *timeline, struct timeline_rules rules);
void gltap_timeline_close(struct timeline *timeline);

/* ---- From any thread. None of these waits for the screen. ---- */

enum place { PLACE_BEFORE_START, PLACE_IN_PAUSE, PLACE_IN_FILE };

/* Every moment is before the start until the first picture has come. In a pause, `*time_ns` is the
 * time at which the pause began; before the start it is 0. */
enum place gltap_timeline_place(struct timeline *timeline, int64_t moment, int64_t *time_ns);

/* Does nothing if the timeline is in that state already. */
void gltap_timeline_pause(struct timeline *timeline, bool paused, int64_t moment);
/* The moment at which the pause began that it is in. NEVER if there is none, or no picture yet. */
int64_t gltap_timeline_paused_since(struct timeline *timeline);
/* The moment one step later. */
int64_t gltap_timeline_step_after(const struct timeline *timeline, int64_t moment);

/* ---- From one thread at a time. Each returns the screen's first failure. ---- */

/* A picture that the window showed from this moment on. One whose moment has been passed is shown
 * as soon as it can be. */
gltap_status gltap_timeline_add(struct timeline *timeline, int64_t moment,
                                const struct screen *screen);
/* Says that the window showed nothing new until this moment. */
gltap_status gltap_timeline_advance(struct timeline *timeline, int64_t moment,
                                    const struct screen *screen);
/* Whether a limit leaves no room for another picture. */
bool gltap_timeline_is_full(const struct timeline *timeline);
/* Ends the file at the latest moment that it was told of, or one step after its last picture. */
gltap_status gltap_timeline_finish(struct timeline *timeline, const struct screen *screen);

#endif
