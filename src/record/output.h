/* A recording's bytes, into a file, a pipe or a device. It adds two things to platform/file.h:
 * errors that name the file and the way out, and a file that ends on a whole frame. */
#ifndef GLTAP_RECORD_OUTPUT_H
#define GLTAP_RECORD_OUTPUT_H

#include "platform/file.h"

#include <gltap/gltap.h>

#include <stdatomic.h>

/* The time that a recording's outputs take. Any thread may read it. */
struct output_meter {
    atomic_int waiting; /* how many threads are inside the system's calls now */
    _Atomic int64_t total_ns;
};

/* With a meter and the rest zeroed, it is closed. It may be opened again, for the next of a series
 * of files. */
struct output {
    struct file file;
    struct output_meter *meter;
    bool begun;
    int64_t whole_size;    /* where the last complete frame ends */
    uint64_t closed_bytes; /* of the earlier files in the series */
};

/* Sets the last error to say that `path` cannot be written, and sets errno to `error`. */
gltap_status gltap_output_fail(const char *path, int error);

/* "-" is standard output. A file that `overwrite` lets in keeps its contents until it is begun. */
gltap_status gltap_output_open(struct output *output, const char *path, bool overwrite);

/* Empties the file. The first write does it too. */
gltap_status gltap_output_begin(struct output *output);

/* Appends up to IOV_MAX parts, and changes `parts` on the way. */
gltap_status gltap_output_gather(struct output *output, struct iovec *parts, int count);
/* Unless the file is seekable, `offset` must be its size. */
gltap_status gltap_output_write(struct output *output, int64_t offset, const void *bytes,
                                size_t size);

/* Passes on the status of a write. If that succeeded, the file is good up to its present end.
 * Closing cuts off whatever follows the last such point. */
static inline gltap_status output_keep(struct output *output, gltap_status status) {
    if (status == GLTAP_OK)
        output->whole_size = output->file.size;
    return status;
}

static inline uint64_t output_total(const struct output *output) {
    return output->closed_bytes + (uint64_t)output->file.size;
}

/* A file that we made and never wrote to is removed, unless `keep_empty`. */
gltap_status gltap_output_close(struct output *output, bool keep_empty);

/* Writes one whole file of a series, and closes it. It opens `path` unless `output` is open. */
gltap_status gltap_output_save(struct output *output, const char *path, bool overwrite,
                               const void *bytes, size_t size);

#endif
