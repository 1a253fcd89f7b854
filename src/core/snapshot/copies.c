#include "core/snapshot/copies.h"
#include "platform/memory.h"

GLuint gltap_copy_bind(struct guard *guard, const struct copy *copy) {
    /* This also selects our unit. */
    gltap_guard_sampler(guard, 0);
    GLuint displaced = (GLuint)get_integer(guard->gl, GL_TEXTURE_BINDING_2D);
    gltap_guard_texture(guard, GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, copy->name);
    return displaced && guard->gl->IsTexture(displaced) ? displaced : 0;
}

static void delete_copy(struct guard *guard, struct copy *copy) {
    if (copy->is_texture) {
        guard->gl->DeleteTextures(1, &copy->name);
    } else if (copy->name) {
        /* Emptied first, since a framebuffer that cannot be deleted would keep it alive. */
        gltap_guard_renderbuffer(guard, copy->name);
        guard->gl->RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 0, 0);
        guard->gl->DeleteRenderbuffers(1, &copy->name);
    }
    *copy = (struct copy){0};
}

/* These two return the width that GL gave it, which is 0 if GL had no memory. */
static GLint allocate_renderbuffer(struct guard *guard, struct copy *copy) {
    const GladGLContext *gl = guard->gl;
    GLint width = 0;
    gl->GenRenderbuffers(1, &copy->name);
    gltap_guard_renderbuffer(guard, copy->name);
    gl->RenderbufferStorage(GL_RENDERBUFFER, copy->format, copy->width, copy->height);
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
    return width;
}

static GLint allocate_texture(struct guard *guard, struct copy *copy) {
    const GladGLContext *gl = guard->gl;
    GLint width = 0;
    gl->GenTextures(1, &copy->name);
    GLuint displaced = gltap_copy_bind(guard, copy);
    gl->TexStorage2D(GL_TEXTURE_2D, 1, copy->format, copy->width, copy->height);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    gl->BindTexture(GL_TEXTURE_2D, displaced);
    return width;
}

static gltap_status create_copy(struct guard *guard, struct copy wanted, struct copy *copy) {
    *copy = wanted;
    if ((wanted.is_texture ? allocate_texture : allocate_renderbuffer)(guard, copy) == wanted.width)
        return GLTAP_OK;
    delete_copy(guard, copy);
    return FAIL(GLTAP_ERR_MEMORY, "GL has no memory to resolve or copy a %dx%d source",
                wanted.width, wanted.height);
}

static bool covers(const struct copy *large, const struct copy *small) {
    return large->is_texture == small->is_texture && large->format == small->format &&
           large->width >= small->width && large->height >= small->height;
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
        if (stalest->name && (!copy->name || copy->idle > stalest->idle))
            stalest = copy;
    }
    delete_copy(guard, stalest);
    return stalest;
}

static void delete_idle(struct guard *guard, struct copies *copies) {
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++)
        if (copy->idle > SHRINK_PATIENCE && !copy->in_use)
            delete_copy(guard, copy);
}

void gltap_copies_settle(struct guard *guard, struct copies *copies) {
    delete_idle(guard, copies);
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++) {
        copy->idle += copy->name != 0;
        copy->in_use = false;
    }
}

gltap_status gltap_copies_fit(struct guard *guard, struct copies *copies, struct copy wanted,
                              const struct copy **copy) {
    delete_idle(guard, copies);
    struct copy *found = smallest_cover(copies, &wanted);
    if (!found) {
        found = make_room(guard, copies, &wanted);
        TRY(create_copy(guard, wanted, found));
    }
    if (capacity_suits(bytes_of(found), bytes_of(&wanted)))
        found->idle = 0;
    found->in_use = true;
    *copy = found;
    return GLTAP_OK;
}

void gltap_copies_delete(struct guard *guard, struct copies *copies) {
    for (struct copy *copy = copies->all; copy < copies->all + MAX_COPIES; copy++)
        delete_copy(guard, copy);
}
