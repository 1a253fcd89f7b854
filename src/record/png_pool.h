/* Threads that compress PNGs side by side, and write them in order. So a failure or a kill leaves
 * no gap in the numbers. Use one thread at a time to call it. */
#ifndef GLTAP_RECORD_PNG_POOL_H
#define GLTAP_RECORD_PNG_POOL_H

#include "record/output.h"
#include "record/picture.h"

struct png_pool;

/* Of the files that are complete. */
struct png_totals {
    uint64_t files, bytes;
};

/* `layout` is that of every picture. With `live`, it leaves the application a CPU. */
gltap_status gltap_png_pool_open(const gltap_frame *layout, bool live, bool overwrite,
                                 struct png_pool **pool);

/* Waits for a free thread, and gives it a copy of the picture. If `output` is open, the pool takes
 * its file. If not, the pool opens `path` when that file's turn comes.
 * Returns the first failure of any picture so far. No file is written after that one. */
gltap_status gltap_png_pool_add(struct png_pool *pool, const struct picture *picture,
                                const char *path, struct output *output);

/* Waits for every picture, and returns the first failure. */
gltap_status gltap_png_pool_drain(struct png_pool *pool);

struct png_totals gltap_png_pool_totals(struct png_pool *pool);

/* Drain it first. */
void gltap_png_pool_close(struct png_pool *pool);

#endif
