/* Starting the program with the hook in it. Calls that fail say why on standard error. */
#ifndef GLTAP_TOOLS_RECORD_LAUNCH_H
#define GLTAP_TOOLS_RECORD_LAUNCH_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct launch {
    char **command;
    char hook[PATH_MAX];        /* a path that LD_PRELOAD can hold */
    bool spare_standard_output; /* send the program's to standard error */
    bool detached;              /* out of reach of the terminal's Ctrl-C and hang-up */
    sigset_t ignored, blocked;  /* as they were when we started; the program gets these */
};

/* Finds the program and the hook, so that no file is touched for a mistyped name. Call it before
 * changing any signal. Returns an exit status. */
int launch_prepare(struct launch *launch, char **command);

/* Returns an exit status. */
int launch_start(const struct launch *launch, const char *channel_address, pid_t *process);

#endif
