/* A full disk, a closed pipe and a kill. Any signal that the library let through would end this
 * program, which leaves them all at their defaults. */
#include "clip.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const paths[] = {"a.mp4", "a.mov", "a.mkv", "a.webm", "a.y4m"};

static const char *container_of(const char *path) {
    return strchr(path, '.') + 1;
}

static void write_until_it_fails(struct clip *clip, const char *cause) {
    gltap_status status = GLTAP_OK;
    int number = 0;
    for (; status == GLTAP_OK && number < 5000; number++)
        status = clip_write(clip, number, sixtieths(number));
    judge_error(status, GLTAP_ERR_IO, cause);
    judge_error(clip_write(clip, number, sixtieths(number)), GLTAP_ERR_IO, cause);
    judge_error(clip_close(clip), GLTAP_ERR_IO, cause);
}

static void a_missing_folder_is_named(void **state) {
    (void)state;
    gltap_writer *writer;
    judge_error(gltap_writer_open("nowhere/a.y4m", NULL, &writer), GLTAP_ERR_IO,
                "'nowhere/a.y4m': No such file or directory; make its folder");
    judge_error(gltap_writer_open("nowhere/%d.png", NULL, &writer), GLTAP_ERR_IO, "folder");
    assert_int_equal(mkdir("folder.y4m", 0700), 0);
    judge_error(gltap_writer_open("folder.y4m", NULL, &writer), GLTAP_ERR_IO, "Is a directory");
    judge_skip_without_ffmpeg();
    judge_error(gltap_writer_open("nowhere/a.mp4", NULL, &writer), GLTAP_ERR_IO, "folder");
}

static void a_full_disk_is_named(void **state) {
    (void)state;
    static const char *const full[] = {"a.mp4", "a.mkv", "a.rgba"};
    struct clip clip;
    for (size_t i = 0; i < TEST_COUNT(full); i++) {
        if (!judge_can_write(full[i]))
            continue;
        clip_open(&clip, "/dev/full", (gltap_record_config){.container = container_of(full[i])}, 16,
                  16);
        write_until_it_fails(&clip, "the disk is full");
    }
    clip_open(&clip, "/dev/full", (gltap_record_config){.container = "y4m"}, 0, 0);
    judge_error(clip_close(&clip), GLTAP_ERR_IO, "the disk is full");
}

static void an_encoder_that_needs_an_end_gets_one(void **state) {
    (void)state;
    if (!judge_has_encoder("libsvtav1"))
        skip_because("this FFmpeg has no libsvtav1");
    const gltap_record_config config = {
        .container = "mkv", .encoder = "libsvtav1", .width = 64, .height = 64};
    struct clip clip;
    clip_open(&clip, "/dev/full", config, 64, 64);
    write_until_it_fails(&clip, "the disk is full");
    clip_open(&clip, "a.mkv", config, 64, 64);
    clip_fill(&clip, 0);
}

/* A limit on file size stands in for a disk that fills part of the way through a write. */
static void what_was_written_before_the_disk_filled_plays(void **state) {
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        if (!judge_can_write(paths[i]))
            continue;
        struct clip clip;
        clip_open(&clip, paths[i], (gltap_record_config){0}, 16, 16);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20001, usual.rlim_max}), 0);
        gltap_status status = GLTAP_OK;
        for (int number = 0; status == GLTAP_OK && number < 5000; number++)
            status = clip_write(&clip, number, sixtieths(number));
        const gltap_status closed = clip_close(&clip);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_int_equal(status, GLTAP_ERR_IO);
        judge_error(closed, GLTAP_ERR_IO, "File too large");

        const struct decoded seen = judge_rgba(paths[i]);
        assert_in_range(seen.count, clip.stats.written - 20, clip.stats.written);
        judge_number(&seen, seen.count - 1, seen.count - 1);
    }
}

static int open_reader(void) {
    unlink("pipe");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    return open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static void break_a_pipe(const char *container) {
    const int reader = open_reader();
    struct clip clip;
    clip_open(&clip, "pipe", (gltap_record_config){.container = container}, 16, 16);
    assert_true(fcntl(reader, F_GETPIPE_SZ) > 65536);
    close(reader);
    write_until_it_fails(&clip, "has closed it");
}

static void a_closed_pipe_raises_no_signal(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(paths); i++)
        if (judge_can_write(paths[i]))
            break_a_pipe(container_of(paths[i]));
    struct sigaction action;
    sigset_t signals;
    sigaction(SIGPIPE, NULL, &action);
    assert_true(action.sa_handler == SIG_DFL);
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    assert_false(sigismember(&signals, SIGPIPE));

    /* An application's own pending SIGPIPE stays. */
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    raise(SIGPIPE);
    break_a_pipe("y4m");
    assert_int_equal(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void every_container_streams_into_a_pipe(void **state) {
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        if (!judge_can_write(paths[i]))
            continue;
        close(open_reader());
        char command[64];
        snprintf(command, sizeof command, "cat pipe > %s", paths[i]);
        static child reader;
        child_start(&reader, command);
        struct clip clip;
        clip_open(&clip, "pipe", (gltap_record_config){.container = container_of(paths[i])}, 16,
                  16);
        clip_fill(&clip, 40);
        child_finish(&reader, 0);
        const struct decoded seen = judge_rgba(paths[i]);
        assert_int_equal(seen.count, 40);
        judge_number(&seen, 39, 39);
    }
}

static void a_killed_recording_plays_up_to_its_last_second(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * TEST_COUNT(paths); i++) {
        if (!judge_can_write(paths[i / 2]))
            continue;
        const pid_t process = fork();
        if (process == 0) {
            struct clip clip;
            clip_open(&clip, paths[i / 2], (gltap_record_config){.clock = i % 2}, 64, 48);
            for (int number = 0; number < 200; number++)
                clip_write(&clip, number, sixtieths(number));
            raise(SIGKILL);
        }
        int how;
        assert_int_equal(waitpid(process, &how, 0), process);
        assert_true(WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL);
        const struct decoded seen = judge_rgba(paths[i / 2]);
        assert_in_range(seen.count, i % 2 ? 140 : 180, 200);
        judge_number(&seen, 135, 135);
    }
}

static void encoders_threads_take_no_signals(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    struct clip clip;
    const gltap_record_config config = {.encoder_options = OPTIONS("threads=3"), .clock = 1};
    clip_open(&clip, "a.mp4", config, 320, 240);
    /* SIGINT is the second bit of the mask, so a thread that takes it has 0, 1, 4, 5... last. */
    const child *run = child_run(
        0, "cd /proc/%d/task; ls | wc -l; cat */status | grep -c '^SigBlk.*[014589cd]$'", getpid());
    assert_true(strncmp(run->output, "1\n", 2) != 0);
    child_said(run, "\n1\n");
    clip_fill(&clip, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_folder_is_named),
        cmocka_unit_test(a_full_disk_is_named),
        cmocka_unit_test(an_encoder_that_needs_an_end_gets_one),
        cmocka_unit_test(what_was_written_before_the_disk_filled_plays),
        cmocka_unit_test(a_closed_pipe_raises_no_signal),
        cmocka_unit_test(every_container_streams_into_a_pipe),
        cmocka_unit_test(a_killed_recording_plays_up_to_its_last_second),
        cmocka_unit_test(encoders_threads_take_no_signals),
    };
    signal(SIGPIPE, SIG_DFL); /* whatever started us may have ignored them */
    signal(SIGXFSZ, SIG_DFL);
    return judge_run(tests);
}
