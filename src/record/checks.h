/* Whether a file can take a frame. Each refusal is GLTAP_ERR_ARGUMENT, and changes nothing. */
#ifndef GLTAP_RECORD_CHECKS_H
#define GLTAP_RECORD_CHECKS_H

#include <gltap/gltap.h>

/* Whether the frame is one that a tap with this config gives. A side of 0 is not fixed yet. */
gltap_status gltap_check_frame(const gltap_frame *frame, const gltap_config *wanted);

/* Whether a frame stamped `pts` may follow one stamped `last_pts`. */
gltap_status gltap_check_next_pts(int64_t last_pts, int64_t pts);

#endif
