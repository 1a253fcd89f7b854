/* The program and every process that it has started. They usually stay in our process group, so
 * that the terminal works as it would without us. We therefore find them by their parents. */
#ifndef GLTAP_TOOLS_RECORD_PROCESS_TREE_H
#define GLTAP_TOOLS_RECORD_PROCESS_TREE_H

#include <stdbool.h>
#include <sys/types.h>

enum { MOST_OUTSIDERS = 64 };

struct process_tree {
    pid_t program;
    bool ended; /* the program itself has ended */
    int status; /* then its exit status, or 128 plus its signal */
    /* Children that we had before the program. A shell leaves one for `-o >(command)`. */
    pid_t outsiders[MOST_OUTSIDERS];
    int outsider_count;
};

/* Call it before the program starts. Orphans then become our children. */
void process_tree_begin(struct process_tree *tree);

/* Reaps the processes that have ended, without waiting. */
void process_tree_reap(struct process_tree *tree);

/* From any thread. */
bool process_tree_has(const struct process_tree *tree, pid_t process);

/* Sends each process a signal, which may be 0. Returns whether there were any processes. */
bool process_tree_signal(const struct process_tree *tree, int number);

#endif
