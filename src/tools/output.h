/* A text file that a command-line option names, opened with the care of platform/file.h. Calls that
 * fail say why on standard error, and name the option. */
#ifndef GLTAP_TOOLS_OUTPUT_H
#define GLTAP_TOOLS_OUTPUT_H

#include "platform/file.h"

typedef struct output {
    const char *option, *path;
    FILE *file; /* NULL unless it is open; stdout if the path is "-" */
    struct file opened;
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
