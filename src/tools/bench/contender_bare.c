/* The references that need only GL: a blocking glReadPixels, and one blit of the window. */
#include "tools/bench/contender.h"

#include "platform/error.h"
#include "tools/common/memory.h"

#include <stdlib.h>

typedef struct bare {
    uint8_t *pixels;
    GLuint texture, framebuffer;
} bare;

gltap_status contender_receive_last(struct contender *contender, int64_t timeout_ns,
                                    struct arrival *arrival) {
    (void)timeout_ns;
    *arrival = contender->last;
    return GLTAP_OK;
}

static gltap_status open_memory(struct contender *contender) {
    bare *state = contender->state = calloc(1, sizeof *state);
    if (state)
        state->pixels = memory_allocate(stage_bytes(contender->stage));
    if (!state || !state->pixels)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    contender->slot_count = 1;
    contender->last =
        (struct arrival){.data = state->pixels, .size = stage_bytes(contender->stage)};
    return GLTAP_OK;
}

static gltap_status note_arrival(struct contender *contender) {
    contender->last.number = contender->stage->number;
    contender->last.ready_ns = gltap_now_ns();
    return GLTAP_OK;
}

static void close_bare(struct contender *contender) {
    bare *state = contender->state;
    if (!state)
        return;
    glDeleteFramebuffers(1, &state->framebuffer);
    glDeleteTextures(1, &state->texture);
    free(state->pixels);
    free(state);
}

static gltap_status read_pixels(struct contender *contender) {
    const bare *state = contender->state;
    stage_read(contender->stage, contender->stage->framebuffer, state->pixels);
    return note_arrival(contender);
}

const contender_calls contender_readpixels = {
    .open = open_memory,
    .submit = read_pixels,
    .receive = contender_receive_last,
    .close = close_bare,
};

static gltap_status open_blit(struct contender *contender) {
    TRY(open_memory(contender));
    bare *state = contender->state;
    if (!graphics_target(contender->stage->width, contender->stage->height, NULL, &state->texture,
                         &state->framebuffer))
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY,
                              "the driver has no room for its texture");
    return GLTAP_OK;
}

static gltap_status blit(struct contender *contender) {
    const bare *state = contender->state;
    const int width = contender->stage->width, height = contender->stage->height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, contender->stage->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, state->framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    return note_arrival(contender);
}

static void fetch_blit(struct contender *contender) {
    const bare *state = contender->state;
    stage_read(contender->stage, state->framebuffer, state->pixels);
}

const contender_calls contender_blit = {
    .open = open_blit,
    .submit = blit,
    .receive = contender_receive_last,
    .close = close_bare,
    .fetch = fetch_blit,
};
