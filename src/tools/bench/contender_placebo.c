/* libplacebo at its fastest: pl_tex_download into a ring of host-mapped buffers. */
#include "tools/bench/contender.h"

#ifdef HAVE_LIBPLACEBO
#include <libplacebo/opengl.h>
#include <stdlib.h>

typedef struct placebo {
    pl_log log;
    pl_opengl opengl;
    pl_tex texture, copy; /* the copy only where the texture cannot be downloaded itself */
    pl_buf buffers[MAX_SLOTS];
    uint32_t numbers[MAX_SLOTS];
    int oldest, taken;
    text complaint; /* the first error that it logged */
} placebo;

static void on_log(void *user, enum pl_log_level level, const char *message) {
    (void)level;
    placebo *own = user;
    if (!own->complaint.bytes[0])
        text_add(&own->complaint, ": %s", message);
}

static gltap_status refuse(contender *self, gltap_status status, const char *what) {
    const placebo *own = self->own;
    return CONTENDER_FAIL(self, status, "libplacebo %s%s", what, own->complaint.bytes);
}

static bool wrap_source(placebo *own, const stage *scene) {
    pl_gpu gpu = own->opengl->gpu;
    const struct pl_opengl_wrap_params source = {
        .texture = scene->window ? 0 : scene->picture.texture,
        .width = scene->width,
        .height = scene->height,
        .iformat = GL_RGBA8,
    };
    own->texture = pl_opengl_wrap(gpu, &source);
    if (!own->texture || own->texture->params.format->texel_size != 4)
        return false;
    /* A wrapped window may have no texel_align, by which pl_tex_download divides. */
    if (own->texture->params.format->texel_align > 0)
        return own->texture->params.host_readable;
    const struct pl_tex_params copy = {
        .w = scene->width,
        .h = scene->height,
        .format = pl_find_named_fmt(gpu, "rgba8"),
        .blit_dst = true,
        .host_readable = true,
    };
    own->copy = copy.format ? pl_tex_create(gpu, &copy) : NULL;
    return own->copy != NULL;
}

static gltap_status open_placebo(contender *self) {
    const stage *scene = self->scene;
    placebo *own = self->own = calloc(1, sizeof *own);
    if (!own)
        return CONTENDER_FAIL(self, GLTAP_ERR_MEMORY, "out of host memory");
    own->log = pl_log_create(
        PL_API_VER,
        &(struct pl_log_params){.log_cb = on_log, .log_priv = own, .log_level = PL_LOG_ERR});
    own->opengl = pl_opengl_create(own->log, &(struct pl_opengl_params){.allow_software = true});
    if (!own->opengl)
        return refuse(self, GLTAP_ERR_UNSUPPORTED, "does not start on this context");
    pl_gpu gpu = own->opengl->gpu;
    if (!wrap_source(own, scene))
        return refuse(self, GLTAP_ERR_UNSUPPORTED, "cannot read this source as RGBA8");
    if (stage_bytes(scene) > gpu->limits.max_mapped_size)
        return refuse(self, GLTAP_ERR_UNSUPPORTED, "has no host-mapped buffers on this context");
    for (int slot = 0; slot < self->slot_count; slot++) {
        own->buffers[slot] = pl_buf_create(gpu, &(struct pl_buf_params){
                                                    .size = stage_bytes(scene),
                                                    .host_readable = true,
                                                    .host_mapped = true,
                                                    .memory_type = PL_BUF_MEM_HOST,
                                                });
        if (!own->buffers[slot])
            return refuse(self, GLTAP_ERR_MEMORY, "cannot allocate its buffers");
    }
    text_add(&self->result->reason, "It is libplacebo %s.", pl_version());
    if (own->copy)
        text_add(&self->result->reason, " It cannot download a window, so it blits that first.");
    return GLTAP_OK;
}

static gltap_status submit(contender *self) {
    placebo *own = self->own;
    if (own->taken == self->slot_count)
        return GLTAP_DROPPED;
    const int slot = (own->oldest + own->taken) % self->slot_count;
    pl_gpu gpu = own->opengl->gpu;
    if (own->copy)
        pl_tex_blit(gpu, &(struct pl_tex_blit_params){.src = own->texture, .dst = own->copy});
    if (!pl_tex_download(gpu, &(struct pl_tex_transfer_params){
                                  .tex = own->copy ? own->copy : own->texture,
                                  .buf = own->buffers[slot],
                              }))
        return refuse(self, GLTAP_ERR_DEVICE, "failed to download");
    pl_gpu_flush(gpu);
    own->numbers[slot] = self->scene->number;
    own->taken++;
    return GLTAP_OK;
}

/* pl_buf_poll waits in glClientWaitSync, so the frame is seen as soon as the driver knows of it. */
static gltap_status receive(contender *self, int64_t timeout_ns, arrival *got) {
    placebo *own = self->own;
    pl_buf buffer = own->buffers[own->oldest];
    const int64_t deadline_ns = gltap_now_ns() + timeout_ns;
    while (pl_buf_poll(own->opengl->gpu, buffer, (uint64_t)timeout_ns)) {
        timeout_ns = deadline_ns - gltap_now_ns();
        if (timeout_ns <= 0)
            return GLTAP_AGAIN;
    }
    *got = (arrival){own->numbers[own->oldest], gltap_now_ns(), buffer->data, buffer->params.size,
                     NULL};
    return GLTAP_OK;
}

static void release(contender *self, const arrival *got) {
    (void)got;
    placebo *own = self->own;
    own->oldest = (own->oldest + 1) % self->slot_count;
    own->taken--;
}

static void close_placebo(contender *self) {
    placebo *own = self->own;
    if (!own)
        return;
    if (own->opengl) {
        for (int slot = 0; slot < self->slot_count; slot++)
            pl_buf_destroy(own->opengl->gpu, &own->buffers[slot]);
        pl_tex_destroy(own->opengl->gpu, &own->texture);
        pl_tex_destroy(own->opengl->gpu, &own->copy);
        pl_opengl_destroy(&own->opengl);
    }
    pl_log_destroy(&own->log);
    free(own);
}

const contender_calls contender_placebo = {
    .open = open_placebo,
    .submit = submit,
    .receive = receive,
    .close = close_placebo,
    .release = release,
};

#else

static gltap_status open_placebo(contender *self) {
    return CONTENDER_FAIL(self, GLTAP_ERR_UNSUPPORTED,
                          "this program was built without it; install libplacebo-dev and rebuild");
}

const contender_calls contender_placebo = {.open = open_placebo};

#endif
