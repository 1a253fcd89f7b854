#include "core/tap/crew.h"
#include "core/cpu/cpu.h"
#include "platform/cpus.h"
#include "platform/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 5, PIECE = 32 << 10 };
/* A smaller copy stays in the cache, where its reader will want it. */
enum { SMALLEST_STREAMED = 16 << 20 };
/* If the GPU is busy for longer than this, the threads sleep until the copy begins. */
#define LONGEST_WATCH (2 * MILLISECOND)

struct crew {
    struct mutex mutex;
    struct condition called;
    uint64_t calls;
    bool stopping;
    _Atomic int64_t watch_until;

    /* These do not change while a piece is unfinished. */
    uint8_t *to;
    const uint8_t *from;
    size_t size;
    _Atomic size_t untaken, unfinished;

    struct thread threads[MOST_THREADS];
};

static void copy_part(uint8_t *to, const uint8_t *from, size_t size, size_t whole) {
    if (whole < SMALLEST_STREAMED)
        memcpy(to, from, size);
    else
        gltap_cpu_copy(gltap_cpu_level(), to, from, size);
}

static void copy_pieces(struct crew *crew) {
    size_t left = crew->untaken;
    while (left) {
        if (!atomic_compare_exchange_weak(&crew->untaken, &left, left - 1))
            continue;
        const size_t offset = (left - 1) * PIECE;
        const size_t rest = crew->size - offset;
        copy_part(crew->to + offset, crew->from + offset, rest < PIECE ? rest : PIECE, crew->size);
        crew->unfinished--;
        left = crew->untaken;
    }
}

static bool await_call(struct crew *crew, uint64_t *answered) {
    gltap_lock(&crew->mutex);
    while (crew->calls == *answered && !crew->stopping)
        gltap_condition_wait(&crew->called, &crew->mutex, NEVER);
    *answered = crew->calls;
    bool running = !crew->stopping;
    gltap_unlock(&crew->mutex);
    return running;
}

static void help(void *user) {
    struct crew *crew = user;
    uint64_t answered = 0;
    while (await_call(crew, &answered))
        while (gltap_now_ns() < crew->watch_until)
            copy_pieces(crew);
}

struct crew *gltap_crew_start(void) {
    /* Half of the CPUs are left to the application's other threads. */
    const int spare = gltap_cpu_count() / 2;
    struct crew *crew = spare ? calloc(1, sizeof *crew) : NULL;
    if (!crew)
        return NULL;
    gltap_mutex_init(&crew->mutex);
    gltap_condition_init(&crew->called);
    /* A thread that does not start only leaves more for the others. */
    for (int i = 0; i < spare && i < MOST_THREADS; i++)
        gltap_thread_start(&crew->threads[i], "gltap-copy", help, crew);
    return crew;
}

static void call(struct crew *crew, bool stopping) {
    gltap_lock(&crew->mutex);
    crew->calls++;
    crew->stopping = stopping;
    gltap_unlock(&crew->mutex);
    gltap_condition_wake_all(&crew->called);
}

void gltap_crew_stop(struct crew *crew) {
    if (!crew)
        return;
    call(crew, true);
    for (int i = 0; i < MOST_THREADS; i++)
        gltap_thread_join(&crew->threads[i]);
    gltap_condition_destroy(&crew->called);
    gltap_mutex_destroy(&crew->mutex);
    free(crew);
}

void gltap_crew_stand_by(struct crew *crew) {
    if (!crew)
        return;
    const int64_t now = gltap_now_ns();
    if (atomic_exchange(&crew->watch_until, now + LONGEST_WATCH) <= now)
        call(crew, false);
}

void gltap_crew_stand_down(struct crew *crew) {
    if (crew)
        crew->watch_until = 0;
}

void gltap_crew_copy(struct crew *crew, void *to, const void *from, size_t size) {
    if (!crew || size <= PIECE) {
        copy_part(to, from, size, size);
        return;
    }
    crew->to = to;
    crew->from = from;
    crew->size = size;
    crew->untaken = crew->unfinished = (size + PIECE - 1) / PIECE;
    gltap_crew_stand_by(crew);
    copy_pieces(crew);
    while (crew->unfinished)
        continue;
}
