/* docs/frames.md in double precision: the frame that a source must give. */
#ifndef TEST_REFERENCE_H
#define TEST_REFERENCE_H

#include "texels.h"

#include <gltap/gltap.h>

struct reference {
    gltap_frame frame; /* its description and bytes; no index and no times */
    struct {
        int x, y, width, height;
    } picture;   /* within the bars, from the top left */
    bool scaled; /* colour was filtered, so it may be off by a code */
    bool keep_alpha;
    bool straight;               /* colour was divided by alpha */
    float depth_near, depth_far; /* 0 unless depth is metric */
};

/* Whether the table of what sources hold has a "yes" for this. */
bool reference_allows(const struct texel_format *source, bool multisampled, gltap_format format);
bool reference_is_yuv(gltap_format format);

/* Of `source` it takes the crop, the layers, top_down, pts and tag, and whether the attachment is
 * the stencil alone. The request must be a valid one. */
struct reference *reference_create(const struct image *image, const gltap_source *source,
                                   const gltap_config *config);
/* The same for a part, whose format replaces the tap's. */
struct reference *reference_of_part(const struct image *image, const gltap_part *part,
                                    const gltap_config *of_tap);
void reference_destroy(struct reference *reference);

/* NULL if a frame in host memory is right. Otherwise what is wrong, valid until the next call. */
const char *reference_difference(const struct reference *reference, const gltap_frame *frame);
/* The same for a description, which has no pixels and no pointers. */
const char *reference_layout_difference(const struct reference *reference,
                                        const gltap_frame *frame);

#endif
