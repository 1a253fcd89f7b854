#include "tools/record/encoder.h"

#include <err.h>
#include <string.h>

static void check(struct encoder *encoder, gltap_status status) {
    if (status >= GLTAP_OK || encoder->failed)
        return;
    text_add(&encoder->error, "%s", gltap_last_error());
    encoder->failed = true;
}

static struct parcel *await_parcel(struct encoder *encoder) {
    pthread_mutex_lock(&encoder->mutex);
    while (!encoder->count && !encoder->ending)
        pthread_cond_wait(&encoder->changed, &encoder->mutex);
    struct parcel *parcel = NULL;
    if (encoder->count) {
        parcel = encoder->queue[encoder->first];
        encoder->first = (encoder->first + 1) % CHANNEL_MOST_SLOTS;
        encoder->count--;
    }
    pthread_mutex_unlock(&encoder->mutex);
    return parcel;
}

/* Y4M and bare files repeat and leave out frames, so only the writer knows how many there are. */
static bool is_full(const struct encoder *encoder) {
    gltap_record_stats stats;
    return encoder->frame_limit && gltap_writer_get_stats(encoder->writer, &stats) == GLTAP_OK &&
           stats.written + stats.repeated >= (uint64_t)encoder->frame_limit;
}

static void write_parcel(struct encoder *encoder, struct parcel *parcel) {
    /* A copy, because the parcel may be released and refilled during the write. */
    const gltap_frame frame = parcel->frame;
    if (is_full(encoder))
        receiver_release(parcel);
    else
        check(encoder, gltap_writer_write(encoder->writer, &frame, receiver_release, parcel));
}

static void *write_parcels(void *user) {
    struct encoder *encoder = user;
    bool empty = true;
    struct parcel *last = NULL;
    for (struct parcel *parcel; (parcel = await_parcel(encoder)); empty = false) {
        if (last)
            receiver_release(last);
        if (encoder->may_repeat) {
            last = parcel;
            last->held++;
        }
        write_parcel(encoder, parcel);
    }
    if (last && encoder->repeat_ns > last->frame.submit_ns) {
        last->frame.submit_ns = encoder->repeat_ns;
        write_parcel(encoder, last);
    } else if (last) {
        receiver_release(last);
    }
    /* With no frame, closing the writer would replace an existing file with an empty video. */
    if (!empty)
        check(encoder, gltap_writer_close(encoder->writer, &encoder->stats));
    encoder->done = true;
    receiver_wake(encoder->receiver);
    return NULL;
}

bool encoder_start(struct encoder *encoder, int64_t frame_limit, struct receiver *receiver) {
    encoder->frame_limit = frame_limit;
    encoder->receiver = receiver;
    pthread_mutex_init(&encoder->mutex, NULL);
    pthread_cond_init(&encoder->changed, NULL);
    const int error = pthread_create(&encoder->thread, NULL, write_parcels, encoder);
    if (error)
        warnx("cannot start the encoder's thread: %s", strerror(error));
    return !error;
}

/* The queue cannot overflow, because a parcel is not handed out again while it is held. */
void encoder_add(struct encoder *encoder, struct parcel *parcel) {
    pthread_mutex_lock(&encoder->mutex);
    encoder->queue[(encoder->first + encoder->count++) % CHANNEL_MOST_SLOTS] = parcel;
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
