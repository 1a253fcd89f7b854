/* The program and all that it has started. They stay in our process group, so that the terminal
 * works as it would without us, and are found by their parentage instead. */
#ifndef GLTAP_TOOLS_RECORD_FAMILY_H
#define GLTAP_TOOLS_RECORD_FAMILY_H

#include <stdbool.h>
#include <sys/types.h>

enum { MOST_STRANGERS = 64 };

typedef struct family {
    pid_t program;
    bool ended; /* the program itself has */
    int status; /* then its exit status, or 128 plus its signal */
    /* Children that we had before, as a shell leaves for `-o >(command)`. */
    pid_t strangers[MOST_STRANGERS];
    int stranger_count;
} family;

/* Call it before the program starts. Orphans then become our children. */
void family_begin(family *all);

/* Collects those that have ended, without waiting. */
void family_reap(family *all);

/* Sends each a signal, which may be 0, and returns whether there were any. */
bool family_signal(const family *all, int number);

#endif
