/* Bytes into a file, a pipe or a device, with errors that name it and no signal. */
#ifndef GLTAP_RECORD_OUTPUT_H
#define GLTAP_RECORD_OUTPUT_H

#include <gltap/gltap.h>

#include <sys/uio.h>

/* Zeroed, it is closed. */
struct output {
    char *path; /* NULL while it is closed */
    int descriptor;
    bool borrowed; /* standard output, which stays open */
    bool seekable; /* a regular file of our own */
    bool created, begun;
    int64_t size;
    int64_t whole_size; /* where the last complete frame ends */
    uint64_t total;     /* bytes of every file that this has been */
};

/* "-" is standard output. A file that `overwrite` lets in keeps its contents until it is begun. */
gltap_status gltap_output_open(struct output *output, const char *path, bool overwrite);

/* Empties the file. The first write does it too. */
gltap_status gltap_output_begin(struct output *output);

/* Appends, and uses `parts` up. There may be IOV_MAX of them. */
gltap_status gltap_output_gather(struct output *output, struct iovec *parts, int count);
/* `offset` is the output's size unless it is seekable. */
gltap_status gltap_output_write(struct output *output, int64_t offset, const void *bytes,
                                size_t size);

/* Says that the file is good up to here. Closing cuts off what comes after. */
static inline void output_keep(struct output *output) {
    output->whole_size = output->size;
}

/* A file that we made and never wrote to is removed, unless `keep_empty`. */
gltap_status gltap_output_close(struct output *output, bool keep_empty);

#endif
