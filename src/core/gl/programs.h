/* The compute programs: each is compiled for one kind of input and output, when first needed. */
#ifndef GLTAP_GL_PROGRAMS_H
#define GLTAP_GL_PROGRAMS_H

#include "core/gl/image.h"

enum pass { PASS_PACK, PASS_SCALE, PASS_TALLY };

/* What the shaders know as constants. All ints, so that variants compare as bytes. */
struct variant {
    int pass, access, encoding, read_channels, read_bytes;
    int format, channels, sample_bytes, resized, delta;
};

enum { PROGRAM_CACHE = 32 };

struct programs {
    struct {
        struct variant variant;
        GLuint name; /* 0 if it did not compile */
        uint64_t last_use;
    } cache[PROGRAM_CACHE];
    uint64_t uses;
    char failure[256];
};

/* GLTAP_ERR_UNSUPPORTED if the driver does not compile it. */
gltap_status gltap_program(const struct guard *guard, struct programs *programs,
                           const struct variant *variant, GLuint *program);
void gltap_programs_delete(const struct guard *guard, struct programs *programs);

#endif
