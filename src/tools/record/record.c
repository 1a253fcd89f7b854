/* gltap record: runs the program, and decides when the recording and the program end. */
#include "platform/system.h"
#include "tools/commands.h"
#include "tools/record/launch.h"
#include "tools/record/process_tree.h"
#include "tools/record/run.h"
#include "tools/record/setup.h"
#include "tools/record/summary.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Signals ---- */

static struct receiver *_Atomic receiver_to_wake;
static _Atomic int interruption;
static _Atomic bool from_terminal; /* then the program has had it too */
static _Atomic int64_t interrupted_ns;
static _Atomic bool insisting; /* there was a second interruption */
static _Atomic unsigned pause_toggles;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    const int error = errno;
    if (number == SIGUSR2) {
        pause_toggles++;
    } else if (number != SIGCHLD && !interruption) {
        interrupted_ns = gltap_now_ns();
        from_terminal = info->si_code == SI_KERNEL && number != SIGHUP;
        interruption = number;
    } else if (number != SIGCHLD && gltap_now_ns() - interrupted_ns > SECOND) {
        /* Only a later signal counts as a second one, because `timeout` and other parents send one
         * signal twice. */
        insisting = true;
    }
    struct receiver *receiver = receiver_to_wake;
    if (receiver)
        receiver_wake(receiver);
    errno = error;
}

static void catch_signal(int number) {
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    sigaction(number, &action, NULL);
}

static void catch_signals(const struct launch *launch) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* Leave SIGHUP ignored, since nohup asks for that. Catch SIGINT even if it is ignored,
         * since a script's `&` ignores it unasked. */
        if (numbers[i] != SIGHUP || !sigismember(&launch->ignored, SIGHUP))
            catch_signal(numbers[i]);
    }
}

/* ---- The run ---- */

struct supervisor {
    struct recording *recording;
    struct process_tree tree;
    int64_t ended_ns; /* when the program ended, or a process that it left last owned the window */
    bool ending;      /* we have asked the program to end */
    int next_signal;  /* what to send if it does not */
    int64_t next_ns;  /* when to send that */
};

/* A launcher may exit and leave the real program running, so wait for that to swap. The wait is
 * short, because what is left may be only a daemon. */
static bool awaits_successor(struct supervisor *supervisor) {
    const int64_t now = gltap_now_ns();
    if (!supervisor->ended_ns || receiver_has_sender(&supervisor->recording->receiver))
        supervisor->ended_ns = now;
    const int64_t patience = supervisor->recording->first_ns ? SECOND : 5 * SECOND;
    return now - supervisor->ended_ns < patience && process_tree_signal(&supervisor->tree, 0);
}

static void ask_to_end(struct supervisor *supervisor) {
    supervisor->ending = true;
    supervisor->next_ns = gltap_now_ns() + 3 * SECOND;
    const int number = interruption ? interruption : SIGTERM;
    supervisor->next_signal = number == SIGTERM ? SIGKILL : SIGTERM;
    if (!from_terminal)
        process_tree_signal(&supervisor->tree, number);
}

static void obey_insistence(struct recording *recording) {
    if (!insisting || run_is_complete(recording))
        return;
    progress_clear(&recording->progress);
    warnx("interrupted again, so the file lacks its end");
    _exit(128 + interruption);
}

static void escalate(struct supervisor *supervisor) {
    if (insisting) {
        supervisor->next_signal = SIGKILL;
    } else if (gltap_now_ns() < supervisor->next_ns) {
        return;
    }
    process_tree_signal(&supervisor->tree, supervisor->next_signal);
    supervisor->next_signal = SIGKILL;
    supervisor->next_ns = gltap_now_ns() + 3 * SECOND;
    obey_insistence(supervisor->recording);
}

static void follow_pause(struct recording *recording) {
    run_pause(recording, recording->request->paused != (pause_toggles % 2 == 1));
}

/* Returns whether the file is complete, and the program has ended or is to stay. */
static bool step(struct supervisor *supervisor) {
    struct recording *recording = supervisor->recording;
    process_tree_reap(&supervisor->tree);
    follow_pause(recording);
    run_update(recording);
    if (recording->request->keep_running && (recording->full || interruption)) {
        run_stop(recording);
        obey_insistence(recording);
        return run_is_complete(recording);
    }
    if (!supervisor->ending && (recording->full || interruption)) {
        run_stop(recording);
        ask_to_end(supervisor);
    }
    if (supervisor->ending)
        escalate(supervisor);
    else if (supervisor->tree.ended && !recording->stopped && !awaits_successor(supervisor))
        run_stop(recording);
    return supervisor->tree.ended && run_is_complete(recording) &&
           !((supervisor->ending || recording->full) && process_tree_signal(&supervisor->tree, 0));
}

static int run_program(struct recording *recording, struct launch *launch) {
    struct supervisor supervisor = {.recording = recording};
    launch->spare_standard_output = recording->has_standard_output;
    launch->detached = recording->request->keep_running;
    replays_announce(&recording->replays);
    follow_pause(recording);
    receiver_to_wake = &recording->receiver;
    process_tree_begin(&supervisor.tree);
    const int status = launch_start(launch, recording->receiver.address, &supervisor.tree.program);
    pulse_start(recording->pulse, recording->encoder.writer, &supervisor.tree);
    while (status == EXIT_SUCCESS && !step(&supervisor))
        receiver_wait(&recording->receiver, SECOND / 20);
    receiver_to_wake = NULL;
    const bool succeeded = run_finish(recording);
    if (status != EXIT_SUCCESS)
        return status;
    summary_print(recording);
    if (!recording->full && supervisor.tree.status != 0)
        return supervisor.tree.status;
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* If a standard stream is closed, the video could get its descriptor, and our messages with it.
 * The stand-ins close on exec, so the program still finds those streams closed. */
static void occupy_closed_streams(void) {
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            err(EXIT_FAILURE, "cannot open /dev/null");
    }
}

int record_main(int argc, char **argv) {
    static struct request request;
    static struct launch launch;
    static struct recording recording;
    request_parse(&request, argc, argv);
    occupy_closed_streams();
    int status = launch_prepare(&launch, request.command);
    if (status != EXIT_SUCCESS)
        return status;
    /* A closed pipe or a file too large is then an error that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGUSR2);
    replays_catch_signal();
    status = setup_open(&recording, &request);
    if (status != EXIT_SUCCESS)
        return status;
    catch_signals(&launch); /* not sooner, since only a signal ends the wait for a FIFO's reader */
    if (setup_connect(&recording, &interruption) && !interruption) {
        status = run_program(&recording, &launch);
    } else {
        run_finish(&recording);
        status = interruption ? 128 + interruption : EXIT_FAILURE;
    }
    run_close(&recording);
    return status;
}
