/* Turns an image into a frame's bytes on the GPU:
 *
 *   texture, or a read into a buffer -> up to two scaling passes -> packing, or JPEG coding */
#ifndef GLTAP_SNAPSHOT_PACK_H
#define GLTAP_SNAPSHOT_PACK_H

#include "core/snapshot/jpeg.h"
#include "core/snapshot/shaders.h"
#include "core/source/image.h"

enum { PACK_MAX_STEPS = 3 };

struct packer {
    struct shaders shaders;
    GLuint sampler;
    GLuint spare; /* a tiny buffer, bound to make the driver let go of a frame's */
    /* One for each step that does not fetch from the texture. */
    struct scratch_buffer inputs[PACK_MAX_STEPS];
    struct jpeg_buffers jpeg;
};

struct pack_plan {
    bool delta;
    int count; /* the last step packs or codes; those before it scale */
    struct pack_step {
        GLuint program;
        enum access access;
        struct pixels input;
    } steps[PACK_MAX_STEPS];
    GLuint closing; /* the program that follows the last step, in a delta transfer or a JPEG */
};

/* GLTAP_ERR_UNSUPPORTED if the context cannot run the shaders. */
gltap_status gltap_packer_open(struct guard *guard, struct packer *packer,
                               const gltap_config *config, bool delta);
gltap_status gltap_packer_settle(struct guard *guard, struct packer *packer);
void gltap_packer_free_memory(const struct guard *guard, struct packer *packer);
void gltap_packer_close(const struct guard *guard, struct packer *packer);

/* Takes every step that can fail. GLTAP_ERR_UNSUPPORTED if this frame has to be converted on the
 * CPU. */
gltap_status gltap_pack_prepare(struct guard *guard, struct packer *packer,
                                const struct image *image, const struct recipe *recipe, bool delta,
                                struct pack_plan *plan);
/* If image->access is ACCESS_BUFFER, the image must have been read into inputs[0]. */
void gltap_pack(struct guard *guard, const struct packer *packer, const struct image *image,
                const struct recipe *recipe, const struct pack_plan *plan,
                const struct pack_output *output);

#endif
