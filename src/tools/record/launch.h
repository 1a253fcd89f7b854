/* Starting the program with the hook in it. Calls that fail say why on standard error. */
#ifndef GLTAP_TOOLS_RECORD_LAUNCH_H
#define GLTAP_TOOLS_RECORD_LAUNCH_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

typedef struct launch {
    char **command;
    char hook[PATH_MAX]; /* fit for LD_PRELOAD */
    bool spare_standard_output;
    sigset_t ignored, blocked; /* when we started, and so in the program */
} launch;

/* Finds the program and the hook, so that no file is touched for a mistyped name. Call it before
 * changing any signal. Returns an exit status. */
int launch_prepare(launch *plan, char **command);

/* Returns an exit status. */
int launch_start(const launch *plan, const char *channel_address, pid_t *process);

#endif
