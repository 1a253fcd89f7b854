/* The references that need only GL: a blocking glReadPixels, and one blit of the window. */
#include "tools/bench/contender.h"

#include "tools/common/memory.h"

#include <stdlib.h>

typedef struct bare {
    uint8_t *pixels;
    GLuint texture, framebuffer;
} bare;

gltap_status contender_receive_last(contender *self, int64_t timeout_ns, arrival *got) {
    (void)timeout_ns;
    *got = self->last;
    return GLTAP_OK;
}

static gltap_status open_memory(contender *self) {
    bare *own = self->own = calloc(1, sizeof *own);
    if (own)
        own->pixels = memory_allocate(stage_bytes(self->scene));
    if (!own || !own->pixels)
        return CONTENDER_FAIL(self, GLTAP_ERR_MEMORY, "out of host memory");
    self->slot_count = 1;
    self->last = (arrival){.data = own->pixels, .size = stage_bytes(self->scene)};
    return GLTAP_OK;
}

static gltap_status note_arrival(contender *self) {
    self->last.number = self->scene->number;
    self->last.ready_ns = gltap_now_ns();
    return GLTAP_OK;
}

static void close_bare(contender *self) {
    bare *own = self->own;
    if (!own)
        return;
    glDeleteFramebuffers(1, &own->framebuffer);
    glDeleteTextures(1, &own->texture);
    free(own->pixels);
    free(own);
}

static gltap_status read_pixels(contender *self) {
    const bare *own = self->own;
    stage_read(self->scene, self->scene->framebuffer, own->pixels);
    return note_arrival(self);
}

const contender_calls contender_readpixels = {
    .open = open_memory,
    .submit = read_pixels,
    .receive = contender_receive_last,
    .close = close_bare,
};

static gltap_status open_blit(contender *self) {
    const gltap_status status = open_memory(self);
    if (status != GLTAP_OK)
        return status;
    bare *own = self->own;
    glGenTextures(1, &own->texture);
    glBindTexture(GL_TEXTURE_2D, own->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, self->scene->width, self->scene->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);
    glGenFramebuffers(1, &own->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, own->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, own->texture, 0);
    if (glGetError() != GL_NO_ERROR ||
        glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return CONTENDER_FAIL(self, GLTAP_ERR_MEMORY, "the driver has no room for its texture");
    return GLTAP_OK;
}

static gltap_status blit(contender *self) {
    const bare *own = self->own;
    const int width = self->scene->width, height = self->scene->height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, self->scene->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, own->framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    return note_arrival(self);
}

static void fetch_blit(contender *self) {
    const bare *own = self->own;
    stage_read(self->scene, own->framebuffer, own->pixels);
}

const contender_calls contender_blit = {
    .open = open_blit,
    .submit = blit,
    .receive = contender_receive_last,
    .close = close_bare,
    .fetch = fetch_blit,
};
