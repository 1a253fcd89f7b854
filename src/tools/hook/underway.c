#include "tools/hook/underway.h"

#include "platform/system.h"
#include "tools/hook/sender.h"

/* Several times the slots of any tap, so that a frame which is pushed out has long been lost. */
enum { CAPACITY = 128 };

static struct mutex mutex = MUTEX_INITIALIZER;
static struct channel_report drops[CAPACITY];
static uint64_t first, end;

static void report_first(void) {
    struct channel_report *drop = &drops[first++ % CAPACITY];
    drop->refused = true; /* so that neither the encoder nor the capture's speed is blamed */
    if (sender_wanted())
        sender_send(drop);
}

void underway_reset(void) {
    mutex = (struct mutex)MUTEX_INITIALIZER;
    first = end = 0;
}

void underway_add(const struct channel_report *drop) {
    gltap_lock(&mutex);
    if (end - first == CAPACITY)
        report_first();
    drops[end++ % CAPACITY] = *drop;
    gltap_unlock(&mutex);
}

void underway_take_back(void) {
    gltap_lock(&mutex);
    end--;
    gltap_unlock(&mutex);
}

void underway_arrived(uint64_t number) {
    gltap_lock(&mutex);
    while (first < end && drops[first % CAPACITY].number < number)
        report_first();
    first += first < end && drops[first % CAPACITY].number == number;
    gltap_unlock(&mutex);
}

void underway_give_up(void) {
    gltap_lock(&mutex);
    while (first < end)
        report_first();
    gltap_unlock(&mutex);
}
