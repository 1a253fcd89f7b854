#include "record/png_pool.h"

#include "platform/cpus.h"
#include "platform/error.h"
#include "platform/system.h"
#include "record/png.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A worker holds its copy of the picture, and the two frames of its encoder. */
enum { MOST_WORKERS = 32, FRAMES_A_WORKER = 3 };
#define MOST_MEMORY (UINT64_C(2) << 30)

/* A worker starts only when all those before it are busy, so an easy recording takes few. */
struct worker {
    struct png_pool *pool;
    struct thread thread;
    struct png_encoder *encoder;
    bool busy; /* under the mutex. While it is set, the rest belongs to the worker's thread. */

    uint64_t number;
    uint8_t *pixels;
    char *path;
    struct output output;
};

struct png_pool {
    gltap_frame layout;
    bool overwrite;
    int worker_count;
    struct worker workers[MOST_WORKERS];

    struct mutex mutex; /* for the rest */
    struct condition changed;
    uint64_t added, ended; /* pictures; the number of the one whose turn it is, is `ended` */
    bool closing;
    struct png_totals totals;
    gltap_status failure;
    char message[ERROR_SIZE];
};

static gltap_status no_memory(void) {
    return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a PNG");
}

/* ---- The workers' threads ---- */

/* Returns whether the file is still wanted. */
static bool await_turn(const struct worker *worker) {
    struct png_pool *pool = worker->pool;
    gltap_lock(&pool->mutex);
    while (pool->ended != worker->number)
        gltap_condition_wait(&pool->changed, &pool->mutex, NEVER);
    const bool wanted = pool->failure == GLTAP_OK;
    gltap_unlock(&pool->mutex);
    return wanted;
}

static gltap_status make_file(struct worker *worker, size_t *size) {
    const gltap_frame *layout = &worker->pool->layout;
    const uint8_t *file = gltap_png_encode(worker->encoder, worker->pixels, layout->width,
                                           layout->height, layout->planes[0].channels, size);
    const bool wanted = await_turn(worker);
    if (wanted && file)
        return gltap_output_save(&worker->output, worker->path, worker->pool->overwrite, file,
                                 *size);
    gltap_output_close(&worker->output, false);
    return no_memory(); /* if it was not wanted, an earlier failure is the one that counts */
}

/* Call it with the mutex held. */
static void end_turn(struct worker *worker, gltap_status status, size_t size) {
    struct png_pool *pool = worker->pool;
    if (status == GLTAP_OK) {
        pool->totals.files++;
        pool->totals.bytes += size;
    } else if (pool->failure == GLTAP_OK) {
        pool->failure = status;
        snprintf(pool->message, sizeof pool->message, "%s", gltap_last_error());
    }
    pool->ended++;
    worker->busy = false;
    gltap_condition_wake_all(&pool->changed);
}

static void work(void *user) {
    struct worker *worker = user;
    struct png_pool *pool = worker->pool;
    gltap_lower_thread_priority();
    gltap_lock(&pool->mutex);
    while (!pool->closing) {
        if (!worker->busy) {
            gltap_condition_wait(&pool->changed, &pool->mutex, NEVER);
            continue;
        }
        gltap_unlock(&pool->mutex);
        size_t size;
        const gltap_status status = make_file(worker, &size);
        gltap_lock(&pool->mutex);
        end_turn(worker, status, size);
    }
    gltap_unlock(&pool->mutex);
}

/* ---- The writer's thread ---- */

static int count_workers(size_t frame_size, bool live) {
    int count = gltap_cpu_count();
    /* A low priority does not protect the application from a quota, which stops every thread. */
    if (live && count > 2)
        count--;
    const uint64_t affordable = MOST_MEMORY / (FRAMES_A_WORKER * (uint64_t)frame_size);
    if ((uint64_t)count > affordable)
        count = affordable ? (int)affordable : 1;
    return count < MOST_WORKERS ? count : MOST_WORKERS;
}

