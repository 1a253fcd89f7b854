#include "core/snapshot/copies.h"
#include "platform/memory.h"

/* In sources. Every part of the largest capture may be planned a few times within this. */
enum { COPY_LIFETIME = 3 * GLTAP_MAX_PARTS };

static void delete_copy(struct guard *guard, struct copy *copy) {
    if (!copy->name)
        return;
    /* Emptied first, since a framebuffer that cannot be deleted would keep it alive. */
    gltap_guard_renderbuffer(guard, copy->name);
    guard->gl->RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 0, 0);
    guard->gl->DeleteRenderbuffers(1, &copy->name);
    *copy = (struct copy){0};
}

static gltap_status create_copy(struct guard *guard, struct copy wanted, struct copy *copy) {
    const GladGLContext *gl = guard->gl;
    *copy = wanted;
    gl->GenRenderbuffers(1, &copy->name);
    gltap_guard_renderbuffer(guard, copy->name);
    gl->RenderbufferStorage(GL_RENDERBUFFER, copy->format, copy->width, copy->height);
    GLint width = 0;
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
    if (width == wanted.width)
        return GLTAP_OK;
    delete_copy(guard, copy);
    return FAIL(GLTAP_ERR_MEMORY, "GL has no memory to resolve a multisampled %dx%d source",
                wanted.width, wanted.height);
}

static bool covers(const struct copy *large, const struct copy *small) {
    return large->format == small->format && large->width >= small->width &&
           large->height >= small->height;
}

/* A guess that errs the same way for both sides of a comparison. */
static size_t bytes_of(const struct copy *copy) {
    return (size_t)copy->width * (size_t)copy->height * 4;
}

static struct copy *smallest_cover(struct copies *copies, const struct copy *wanted) {
    struct copy *best = NULL;
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++)
        if (copy->name && covers(copy, wanted) && (!best || bytes_of(copy) < bytes_of(best)))
            best = copy;
    return best;
}

/* Deletes those that the wanted copy can stand in for and, if all are still taken, the stalest. */
static struct copy *make_room(struct guard *guard, struct copies *copies,
                              const struct copy *wanted) {
    struct copy *stalest = copies->all;
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++) {
        if (covers(wanted, copy))
            delete_copy(guard, copy);
        if (copy->needed < stalest->needed)
            stalest = copy;
    }
    delete_copy(guard, stalest);
    return stalest;
}

void gltap_copies_age(struct guard *guard, struct copies *copies) {
    copies->clock++;
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++)
        if (copies->clock - copy->needed > COPY_LIFETIME)
            delete_copy(guard, copy);
}

gltap_status gltap_copies_fit(struct guard *guard, struct copies *copies, struct copy wanted,
                              const struct copy **copy) {
    gltap_copies_age(guard, copies);
    struct copy *found = smallest_cover(copies, &wanted);
    if (!found) {
        found = make_room(guard, copies, &wanted);
        TRY(create_copy(guard, wanted, found));
    }
    if (capacity_suits(bytes_of(found), bytes_of(&wanted)))
        found->needed = copies->clock;
    *copy = found;
    return GLTAP_OK;
}

void gltap_copies_delete(struct guard *guard, struct copies *copies) {
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++)
        delete_copy(guard, copy);
}
