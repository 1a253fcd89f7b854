#include "record/output.h"

#include "platform/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PIPE = 16 << 20, USUAL_PIPE = 64 << 10 };

static const char *advice(int error) {
    switch (error) {
    case ENOENT:
        return "; make its folder first";
    case ENOSPC:
    case EDQUOT:
        return "; the disk is full, so free some space or record elsewhere";
    case EPIPE:
        return "; the program that read the pipe has closed it";
    case EEXIST:
        return "; choose another name, or ask to overwrite it";
    default:
        return "";
    }
}

static gltap_status fail(const char *path, int error) {
    if (strcmp(path, "-") == 0)
        return FAIL(GLTAP_ERR_IO, "cannot write to standard output: %s%s", strerror(error),
                    advice(error));
    return FAIL(GLTAP_ERR_IO, "cannot write '%.800s': %s%s", path, strerror(error), advice(error));
}

/* Leaves the cause in errno. A pipe or a character device has no contents to lose. */
static int open_path(const char *path, bool overwrite, bool *created) {
    const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
    int descriptor = open(path, flags | O_CREAT | O_EXCL, 0666);
    *created = descriptor >= 0;
    if (*created || errno != EEXIST)
        return descriptor;
    struct stat status;
    if (overwrite ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)))
        return open(path, flags | O_CREAT, 0666);
    errno = EEXIST;
    return -1;
}

/* With the usual buffer, a 4K frame takes some two hundred turns between writer and reader. */
static void enlarge_pipe(int descriptor) {
#ifdef F_SETPIPE_SZ
    const int now = fcntl(descriptor, F_GETPIPE_SZ);
    for (int size = LARGEST_PIPE; size > now && size > USUAL_PIPE; size /= 2)
        if (fcntl(descriptor, F_SETPIPE_SZ, size) >= 0)
            return;
#else
    (void)descriptor;
#endif
}

gltap_status gltap_output_open(struct output *output, const char *path, bool overwrite) {
    struct output made = {.borrowed = strcmp(path, "-") == 0, .total = output->total};
    if (made.borrowed && isatty(STDOUT_FILENO))
        return FAIL(GLTAP_ERR_IO, "standard output is a terminal; pipe the video into a program, "
                                  "or name a file");
    made.path = strdup(path);
    if (!made.path)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    made.descriptor = made.borrowed ? STDOUT_FILENO : open_path(path, overwrite, &made.created);
    struct stat status;
    if (made.descriptor < 0 || fstat(made.descriptor, &status) != 0) {
        gltap_status failure = fail(path, errno);
        free(made.path);
        return failure;
    }
    made.seekable = S_ISREG(status.st_mode) && !made.borrowed;
    if (S_ISFIFO(status.st_mode))
        enlarge_pipe(made.descriptor);
    *output = made;
    return GLTAP_OK;
}

gltap_status gltap_output_begin(struct output *output) {
    if (!output->begun && output->seekable && !output->created &&
        ftruncate(output->descriptor, 0) != 0)
        return fail(output->path, errno);
    output->begun = true;
    return GLTAP_OK;
}

/* Returns 0 or an errno. */
static int write_all(struct output *output, int64_t offset, struct iovec *parts, int count) {
    while (count > 0) {
        ssize_t result = output->seekable ? pwritev(output->descriptor, parts, count, offset)
                                          : writev(output->descriptor, parts, count);
        if (result < 0 && errno != EINTR && errno != EAGAIN)
            return errno;
        if (result < 0) {
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
            continue;
        }
        offset += result;
        if (offset > output->size) {
            output->total += (uint64_t)(offset - output->size);
            output->size = offset;
        }
        size_t done = (size_t)result;
        for (; count > 0 && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
        if (count > 0)
            *parts = (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
    }
    return 0;
}

/* A closed pipe and a size limit signal the thread that writes. So that thread holds the signals
 * back meanwhile, and takes away the one that it caused. */
static gltap_status write_quietly(struct output *output, int64_t offset, struct iovec *parts,
                                  int count) {
    gltap_status status = gltap_output_begin(output);
    if (status != GLTAP_OK)
        return status;
    sigset_t ours, previous, waiting;
    sigemptyset(&ours);
    sigaddset(&ours, SIGPIPE);
    sigaddset(&ours, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &ours, &previous);
    sigpending(&waiting);

    const int error = write_all(output, offset, parts, count);
    const int caused = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (caused && !sigismember(&waiting, caused)) {
        sigemptyset(&ours);
        sigaddset(&ours, caused);
        while (sigtimedwait(&ours, NULL, &(struct timespec){0}) < 0 && errno == EINTR)
            continue;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error ? fail(output->path, error) : GLTAP_OK;
}

gltap_status gltap_output_gather(struct output *output, struct iovec *parts, int count) {
    return write_quietly(output, output->size, parts, count);
}

gltap_status gltap_output_write(struct output *output, int64_t offset, const void *bytes,
                                size_t size) {
    return write_quietly(output, offset, &(struct iovec){(void *)bytes, size}, 1);
}

/* The application may have changed its folder, or put another file in this one's place. */
static bool is_at_its_path(const struct output *output) {
    struct stat named, held;
    return lstat(output->path, &named) == 0 && fstat(output->descriptor, &held) == 0 &&
           named.st_dev == held.st_dev && named.st_ino == held.st_ino;
}

gltap_status gltap_output_close(struct output *output, bool keep_empty) {
    if (!output->path)
        return GLTAP_OK;
    if (output->seekable && output->size > output->whole_size &&
        ftruncate(output->descriptor, output->whole_size) == 0)
        output->total -= (uint64_t)(output->size - output->whole_size);
    const bool unwanted =
        output->created && !output->whole_size && !keep_empty && is_at_its_path(output);
    /* A network file system may report a full disk only now. */
    gltap_status status = GLTAP_OK;
    if (!output->borrowed && close(output->descriptor) != 0 && errno != EINTR)
        status = fail(output->path, errno);
    if (unwanted)
        unlink(output->path);
    free(output->path);
    *output = (struct output){.total = output->total};
    return status;
}
