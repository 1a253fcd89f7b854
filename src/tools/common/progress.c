#include "tools/common/progress.h"

#include <gltap/gltap.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_REST "\033[K"

static void schedule(progress *line) {
    line->next_ns = gltap_now_ns() + (line->terminal ? 200000000 : 2000000000);
}

/* A line that wraps can't be rewritten. */
static int terminal_room(void) {
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (known ? size.ws_col : 80) - 1;
}

progress progress_start(void) {
    const char *kind = getenv("TERM");
    progress line = {.terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0)};
    schedule(&line);
    return line;
}

bool progress_due(const progress *line) {
    return gltap_now_ns() >= line->next_ns;
}

void progress_show(progress *line, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (line->terminal)
        fprintf(stderr, "\r%.*s" ERASE_REST, terminal_room(), text);
    else
        fprintf(stderr, "%s\n", text);
    schedule(line);
}

void progress_clear(const progress *line) {
    if (line->terminal)
        fputs("\r" ERASE_REST, stderr);
}
