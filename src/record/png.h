/* stb_image_write, kept private. Its settings are globals, so an application's own copy must
 * neither see nor change ours. */
#ifndef GLTAP_RECORD_PNG_H
#define GLTAP_RECORD_PNG_H

#include <gltap/gltap.h>

/* Makes one file at a time, on any thread. It takes about two frames of memory. */
struct png_encoder;

/* Refuses a picture that is too large. */
gltap_status gltap_png_check_size(int width, int height);

/* NULL if memory runs out. */
struct png_encoder *gltap_png_open(void);
/* `pixels` has tight rows. The file lasts until the next call, and is NULL if memory runs out. */
const uint8_t *gltap_png_encode(struct png_encoder *encoder, const uint8_t *pixels, int width,
                                int height, int channels, size_t *size);
/* `encoder` may be NULL. */
void gltap_png_close(struct png_encoder *encoder);

#endif
