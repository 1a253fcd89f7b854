/* Random taps and sources, and words for them. */
#ifndef TEST_CHOICES_H
#define TEST_CHOICES_H

#include "sources.h"

#include <stdio.h>

struct choice {
    struct source_plan plan;
    struct image image; /* free() its texels */
    enum image_content content;
    bool multisampled;
};

gltap_config choose_config(gltap_format format, struct test_random *random);

/* A format, and for depth sometimes a camera; no source and no memory. */
gltap_part choose_part(struct test_random *random);

/* Mostly one that the config's format takes. The context may turn out not to have it. */
struct choice choose_source(const struct test_context *context, const gltap_config *config,
                            struct test_random *random);

/* Changes nothing, a few texels, or a run of them, as the next frame of a still scene would. */
void choose_change(const struct choice *choice, struct test_random *random);

const char *describe_target(GLenum target);
void describe_part(FILE *out, const struct choice *choice, const gltap_part *part);
/* All but the format, which is each part's own. */
void describe_config(FILE *out, const gltap_config *config);

#endif
