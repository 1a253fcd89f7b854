#include "tools/output.h"

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool complain(const output *out) {
    warn("%s: cannot write '%s'", out->option, out->path);
    return false;
}

bool output_open(output *out, const char *option, const char *path) {
    *out = (output){.option = option, .path = path};
    if (strcmp(path, "-") == 0) {
        out->file = stdout;
        return true;
    }
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    out->created = descriptor >= 0;
    if (!out->created)
        descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
    if (descriptor >= 0)
        out->file = fdopen(descriptor, "w");
    return out->file || complain(out);
}

bool output_clashes(const output *one, const output *other) {
    struct stat first, second;
    if (!one->file || !other->file || fstat(fileno(one->file), &first) != 0 ||
        fstat(fileno(other->file), &second) != 0)
        return false;
    return one->file == other->file || (first.st_dev == second.st_dev &&
                                        first.st_ino == second.st_ino && !S_ISCHR(first.st_mode));
}

bool output_begin(output *out) {
    struct stat status;
    const int descriptor = fileno(out->file);
    if (out->file == stdout || (fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)))
        return true;
    return ftruncate(descriptor, 0) == 0 || complain(out);
}

bool output_end(output *out) {
    bool written = fflush(out->file) == 0 && !ferror(out->file);
    if (out->file != stdout)
        written = fclose(out->file) == 0 && written;
    out->file = NULL;
    return written || complain(out);
}

void output_abandon(output *out) {
    if (!out->file || out->file == stdout)
        return;
    /* A recorded program may have written a file of that name since. */
    struct stat status;
    const bool empty = stat(out->path, &status) == 0 && status.st_size == 0;
    fclose(out->file);
    out->file = NULL;
    if (out->created && empty)
        unlink(out->path);
}
