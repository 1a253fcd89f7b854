#include "tools/record/process_tree.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* 0 if there is no such process. */
static pid_t parent_of(pid_t process) {
    char path[32], line[256];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    /* "PID (NAME) STATE PARENT", where NAME may hold anything. */
    const char *rest = strrchr(line, ')');
    return rest && strlen(rest) > 4 ? (pid_t)strtol(rest + 4, NULL, 10) : 0;
}

/* The child of ours that this process is or descends from, or 0 if there is none. */
static pid_t branch_of(pid_t process) {
    const pid_t self = getpid();
    for (int depth = 0; process > 0 && depth < 256; depth++) {
        const pid_t parent = parent_of(process);
        if (parent == self)
            return process;
        process = parent;
    }
    return 0;
}

/* Returns 0 after the last process, and then closes the list. */
static pid_t next_process(DIR *list) {
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0)
            return process;
    }
    if (list)
        closedir(list);
    return 0;
}

static bool has_children(void) {
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void process_tree_begin(struct process_tree *tree) {
    *tree = (struct process_tree){0};
    DIR *list = has_children() ? opendir("/proc") : NULL;
    for (pid_t process; (process = next_process(list));) {
        if (tree->outsider_count < MOST_OUTSIDERS && branch_of(process))
            tree->outsiders[tree->outsider_count++] = process;
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
}

void process_tree_reap(struct process_tree *tree) {
    int how;
    for (pid_t process; (process = waitpid(-1, &how, WNOHANG)) > 0;) {
        if (process == tree->program && !tree->ended) {
            tree->ended = true;
            tree->status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
        }
    }
}

bool process_tree_has(const struct process_tree *tree, pid_t process) {
    const pid_t branch = branch_of(process);
    for (int i = 0; i < tree->outsider_count; i++) {
        if (tree->outsiders[i] == branch)
            return false;
    }
    return branch != 0;
}

bool process_tree_signal(const struct process_tree *tree, int number) {
    bool any = false;
    DIR *list = has_children() ? opendir("/proc") : NULL;
    for (pid_t process; (process = next_process(list));) {
        if (process_tree_has(tree, process) && kill(process, number) == 0)
            any = true;
    }
    return any;
}
