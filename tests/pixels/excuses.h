/* The sources that a context may refuse, though the table of formats allows them. */
#ifndef TEST_EXCUSES_H
#define TEST_EXCUSES_H

#include "choices.h"

/* Why the docs or the context's own specification rule the source out, or NULL. */
const char *excuse(struct painter *painter, const struct choice *choice, gltap_format frame);

/* Zink's sampler on a CPU gives 1 for the depth next to the farthest, as docs/contexts.md says.
 * Takes that one value out of a source that will be sampled. */
void excuse_rough_depth(const struct test_context *context, const struct choice *choice,
                        const gltap_part *part);

#endif
