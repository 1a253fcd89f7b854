/* Random taps and sources, and words for them. */
#ifndef TEST_CHOICES_H
#define TEST_CHOICES_H

#include "sources.h"

struct choice {
    struct source_plan plan;
    struct image image; /* free() its texels */
    enum image_content content;
    bool multisampled;
};

gltap_config choose_config(gltap_format format, struct test_random *random);

/* Mostly one that the tap's format takes. The context may turn out not to have it. */
struct choice choose_source(const struct test_context *context, const gltap_config *config,
                            struct test_random *random);

/* Changes nothing, a few texels, or a run of them, as the next frame of a still scene would. */
void choose_change(const struct choice *choice, struct test_random *random);

const char *describe_target(GLenum target);
void describe_choice(const gltap_config *config, const struct choice *choice, char *text,
                     size_t size);

#endif
