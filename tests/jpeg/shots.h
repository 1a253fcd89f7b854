/* Captures JPEG frames through the rig, and judges them. */
#ifndef TEST_SHOTS_H
#define TEST_SHOTS_H

#include "api/rig.h"
#include "jfif.h"
#include "pictures.h"

/* For `for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++)`. */
#define FIRST_JPEG GLTAP_FORMAT_JPEG
#define LAST_JPEG GLTAP_FORMAT_JPEG444

struct jfif_picture picture_of(const struct image *image);

/* Puts an RGBA8 image in the rig's scene. The source has the image's row 0 on top. */
gltap_source shot_upload(struct rig *rig, const struct image *image);

/* Fails unless the frame is the right file, made where `by_shader` says. */
void assert_right_file(const gltap_frame *frame, const gltap_config *config,
                       const struct jfif_picture *picture, bool by_shader);

/* Captures an RGBA8 image through the open tap, which has this config and does not scale. Fails
 * unless the file is right, fits its layout, and counts as the bytes that crossed. free() it. */
gltap_frame *shot_take(struct rig *rig, const gltap_config *config, const struct image *image);

/* Runs each test on every route that a JPEG has. Returns the program's exit status. */
#define shots_run(tests, skip_limit, options)                                                      \
    test_exit_status(test_run_on_jpeg_routes(tests, TEST_COUNT(tests), skip_limit, options))

#endif
