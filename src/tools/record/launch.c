#include "tools/record/launch.h"

#include "tools/hook/channel.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int cannot_start(const char *program, int error) {
    const bool searched = error == ENOENT && !strchr(program, '/');
    warnx("cannot run '%s': %s", program,
          searched ? "it is not on PATH; for a program in this folder, put ./ before its name"
                   : strerror(error));
    return error == ENOENT || error == ENOTDIR ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* These two return what exec would set errno to, or 0. */
static int check_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static int check_program(const char *name) {
    const char *folders = getenv("PATH");
    if (strchr(name, '/') || !*name)
        return check_file(name);
    if (!folders)
        return 0;
    int error = ENOENT;
    for (bool more = true; more; folders++) {
        const int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folders, length ? "/" : "", name);
        const int found = check_file(path);
        if (!found)
            return 0;
        if (access(path, F_OK) == 0)
            error = found;
        folders += length;
        more = *folders == ':';
    }
    return error;
}

static int open_hook_folder(const char *from, const char *relative, char folder[PATH_MAX]) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", from, relative);
    const int descriptor = realpath(path, folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0 || (faccessat(descriptor, HOOK_FILE, R_OK, 0) == 0 &&
                           faccessat(descriptor, CAPTURE_FILE, R_OK, 0) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

static bool find_hook(char hook[PATH_MAX]) {
    char self[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) {
        warn("recording needs /proc, but cannot read /proc/self/exe");
        return false;
    }
    const char *from = dirname(self);
    int descriptor = open_hook_folder(from, HOOK_FOLDER_INSTALLED, folder);
    if (descriptor < 0)
        descriptor = open_hook_folder(from, HOOK_FOLDER_BUILT, folder);
    if (descriptor < 0) {
        warnx("%s/%s lacks " HOOK_FILE " or " CAPTURE_FILE
              "; install gltap again, or move its whole prefix together",
              from, HOOK_FOLDER_INSTALLED);
        return false;
    }
    /* LD_PRELOAD cannot quote a path, so keep such a folder open and name it by its descriptor. */
    if (strpbrk(folder, " :$") || snprintf(hook, PATH_MAX, "%s/" HOOK_FILE, folder) >= PATH_MAX)
        snprintf(hook, PATH_MAX, "/proc/%d/fd/%d/" HOOK_FILE, getpid(), descriptor);
    else
        close(descriptor);
    return true;
}

int launch_prepare(struct launch *launch, char **command) {
    *launch = (struct launch){.command = command};
    sigprocmask(SIG_BLOCK, NULL, &launch->blocked);
    sigemptyset(&launch->ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&launch->ignored, number);
    }
    const int error = check_program(command[0]);
    if (error)
        return cannot_start(command[0], error);
    return find_hook(launch->hook) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool prepend(const char *variable, const char *first) {
    const char *rest = getenv(variable);
    char *value;
    if (asprintf(&value, "%s%s%s", first, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;
    const bool set = setenv(variable, value, 1) == 0;
    free(value);
    return set;
}

/* Our hook goes first, because another hook's dlsym may not pass look-ups on. AddressSanitizer
 * refuses to run unless it is first, so turn that check off: we replace none of its functions. */
static bool set_environment(const struct launch *launch, const char *channel_address) {
    return prepend("LD_PRELOAD", launch->hook) &&
           prepend("ASAN_OPTIONS", "verify_asan_link_order=0") &&
           setenv(CHANNEL_VARIABLE, channel_address, 1) == 0;
}

static _Noreturn void become_program(const struct launch *launch, int error_pipe) {
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&launch->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &launch->blocked, NULL);
    if (launch->spare_standard_output)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (launch->detached)
        setsid();
    execvp(launch->command[0], launch->command);
    const int error = errno;
    _exit(write(error_pipe, &error, sizeof error) < 0 ? EXIT_FAILURE : EXIT_NOT_FOUND);
}

int launch_start(const struct launch *launch, const char *channel_address, pid_t *process) {
    int ends[2];
    if (!set_environment(launch, channel_address) || pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(launch->command[0], errno);
    /* No handler of ours may run in the child. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    *process = fork();
    if (*process == 0)
        become_program(launch, ends[1]);
    int error = *process < 0 ? errno : 0;
    close(ends[1]);
    if (!error && read(ends[0], &error, sizeof error) > 0)
        waitpid(*process, NULL, 0);
    close(ends[0]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? cannot_start(launch->command[0], error) : EXIT_SUCCESS;
}
