#include "tools/record/replays.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static atomic_bool asked;

static void on_signal(int number) {
    (void)number;
    asked = true;
}

void replays_catch_signal(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void replays_begin(struct replays *replays, const struct request *request, gltap_writer *writer) {
    replays->request = request;
    replays->writer = request->video.replay_ns ? writer : NULL;
}

void replays_announce(const struct replays *replays) {
    if (replays->writer)
        warnx("`kill -USR1 %ld` saves the last %g s", (long)getpid(),
              (double)replays->request->video.replay_ns / 1e9);
}

/* The length of the path without its extension, if that is the container's; or else 0. */
static int stem_length(const char *path, const char *container) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot + 1, container) == 0 ? (int)(dot - path) : 0;
}

static gltap_status save_to_free_name(struct replays *replays, const char *container,
                                      char path[PATH_MAX]) {
    const char *video_path = replays->request->video_path;
    const int length = stem_length(video_path, container);
    gltap_status status;
    do {
        snprintf(path, PATH_MAX, "%.*s%sreplay-%03d.%s", length, length ? video_path : "",
                 length ? "-" : "", ++replays->number, container);
        status = gltap_writer_save_replay(replays->writer, path);
    } while (status == GLTAP_ERR_IO && errno == EEXIST);
    replays->number -= status != GLTAP_OK;
    return status;
}

static void save(void *user) {
    struct replays *replays = user;
    gltap_record_stats stats = {0};
    gltap_writer_get_stats(replays->writer, &stats);
    char path[PATH_MAX];
    const gltap_status status = save_to_free_name(replays, stats.container, path);
    const bool cut_short = stats.replay_ns < replays->request->video.replay_ns &&
                           stats.replay_ns < stats.duration_ns - 2 * SECOND;
    if (status == GLTAP_OK)
        text_add(&replays->outcome, "saved the last %.1f s to '%s'%s",
                 (double)stats.replay_ns / 1e9, path,
                 cut_short ? "; for more, raise --replay-memory" : "");
    else
        text_add(&replays->outcome, "the replay was not saved: %s", gltap_last_error());
    replays->saved += status == GLTAP_OK;
    replays->failed += status != GLTAP_OK && status != GLTAP_ERR_STATE;
    replays->saving = false;
}

static void await_outcome(struct replays *replays, const progress *line) {
    gltap_thread_join(&replays->thread);
    if (!*replays->outcome.bytes)
        return;
    progress_clear(line);
    warnx("%s", replays->outcome.bytes);
    replays->outcome = (text){0};
}

void replays_update(struct replays *replays, const progress *line) {
    if (replays->saving)
        return;
    await_outcome(replays, line);
    if (!atomic_exchange(&asked, false))
        return;
    if (!replays->writer) {
        text_add(&replays->outcome, "SIGUSR1 saves a replay, but %s",
                 replays->request->video.replay_ns ? "the recording has ended"
                                                   : "that needs --replay TIME");
        return;
    }
    replays->saving = true;
    if (gltap_thread_start(&replays->thread, "gltap-replay", save, replays) != GLTAP_OK)
        save(replays);
}

void replays_end(struct replays *replays, const progress *line) {
    await_outcome(replays, line);
    replays_update(replays, line);
    await_outcome(replays, line);
    replays->writer = NULL;
}

void replays_summarise(const struct replays *replays) {
    if (!replays->request->video.replay_ns)
        return;
    fprintf(stderr, "replay   %d saved", replays->saved);
    if (replays->failed)
        fprintf(stderr, ", %d failed", replays->failed);
    fputs(replays->saved || replays->failed ? "\n" : "; SIGUSR1 saves one while gltap runs\n",
          stderr);
}
