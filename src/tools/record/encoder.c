#include "tools/record/encoder.h"

#include <err.h>
#include <string.h>

static void check(struct encoder *encoder, gltap_status status) {
    if (status >= GLTAP_OK || encoder->failed)
        return;
    text_add(&encoder->error, "%s", gltap_last_error());
    encoder->failed = true;
}

/* Gives a parcel, or else a moment until which the window was still. False at the end. */
static bool await_work(struct encoder *encoder, struct parcel **parcel, int64_t *still_ns) {
    pthread_mutex_lock(&encoder->mutex);
    while (!encoder->count && !encoder->still_ns && !encoder->ending)
        pthread_cond_wait(&encoder->changed, &encoder->mutex);
    *parcel = NULL;
    *still_ns = 0;
    if (encoder->count) {
        *parcel = encoder->queue[encoder->first];
        encoder->first = (encoder->first + 1) % CHANNEL_MOST_SLOTS;
        encoder->count--;
    } else {
        *still_ns = encoder->still_ns;
        encoder->still_ns = 0;
    }
    pthread_mutex_unlock(&encoder->mutex);
    return *parcel || *still_ns;
}

static void write_parcel(struct encoder *encoder, struct parcel *parcel) {
    /* A copy, because the parcel may be released and refilled during the write. */
    const gltap_frame frame = parcel->frame;
    check(encoder, gltap_writer_write(encoder->writer, &frame, receiver_release, parcel));
}

static void *write_parcels(void *user) {
    struct encoder *encoder = user;
    bool empty = true;
    struct parcel *parcel;
    for (int64_t still_ns; await_work(encoder, &parcel, &still_ns); empty &= !parcel) {
        if (parcel)
            write_parcel(encoder, parcel);
        else
            check(encoder, gltap_writer_advance(encoder->writer, still_ns));
    }
    /* With no frame, closing the writer would replace an existing file with an empty video. */
    if (!empty)
        check(encoder, gltap_writer_close(encoder->writer, &encoder->stats));
    encoder->stats.left_out += encoder->thinned;
    encoder->done = true;
    receiver_wake(encoder->receiver);
    return NULL;
}

bool encoder_start(struct encoder *encoder, struct receiver *receiver) {
    encoder->receiver = receiver;
    pthread_mutex_init(&encoder->mutex, NULL);
    pthread_cond_init(&encoder->changed, NULL);
    const int error = pthread_create(&encoder->thread, NULL, write_parcels, encoder);
    if (error)
        warnx("cannot start the encoder's thread: %s", strerror(error));
    return !error;
}

/* A program that swaps far faster than the file's rate would fill every slot during one encode.
 * Frames half a step apart are enough for the writer, as long as the newest is among them. */
static void thin_queue(struct encoder *encoder, int64_t next_ns) {
    if (encoder->count && next_ns - encoder->before_ns < encoder->step_ns / 2) {
        receiver_release(encoder->queue[(encoder->first + --encoder->count) % CHANNEL_MOST_SLOTS]);
        encoder->thinned++;
    } else {
        encoder->before_ns = encoder->last_ns;
    }
    encoder->last_ns = next_ns;
}

/* The queue cannot overflow, because a parcel is not handed out again while it is held. */
void encoder_add(struct encoder *encoder, struct parcel *parcel) {
    pthread_mutex_lock(&encoder->mutex);
    thin_queue(encoder, parcel->frame.submit_ns);
    encoder->queue[(encoder->first + encoder->count++) % CHANNEL_MOST_SLOTS] = parcel;
    pthread_cond_signal(&encoder->changed);
    pthread_mutex_unlock(&encoder->mutex);
}

void encoder_advance(struct encoder *encoder, int64_t moment_ns) {
    pthread_mutex_lock(&encoder->mutex);
    encoder->still_ns = moment_ns;
    pthread_cond_signal(&encoder->changed);
    pthread_mutex_unlock(&encoder->mutex);
}

void encoder_end(struct encoder *encoder) {
    pthread_mutex_lock(&encoder->mutex);
    encoder->ending = true;
    pthread_cond_signal(&encoder->changed);
    pthread_mutex_unlock(&encoder->mutex);
}

void encoder_join(struct encoder *encoder) {
    encoder_end(encoder);
    pthread_join(encoder->thread, NULL);
}
