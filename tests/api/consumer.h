/* A thread that acquires, checks and releases frames until the stream ends. */
#ifndef TEST_CONSUMER_H
#define TEST_CONSUMER_H

#include <gltap/gltap.h>
#include <pthread.h>
#include <stdatomic.h>

struct consumer {
    gltap *tap; /* NULL unless the thread has yet to be joined */
    bool (*check)(const gltap_frame *frame);
    pthread_t thread;
    atomic_int thread_id;
    atomic_int frames;
    /* Read these after joining. */
    int wrong; /* failed the check, came out of order, or could not be released */
    gltap_status end;
    char error[512];
};

void consumer_start(struct consumer *consumer, gltap *tap, bool (*check)(const gltap_frame *frame));
/* Returns once the thread is asleep inside acquire. */
void consumer_await_sleep(const struct consumer *consumer);
/* Does nothing if there is no thread. */
void consumer_join(struct consumer *consumer);

#endif
