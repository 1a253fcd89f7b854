/* An array of the caller's, in host or CUDA memory, and the parts of one capture that land in it.
 * The parts are rectangles of the rig's scene. They lie at odd offsets, between bytes that nothing
 * may write. */
#ifndef TEST_BATCH_H
#define TEST_BATCH_H

#include "rig.h"

struct batch {
    gltap_memory memory;
    uint8_t *data;
    size_t size, used;
    bool borrowed; /* `data` is someone else's to free */
    int count;
    gltap_part parts[GLTAP_MAX_PARTS];
};

/* Each of these starts blank, and with no parts. */
struct batch *batch_create(gltap_memory memory, size_t size);
struct batch *batch_over(void *host_memory, size_t size);
/* In the route's memory, with the whole scene in RGBA8 and, if `count` is more than 1, ever smaller
 * rectangles in the other formats. */
struct batch *batch_of(const struct rig *rig, int count);
void batch_destroy(struct batch *batch);

/* Adds a part, in one of the four 8-bit RGB formats. Only the rectangle of `source` counts. */
gltap_part *batch_add(struct batch *batch, const struct rig *rig, gltap_source source,
                      gltap_format format);
/* Paints picture rig->serial, and tags each part with it. A part's pts is its number. */
void batch_paint(struct batch *batch, const struct rig *rig);
/* Paints and submits, as rig_submit does. */
gltap_status batch_submit(struct batch *batch, struct rig *rig);
/* Paints a picture that no submit has, and reads it. */
gltap_status batch_read(struct batch *batch, const struct rig *rig, gltap_frame *frames);
/* Acquires the capture with this index, and checks every part's description and pixels. */
const gltap_frame *batch_take(const struct batch *batch, struct rig *rig, uint64_t index);
/* Checks what a frame says of part `number`. */
void batch_check_frame(const struct batch *batch, int number, const gltap_frame *frame);

void batch_blank(const struct batch *batch);
/* These two look at every byte of the array, and print the first that is wrong. */
bool batch_is_blank(const struct batch *batch);
bool batch_is_right(const struct batch *batch);

/* Starts CUDA on the device that the current context draws on, and returns that device. */
int batch_start_cuda(void);

#endif
