/* A slot's memory, and the CPU's part in making a frame. */
#include "core/cpu/cpu.h"
#include "core/tap/tap.h"

#include <stdlib.h>

static gltap_status fit_block(struct block *block, size_t size, size_t alignment) {
    if (capacity_suits(block->capacity, size))
        return GLTAP_OK;
    free(block->data);
    *block = (struct block){0};
    gltap_status status = size ? gltap_host_allocate(size, alignment, &block->data) : GLTAP_OK;
    if (status == GLTAP_OK)
        block->capacity = size;
    return status;
}

static bool needs_home(const struct link *link, const struct job *job, const struct recipe *recipe,
                       bool on_cpu) {
    return link->method->lends ||
           (on_cpu && !(job->cargo.editable && gltap_cpu_converts_in_place(recipe)));
}

gltap_status gltap_job_fit(struct guard *guard, const struct link *link, struct job *job,
                           const struct recipe *recipe, bool on_cpu) {
    size_t size = with_trailer(on_cpu ? recipe_read_size(recipe) : recipe->frame.size);
    gltap_status status = GLTAP_OK;
    if (!capacity_suits(job->cargo.capacity, size)) {
        job->mirrored = 0;
        status = gltap_cargo_allocate(guard, link, &job->cargo, size);
    }
    if (status == GLTAP_OK)
        status =
            fit_block(&job->home, needs_home(link, job, recipe, on_cpu) ? recipe->frame.size : 0,
                      link->alignment);
    if (status == GLTAP_OK)
        status = fit_block(&job->scratch, on_cpu ? gltap_cpu_scratch_size(recipe) : 0, 64);
    return status;
}

const uint8_t *gltap_job_convert(const struct link *link, struct job *job) {
    const struct cargo *cargo = &job->cargo;
    uint8_t *home = needs_home(link, job, &job->recipe, job->on_cpu) ? job->home.data : NULL;
    if (job->on_cpu)
        gltap_cpu_convert(gltap_cpu_level(), &job->recipe, cargo->arrived,
                          home ? home : cargo->editable, job->scratch.data);
    else if (home)
        gltap_cpu_copy(gltap_cpu_level(), home, cargo->arrived, job->recipe.frame.size);
    return home ? home : cargo->arrived;
}

void gltap_job_free_memory(const struct link *link, struct job *job) {
    gltap_cargo_free_memory(link, &job->cargo);
    free(job->home.data);
    free(job->scratch.data);
}

void gltap_free_shared(gltap *tap) {
    if (tap->gl_freed)
        return;
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    for (int slot = 0; tap->link.method && slot < tap->config.slot_count; slot++) {
        gltap_fence_delete(guard.gl, &tap->jobs[slot].fence);
        gltap_cargo_free_gl(&guard, &tap->link, &tap->jobs[slot].cargo);
    }
    gltap_packer_close(&guard, &tap->packer);
    gltap_driver_delete_shared(&tap->driver);
    gltap_guard_end(&guard);
    tap->gl_freed = true;
}
