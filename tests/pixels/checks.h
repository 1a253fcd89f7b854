/* What the cmocka tests of pixels share. */
#ifndef TEST_CHECKS_H
#define TEST_CHECKS_H

#include "reference.h"
#include "sources.h"
#include "support/capture.h"

/* A plain 2D texture of the image, as a source. It goes with the context. */
gltap_source texture_of(const struct test_fixture *fixture, const struct image *image);
/* The same for any plan. Skips the test if the context has no such source. */
gltap_source source_of(const struct test_fixture *fixture, const struct source_plan *plan,
                       const struct image *image);

/* An image of one texel repeated. */
struct image solid_image(GLenum internal, int width, int height, const void *texel);

void assert_like_reference(const struct reference *reference, const gltap_frame *frame);
/* Captures a source that holds the image, and fails unless the reference agrees. free() it. */
gltap_frame *capture_like_reference(const struct test_fixture *fixture, const gltap_config *config,
                                    const gltap_source *source, const struct image *image);

/* Fails unless every sample of a channel of whole numbers is within `slack` of `expected`. */
void assert_flat(const gltap_plane *plane, int channel, int expected, int slack);
/* The same for each channel of a frame's only plane, exactly. */
void assert_solid(const gltap_frame *frame, const int expected[4]);

/* Runs the tests on every route, in a core context and then in a GLES one with this window. */
int run_on_gl_and_gles(const struct CMUnitTest *tests, size_t count, test_skip_limit *skip_limit,
                       struct test_context_options options);

#endif
