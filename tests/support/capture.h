/* One frame at a time, for cmocka tests. */
#ifndef TEST_CAPTURE_H
#define TEST_CAPTURE_H

#include "routes.h"

/* Fails the test, with gltap_last_error(), unless the call gives that status. */
#define assert_status(call, expected) test_check_status(call, expected, #call, __FILE__, __LINE__)
#define assert_ok(call) assert_status(call, GLTAP_OK)
void test_check_status(gltap_status status, gltap_status expected, const char *call,
                       const char *file, int line);

/* How long a test waits for a frame that must come. */
#define TEST_PATIENCE_NS INT64_C(60000000000)

/* The frame and its pixels in one block of host memory, a CUDA frame's too. free() it.
 * NULL, with the cause printed, if CUDA cannot read the frame. */
gltap_frame *test_frame_copy(const gltap_frame *frame);

/* Submits, acquires, copies and releases. `*copy` is NULL unless the result is GLTAP_OK. */
gltap_status test_capture(gltap *tap, const gltap_source *source, gltap_frame **copy);

/* The same through a tap of its own. Fails the test unless every step works, on that route. */
gltap_frame *test_capture_once(const struct test_route *route, const gltap_config *config,
                               const gltap_source *source);
/* Likewise, for a frame that a GPU route must leave to the CPU if `on_cpu` is set. */
gltap_frame *test_capture_detour(const struct test_route *route, const gltap_config *config,
                                 const gltap_source *source, bool on_cpu);

/* The first byte of a pixel; `row` counts through all layers. */
const uint8_t *test_pixel(const gltap_plane *plane, int column, int row);

#endif
