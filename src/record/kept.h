/* A picture that outlives the call that brought it: borrowed if that is allowed, or else copied. */
#ifndef GLTAP_RECORD_KEPT_H
#define GLTAP_RECORD_KEPT_H

#include "record/sink.h"

/* A zeroed one may be freed. */
struct kept {
    struct picture picture;
    uint8_t *spare; /* for pixels that cannot be kept where they lie */
};

/* Each replaces the picture that was kept, and counts a copy in the sink's stats. */
gltap_status gltap_kept_take(struct kept *kept, struct sink *sink, struct picture *picture);
/* Keeps P010 as three planes, as gltap_picture_unpack_p010 makes them. */
gltap_status gltap_kept_unpack(struct kept *kept, struct sink *sink, const struct picture *picture);

void gltap_kept_free(struct kept *kept);

#endif
