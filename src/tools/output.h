/* A file that is opened before a long run, so that a bad path fails at once, and is left as it was
 * until there is something to put in it. Calls that fail say why on standard error. */
#ifndef GLTAP_TOOLS_OUTPUT_H
#define GLTAP_TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output {
    const char *option, *path;
    FILE *file; /* NULL unless it is open; stdout if the path is "-" */
    bool created;
} output;

bool output_open(output *out, const char *option, const char *path);

/* Whether writing one would spoil the other. */
bool output_clashes(const output *one, const output *other);

/* Empties the file, for writing. */
bool output_begin(output *out);

/* Closes it, and returns whether all that was written reached it. */
bool output_end(output *out);

/* Closes it unwritten, and removes it if output_open made it and it is empty. Does nothing if it is
 * not open. */
void output_abandon(output *out);

#endif
