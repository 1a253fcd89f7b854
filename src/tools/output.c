#include "tools/output.h"

#include <err.h>

static bool complain(const output *out) {
    warn("%s: cannot write '%s'", out->option, out->path);
    return false;
}

bool output_open(output *out, const char *option, const char *path) {
    *out = (output){.option = option, .path = path};
    if (!gltap_file_open(&out->opened, path, true))
        return complain(out);
    out->file = gltap_file_stream(&out->opened);
    if (out->file)
        return true;
    complain(out);
    output_abandon(out);
    return false;
}

bool output_clashes(const output *one, const output *other) {
    return one->file && other->file && gltap_streams_clash(one->file, other->file);
}

bool output_begin(output *out) {
    return gltap_file_truncate(&out->opened, 0) || complain(out);
}

bool output_end(output *out) {
    out->file = NULL;
    return gltap_file_close(&out->opened, true) || complain(out);
}

void output_abandon(output *out) {
    out->file = NULL;
    gltap_file_close(&out->opened, false);
}
