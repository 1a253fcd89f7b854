#include "tools/bench/session.h"

#include "tools/bench/blocks.h"
#include "tools/bench/machine.h"
#include "tools/bench/statistics.h"
#include "tools/common/progress.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FRAMES_A_ROUND = 12, UNPACED_NS_A_FRAME = 5000000 };

struct session {
    results *all;
    int64_t start_ns;
    stage scene;
    checker check;
    progress line;
    runner runners[MAX_ROWS];
};

static atomic_bool interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

static void describe(text *to, GLenum name) {
    const char *words = (const char *)glGetString(name);
    text_add(to, "%s", words ? words : "unknown");
}

session *session_open(results *all) {
    session *run = calloc(1, sizeof *run);
    if (!run) {
        warnx("out of memory");
        return NULL;
    }
    run->all = all;
    run->start_ns = gltap_now_ns();
    /* Once only: a second Ctrl-C ends the process. */
    const struct sigaction stop = {.sa_handler = on_signal,
                                   .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);

    if (!stage_open(&run->scene, &all->asked))
        goto failed;
    if (!checker_open(&run->check, &run->scene, &all->asked)) {
        warnx("no memory to check the frames with; try a smaller --size");
        goto failed;
    }
    all->asked.width = run->scene.width;
    all->asked.height = run->scene.height;
    all->changed_rows = run->scene.changed_rows;
    all->software = run->scene.software;
    describe(&all->renderer, GL_RENDERER);
    describe(&all->vendor, GL_VENDOR);
    describe(&all->version, GL_VERSION);
    return run;

failed:
    session_close(run);
    return NULL;
}

void session_close(session *run) {
    for (int i = 0; i < run->all->row_count; i++)
        runner_close(&run->runners[i]);
    checker_close(&run->check);
    stage_close(&run->scene);
    free(run);
}

static double seconds_so_far(const session *run) {
    return (double)(gltap_now_ns() - run->start_ns) / 1e9;
}

static void open_rows(session *run) {
    results *all = run->all;
    const footprint before = machine_memory();
    const int64_t start_ns = gltap_now_ns();
    if (contender_start_cuda())
        all->cuda_start = machine_footprint(before, start_ns, gltap_now_ns());
    for (int i = 0; i < all->row_count && !interrupted; i++) {
        if (progress_due(&run->line))
            progress_show(&run->line, "warming up: %s", all->rows[i].name);
        run->runners[i].origin_ns = run->start_ns;
        runner_open(&run->runners[i], &all->rows[i], &run->scene, &run->check,
                    all->asked.slot_count);
    }
}

typedef enum part { PART_PACED, PART_UNPACED, PART_BUSY } part;

/* The runner whose turn it is, or NULL if it sits this part out. Each round starts at another. */
static runner *take_turn(session *run, int turn, part which) {
    static const char *const names[] = {"at 60 Hz", "unpaced", "in the busy scene"};
    const results *all = run->all;
    const int first = all->rounds * all->row_count / all->rounds_planned;
    runner *next = &run->runners[(first + turn) % all->row_count];
    if (interrupted || !runner_is_going(next))
        return NULL;
    const contender_calls *calls = next->way.calls;
    if (which == PART_BUSY ? calls->load != NULL : calls->fetch != NULL)
        return NULL;
    if (progress_due(&run->line))
        progress_show(&run->line, "round %d of %d: %s %s", all->rounds + 1, all->rounds_planned,
                      next->way.result->name, names[which]);
    return next;
}

/* Each row runs between two blocks of the scene alone, and is compared with their mean. */
static void run_busy_part(session *run, int frames) {
    series *scene_ms = &run->all->scene_ms;
    double before_ms = block_busy(&run->scene, NULL, frames);
    series_add(scene_ms, before_ms);
    for (int turn = 0; turn < run->all->row_count; turn++) {
        runner *next = take_turn(run, turn, PART_BUSY);
        if (!next)
            continue;
        const double with_ms = block_busy(&run->scene, next, frames);
        const double after_ms = block_busy(&run->scene, NULL, frames);
        series_add(&next->way.result->added_ms, with_ms - (before_ms + after_ms) / 2);
        before_ms = after_ms;
    }
}

static void run_round(session *run, int frames) {
    results *all = run->all;
    series_add(&all->scene_cpu_ms, block_paced(&run->scene, NULL, frames));
    for (int turn = 0; turn < all->row_count; turn++) {
        runner *next = take_turn(run, turn, PART_PACED);
        if (next)
            series_add(&next->way.result->cpu_ms, block_paced(&run->scene, next, frames));
    }
    for (int turn = 0; turn < all->row_count; turn++) {
        runner *next = take_turn(run, turn, PART_UNPACED);
        if (next)
            block_unpaced(&run->scene, next, (int64_t)frames * UNPACED_NS_A_FRAME);
    }
    if (run->scene.load_program && !interrupted)
        run_busy_part(run, BUSY_FACTOR * frames);
}

static int count_going(const session *run) {
    int count = 0;
    for (int i = 0; i < run->all->row_count; i++)
        count += run->all->rows[i].state == ROW_MEASURED;
    return count;
}

static int plan_rounds(int frames) {
    const int rounds = frames / FRAMES_A_ROUND;
    if (rounds < FEWEST_ROUNDS)
        return frames < FEWEST_ROUNDS ? frames : FEWEST_ROUNDS;
    return rounds < MAX_ROUNDS ? rounds : MAX_ROUNDS;
}

/* The default rows get 28 s on a GPU and 100 s in software; more rows get more. */
static double seconds_allowed(const session *run) {
    if (run->all->asked.frames_given)
        return INFINITY;
    return (run->scene.software ? 100 : 28) * fmax(1, count_going(run) / 10.0);
}

static void run_rounds(session *run) {
    results *all = run->all;
    const int frames = all->asked.frames, planned = all->rounds_planned = plan_rounds(frames);
    const double allowed = seconds_allowed(run), start = seconds_so_far(run);
    for (int done = 1; done <= planned; done++) {
        run_round(run, frames * done / planned - frames * (done - 1) / planned);
        if (interrupted)
            return;
        all->rounds = done;
        const double now = seconds_so_far(run);
        if (now + (now - start) / done > allowed)
            return;
    }
}

void session_measure(session *run) {
    results *all = run->all;
    run->line = progress_start();
    all->cpu_clock_step_ms = (double)machine_cpu_step_ns() / 1e6;
    open_rows(run);

    if (count_going(run) > 0)
        run_rounds(run);
    progress_clear(&run->line);
    all->interrupted = interrupted;
    all->seconds = seconds_so_far(run);
}