gltap_status gltap_png_pool_open(const gltap_frame *layout, bool live, bool overwrite,
                                 struct png_pool **pool) {
    struct png_pool *made = *pool = calloc(1, sizeof *made);
    if (!made)
        return no_memory();
    made->layout = *layout;
    made->overwrite = overwrite;
    made->worker_count = count_workers(layout->size, live);
    gltap_mutex_init(&made->mutex);
    gltap_condition_init(&made->changed);
    return GLTAP_OK;
}

/* Waits until at most `count` pictures are unfinished, and returns the first failure. */
static gltap_status await_fewer(struct png_pool *pool, int count) {
    gltap_lock(&pool->mutex);
    while (pool->added - pool->ended > (uint64_t)count)
        gltap_condition_wait(&pool->changed, &pool->mutex, NEVER);
    const gltap_status failure = pool->failure;
    gltap_unlock(&pool->mutex);
    return failure == GLTAP_OK ? GLTAP_OK : FAIL(failure, "%s", pool->message);
}

static struct worker *first_free(struct png_pool *pool) {
    struct worker *worker = pool->workers;
    gltap_lock(&pool->mutex);
    while (worker->busy)
        worker++;
    gltap_unlock(&pool->mutex);
    return worker;
}

static gltap_status start_worker(struct png_pool *pool, struct worker *worker) {
    worker->pool = pool;
    worker->pixels = malloc(pool->layout.size);
    worker->encoder = gltap_png_open();
    if (!worker->pixels || !worker->encoder)
        return no_memory();
    return gltap_thread_start(&worker->thread, "gltap-png", work, worker);
}

/* If the system refuses another worker, the pool makes do with those that it has. */
static gltap_status await_worker(struct png_pool *pool, struct worker **worker) {
    for (;;) {
        TRY(await_fewer(pool, pool->worker_count - 1));
        *worker = first_free(pool);
        const gltap_status status = (*worker)->pool ? GLTAP_OK : start_worker(pool, *worker);
        if (status == GLTAP_OK || *worker == pool->workers)
            return status;
        pool->worker_count = (int)(*worker - pool->workers);
    }
}

gltap_status gltap_png_pool_add(struct png_pool *pool, const struct picture *picture,
                                const char *path, struct output *output) {
    struct worker *worker;
    TRY(await_worker(pool, &worker));
    free(worker->path);
    worker->path = strdup(path);
    if (!worker->path)
        return no_memory();
    gltap_picture_copy(picture, &worker->pixels, &(int){(int)pool->layout.planes[0].row_bytes});
    worker->output = (struct output){.file = output->file, .meter = output->meter};
    output->file = (struct file){0};

    gltap_lock(&pool->mutex);
    worker->number = pool->added++;
    worker->busy = true;
    gltap_condition_wake_all(&pool->changed);
    gltap_unlock(&pool->mutex);
    return GLTAP_OK;
}

gltap_status gltap_png_pool_drain(struct png_pool *pool) {
    return await_fewer(pool, 0);
}

struct png_totals gltap_png_pool_totals(struct png_pool *pool) {
    gltap_lock(&pool->mutex);
    const struct png_totals totals = pool->totals;
    gltap_unlock(&pool->mutex);
    return totals;
}

void gltap_png_pool_close(struct png_pool *pool) {
    gltap_lock(&pool->mutex);
    pool->closing = true;
    gltap_condition_wake_all(&pool->changed);
    gltap_unlock(&pool->mutex);
    for (struct worker *worker = pool->workers; worker < pool->workers + MOST_WORKERS; worker++) {
        gltap_thread_join(&worker->thread);
        gltap_png_close(worker->encoder);
        free(worker->pixels);
        free(worker->path);
    }
    gltap_condition_destroy(&pool->changed);
    gltap_mutex_destroy(&pool->mutex);
    free(pool);
}
