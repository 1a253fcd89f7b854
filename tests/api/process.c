#include "process.h"

#include "support/random.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void nap(int64_t duration_ns) {
    nanosleep(&(struct timespec){duration_ns / SECOND, duration_ns % SECOND}, NULL);
}

static void give_up(int signal_number) {
    static const char message[] = "[  FAILED  ] watchdog: the test hangs\n";
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 1 : 128 + signal_number);
}

void watchdog_feed(void) {
    signal(SIGALRM, give_up);
    alarm((unsigned)test_setting("GLTAP_TEST_WATCHDOG", 120));
}

int scaled_count(int count) {
    int scaled = (int)((uint64_t)count * test_setting("GLTAP_TEST_PERCENT", 100) / 100);
    return scaled < 2 ? 2 : scaled;
}

int scaled_step(void) {
    int share = scaled_count(100);
    return share < 100 ? 100 / share : 1;
}

static bool has_tap_threads(void) {
    glob_t names = {0};
    bool found = false;
    glob("/proc/self/task/*/comm", 0, NULL, &names);
    for (size_t index = 0; index < names.gl_pathc && !found; index++) {
        char name[16] = "";
        FILE *file = fopen(names.gl_pathv[index], "r");
        /* One that has just ended may have started another, which the list lacks. */
        found =
            !file || !fgets(name, sizeof name, file) || !strncmp(name, "gltap-", strlen("gltap-"));
        if (file)
            fclose(file);
    }
    globfree(&names);
    return found;
}

bool await_no_tap_threads(void) {
    for (int naps = 0; naps < 10000; naps++, nap(MILLISECOND))
        if (!has_tap_threads())
            return true;
    return false;
}

pid_t child_start(int (*body)(void *user), void *user) {
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        abort();
    if (child)
        return child;
    /* cmocka would otherwise carry on with the parent's tests after a failure or a crash here. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++)
        signal(faults[index], SIG_DFL);
    watchdog_feed();
    int status = body(user);
    fflush(NULL);
    _exit(status);
}

int child_wait(pid_t child) {
    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
