/* gltap record: runs the program, and decides when the recording and the program end. */
#include "tools/commands.h"
#include "tools/record/family.h"
#include "tools/record/launch.h"
#include "tools/record/recording.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

/* ---- Signals ---- */

static receiver *_Atomic to_wake;
static _Atomic int interruption;
static _Atomic bool from_terminal; /* then the program has had it too */
static _Atomic int64_t interrupted_ns;
static _Atomic bool insisting;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    const int error = errno;
    if (number != SIGCHLD && !interruption) {
        interrupted_ns = gltap_now_ns();
        from_terminal = info->si_code == SI_KERNEL && number != SIGHUP;
        interruption = number;
    } else if (number != SIGCHLD && gltap_now_ns() - interrupted_ns > SECOND) {
        /* Not at once: `timeout` and other parents send one signal by two ways. */
        insisting = true;
    }
    receiver *end = to_wake;
    if (end)
        receiver_wake(end);
    errno = error;
}

static void catch_signals(const launch *plan) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* nohup means it; a script's `&` ignores SIGINT without being asked. */
        if (numbers[i] != SIGHUP || !sigismember(&plan->ignored, SIGHUP))
            sigaction(numbers[i], &action, NULL);
    }
}

/* ---- The run ---- */

typedef struct watch {
    recording *run;
    family all;
    int64_t ended_ns; /* when the program did, or a process that it left last had the window */
    bool ending;      /* we have asked the program to go */
    int next_signal;  /* and will send this, */
    int64_t next_ns;  /* then */
} watch;

/* A launcher may leave the real program behind, but so may any program leave a daemon. */
static bool awaits_successor(watch *state) {
    const int64_t now = gltap_now_ns();
    if (!state->ended_ns || receiver_has_sender(&state->run->end))
        state->ended_ns = now;
    const int64_t patience = state->run->first_ns ? SECOND : 5 * SECOND;
    return now - state->ended_ns < patience && family_signal(&state->all, 0);
}

static void ask_to_end(watch *state) {
    state->ending = true;
    state->next_ns = gltap_now_ns() + 3 * SECOND;
    const int number = interruption ? interruption : SIGTERM;
    state->next_signal = number == SIGTERM ? SIGKILL : SIGTERM;
    if (!from_terminal)
        family_signal(&state->all, number);
}

static void press(watch *state) {
    if (insisting) {
        state->next_signal = SIGKILL;
    } else if (gltap_now_ns() < state->next_ns) {
        return;
    }
    family_signal(&state->all, state->next_signal);
    state->next_signal = SIGKILL;
    state->next_ns = gltap_now_ns() + 3 * SECOND;
    if (insisting && !recording_is_complete(state->run)) {
        progress_clear(&state->run->line);
        warnx("interrupted again, so the file lacks its end");
        _exit(128 + interruption);
    }
}

/* Returns whether all is over. */
static bool step(watch *state) {
    recording *run = state->run;
    family_reap(&state->all);
    recording_update(run);
    if (!state->ending && (run->full || interruption)) {
        recording_stop(run);
        ask_to_end(state);
    }
    if (state->ending)
        press(state);
    else if (state->all.ended && !run->stopped && !awaits_successor(state))
        recording_stop(run);
    return state->all.ended && recording_is_complete(run) &&
           !((state->ending || run->full) && family_signal(&state->all, 0));
}

static int run_program(recording *run, launch *plan) {
    watch state = {.run = run};
    plan->spare_standard_output = run->has_standard_output;
    to_wake = &run->end;
    catch_signals(plan);
    family_begin(&state.all);
    const int status = launch_start(plan, run->end.address, &state.all.program);
    while (status == EXIT_SUCCESS && !step(&state))
        receiver_wait(&run->end, SECOND / 20);
    to_wake = NULL;
    const bool sound = recording_close(run, status == EXIT_SUCCESS);
    if (status != EXIT_SUCCESS)
        return status;
    if (!run->full && state.all.status != 0)
        return state.all.status;
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Else the video could become descriptor 2, and get our messages. The program finds them closed. */
static void occupy_closed_streams(void) {
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            err(EXIT_FAILURE, "cannot open /dev/null");
    }
}

int record_main(int argc, char **argv) {
    static request asked;
    static launch plan;
    static recording run;
    request_parse(&asked, argc, argv);
    occupy_closed_streams();
    int status = launch_prepare(&plan, asked.command);
    if (status != EXIT_SUCCESS)
        return status;
    /* A closed pipe or a file too large is then an error that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    status = recording_open(&run, &asked);
    return status == EXIT_SUCCESS ? run_program(&run, &plan) : status;
}
