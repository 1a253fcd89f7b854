/* The pictures that JPEG rows compress. They are drawn before the run, so that no figure includes
 * the drawing. */
#ifndef GLTAP_BENCH_PICTURES_H
#define GLTAP_BENCH_PICTURES_H

#include "tools/bench/settings.h"
#include "tools/common/graphics.h"

struct picture {
    GLuint texture, framebuffer;
    uint8_t *pixels; /* the texture's, as glReadPixels gives them: RGBA8, bottom row first */
};

/* Frames show a scene's pictures in turn. The GL objects are freed with the context. */
struct pictures {
    int width, height;
    int count; /* in each scene but the pattern, which has none */
    struct picture of[SCENE_COUNT][MAX_PICTURES];
};

/* Says why on standard error if it fails; close them either way. It disturbs any canvas that is
 * already there. */
bool pictures_open(struct pictures *pictures, int width, int height, int slot_count);
void pictures_close(struct pictures *pictures);

/* Which picture the stage's frame `number` shows. */
static inline int pictures_index(const struct pictures *pictures, uint32_t number) {
    return (int)(number % (uint32_t)pictures->count);
}

/* `row` counts from the top, as in a JPEG. */
static inline const uint8_t *pictures_row(const struct pictures *pictures, bench_scene scene,
                                          int index, int row) {
    const size_t stride = (size_t)pictures->width * 4;
    return pictures->of[scene][index].pixels + (size_t)(pictures->height - 1 - row) * stride;
}

#endif
