#include "tools/record/encoder.h"

#include <err.h>
#include <string.h>

static void check(encoder *file, gltap_status status) {
    if (status >= GLTAP_OK || file->failed)
        return;
    text_add(&file->error, "%s", gltap_last_error());
    file->failed = true;
}

static parcel *await_parcel(encoder *file) {
    pthread_mutex_lock(&file->mutex);
    while (!file->count && !file->ending)
        pthread_cond_wait(&file->changed, &file->mutex);
    parcel *pixels = NULL;
    if (file->count) {
        pixels = file->queue[file->first];
        file->first = (file->first + 1) % CHANNEL_MOST_SLOTS;
        file->count--;
    }
    pthread_mutex_unlock(&file->mutex);
    return pixels;
}

/* A file that keeps to a rate takes frames a little early, so only the writer knows its length. */
static bool is_full(const encoder *file) {
    gltap_record_stats stats;
    return file->frame_limit && gltap_writer_get_stats(file->writer, &stats) == GLTAP_OK &&
           stats.written + stats.repeated >= (uint64_t)file->frame_limit;
}

static void write_parcel(encoder *file, parcel *pixels) {
    /* The release may come first, and the parcel then be filled again. */
    const gltap_frame frame = pixels->frame;
    if (is_full(file))
        receiver_release(pixels);
    else
        check(file, gltap_writer_write(file->writer, &frame, receiver_release, pixels));
}

static void *run(void *user) {
    encoder *file = user;
    bool empty = true;
    parcel *last = NULL;
    for (parcel *pixels; (pixels = await_parcel(file)); empty = false) {
        if (last)
            receiver_release(last);
        if (file->may_repeat) {
            last = pixels;
            last->held++;
        }
        write_parcel(file, pixels);
    }
    if (last && file->repeat_ns > last->frame.submit_ns) {
        last->frame.submit_ns = file->repeat_ns;
        write_parcel(file, last);
    } else if (last) {
        receiver_release(last);
    }
    /* Closing would put an empty video in the place of an old one. */
    if (!empty)
        check(file, gltap_writer_close(file->writer, &file->stats));
    file->done = true;
    receiver_wake(file->to_wake);
    return NULL;
}

bool encoder_start(encoder *file, int64_t frame_limit, receiver *to_wake) {
    file->frame_limit = frame_limit;
    file->to_wake = to_wake;
    pthread_mutex_init(&file->mutex, NULL);
    pthread_cond_init(&file->changed, NULL);
    const int error = pthread_create(&file->thread, NULL, run, file);
    if (error)
        warnx("cannot start the encoder's thread: %s", strerror(error));
    return !error;
}

/* There is room, since a parcel is not handed out again while it is held. */
void encoder_add(encoder *file, parcel *pixels) {
    pthread_mutex_lock(&file->mutex);
    file->queue[(file->first + file->count++) % CHANNEL_MOST_SLOTS] = pixels;
    pthread_cond_signal(&file->changed);
    pthread_mutex_unlock(&file->mutex);
}

void encoder_end(encoder *file) {
    pthread_mutex_lock(&file->mutex);
    file->ending = true;
    pthread_cond_signal(&file->changed);
    pthread_mutex_unlock(&file->mutex);
}

void encoder_join(encoder *file) {
    encoder_end(file);
    pthread_join(file->thread, NULL);
}
