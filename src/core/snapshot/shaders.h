/* The compute programs. Each is compiled for one kind of input and output, when first needed. */
#ifndef GLTAP_SNAPSHOT_SHADERS_H
#define GLTAP_SNAPSHOT_SHADERS_H

#include "core/gl/guard.h"
#include "core/gl/program.h"

enum pass { PASS_PACK, PASS_SCALE, PASS_TALLY, PASS_JPEG_CODE, PASS_JPEG_JOIN };

/* What the shaders know as constants. All ints, so that variants compare as bytes. */
struct variant {
    int pass, access, encoding, read_channels, read_bytes;
    int format, channels, sample_bytes, resized, delta, unpremultiply, metric;
};

enum { PROGRAM_CACHE = 32 };

struct shaders {
    struct {
        struct variant variant;
        GLuint name; /* 0 if it did not compile */
        uint64_t last_use;
    } cache[PROGRAM_CACHE];
    uint64_t uses;
    char failure[PROGRAM_LOG_SIZE];
};

/* GLTAP_ERR_UNSUPPORTED if the driver does not compile it. */
gltap_status gltap_find_program(const struct guard *guard, struct shaders *shaders,
                                const struct variant *variant, GLuint *program);
void gltap_shaders_delete(const struct guard *guard, struct shaders *shaders);

#endif
