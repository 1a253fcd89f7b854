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
    placebo *state = user;
    if (!state->complaint.bytes[0])
        text_add(&state->complaint, ": %s", message);
}

static gltap_status refuse(struct contender *contender, gltap_status status, const char *what) {
    const placebo *state = contender->state;
    return CONTENDER_FAIL(contender, status, "libplacebo %s%s", what, state->complaint.bytes);
}

static bool wrap_source(placebo *state, const struct stage *stage) {
    pl_gpu gpu = state->opengl->gpu;
    const struct pl_opengl_wrap_params source = {
        .texture = stage->window ? 0 : stage->canvas.texture,
        .width = stage->width,
        .height = stage->height,
        .iformat = GL_RGBA8,
    };
    state->texture = pl_opengl_wrap(gpu, &source);
    if (!state->texture || state->texture->params.format->texel_size != 4)
        return false;
    /* A wrapped window may have no texel_align, by which pl_tex_download divides. */
    if (state->texture->params.format->texel_align > 0)
        return state->texture->params.host_readable;
    const struct pl_tex_params copy = {
        .w = stage->width,
        .h = stage->height,
        .format = pl_find_named_fmt(gpu, "rgba8"),
        .blit_dst = true,
        .host_readable = true,
    };
    state->copy = copy.format ? pl_tex_create(gpu, &copy) : NULL;
    return state->copy != NULL;
}

static gltap_status open_placebo(struct contender *contender) {
    const struct stage *stage = contender->stage;
    placebo *state = contender->state = calloc(1, sizeof *state);
    if (!state)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    state->log = pl_log_create(
        PL_API_VER,
        &(struct pl_log_params){.log_cb = on_log, .log_priv = state, .log_level = PL_LOG_ERR});
    state->opengl =
        pl_opengl_create(state->log, &(struct pl_opengl_params){.allow_software = true});
    if (!state->opengl)
        return refuse(contender, GLTAP_ERR_UNSUPPORTED, "does not start on this context");
    pl_gpu gpu = state->opengl->gpu;
    if (!wrap_source(state, stage))
        return refuse(contender, GLTAP_ERR_UNSUPPORTED, "cannot read this source as RGBA8");
    if (stage_bytes(stage) > gpu->limits.max_mapped_size)
        return refuse(contender, GLTAP_ERR_UNSUPPORTED,
                      "has no host-mapped buffers on this context");
    for (int slot = 0; slot < contender->slot_count; slot++) {
        state->buffers[slot] = pl_buf_create(gpu, &(struct pl_buf_params){
                                                      .size = stage_bytes(stage),
                                                      .host_readable = true,
                                                      .host_mapped = true,
                                                      .memory_type = PL_BUF_MEM_HOST,
                                                  });
        if (!state->buffers[slot])
            return refuse(contender, GLTAP_ERR_MEMORY, "cannot allocate its buffers");
    }
    text_add(&contender->row->reason, "It is libplacebo %s.", pl_version());
    if (state->copy)
        text_add(&contender->row->reason, " It cannot download a window, so it blits that first.");
    return GLTAP_OK;
}

static gltap_status submit(struct contender *contender) {
    placebo *state = contender->state;
    if (state->taken == contender->slot_count)
        return GLTAP_DROPPED;
    const int slot = (state->oldest + state->taken) % contender->slot_count;
    pl_gpu gpu = state->opengl->gpu;
    if (state->copy)
        pl_tex_blit(gpu, &(struct pl_tex_blit_params){.src = state->texture, .dst = state->copy});
    if (!pl_tex_download(gpu, &(struct pl_tex_transfer_params){
                                  .tex = state->copy ? state->copy : state->texture,
                                  .buf = state->buffers[slot],
                              }))
        return refuse(contender, GLTAP_ERR_DEVICE, "failed to download");
    pl_gpu_flush(gpu);
    state->numbers[slot] = contender->stage->number;
    state->taken++;
    return GLTAP_OK;
}

/* pl_buf_poll waits in glClientWaitSync, so the frame is seen as soon as the driver knows of it. */
static gltap_status receive(struct contender *contender, int64_t timeout_ns,
                            struct arrival *arrival) {
    placebo *state = contender->state;
    pl_buf buffer = state->buffers[state->oldest];
    const int64_t deadline_ns = gltap_now_ns() + timeout_ns;
    while (pl_buf_poll(state->opengl->gpu, buffer, (uint64_t)timeout_ns)) {
        timeout_ns = deadline_ns - gltap_now_ns();
        if (timeout_ns <= 0)
            return GLTAP_AGAIN;
    }
    *arrival = (struct arrival){state->numbers[state->oldest], gltap_now_ns(), buffer->data,
                                buffer->params.size, NULL};
    return GLTAP_OK;
}

static void release(struct contender *contender, const struct arrival *arrival) {
    (void)arrival;
    placebo *state = contender->state;
    state->oldest = (state->oldest + 1) % contender->slot_count;
    state->taken--;
}

static void close_placebo(struct contender *contender) {
    placebo *state = contender->state;
    if (!state)
        return;
    if (state->opengl) {
        for (int slot = 0; slot < contender->slot_count; slot++)
            pl_buf_destroy(state->opengl->gpu, &state->buffers[slot]);
        pl_tex_destroy(state->opengl->gpu, &state->texture);
        pl_tex_destroy(state->opengl->gpu, &state->copy);
        pl_opengl_destroy(&state->opengl);
    }
    pl_log_destroy(&state->log);
    free(state);
}

const contender_calls contender_placebo = {
    .open = open_placebo,
    .submit = submit,
    .receive = receive,
    .close = close_placebo,
    .release = release,
};

#else

static gltap_status open_placebo(struct contender *contender) {
    return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED,
                          "this program was built without it; install libplacebo-dev and rebuild");
}

const contender_calls contender_placebo = {.open = open_placebo};

#endif
