/* libjpeg-turbo, as the bench's reference encoder and as the decoder of every JPEG. This shares
 * nothing with the library, so that it can check the library. */
#ifndef GLTAP_BENCH_LIBJPEG_H
#define GLTAP_BENCH_LIBJPEG_H

#include "tools/bench/pictures.h"
#include "tools/text.h"

/* NULL if the program was built without it. Nothing else here may be called then. */
const char *libjpeg_version(void);

typedef struct jpeg_file {
    const uint8_t *data;
    size_t size;
} jpeg_file;

struct libjpeg_encoder;

/* NULL if memory runs out. */
struct libjpeg_encoder *libjpeg_encoder_create(const struct pictures *pictures, gltap_format format,
                                               int quality);
void libjpeg_encoder_destroy(struct libjpeg_encoder *encoder);

/* The file is valid until the next call. On failure, says why in `error`. */
bool libjpeg_encode(struct libjpeg_encoder *encoder, bench_scene scene, int index, jpeg_file *file,
                    text *error);

/* Writes rows of RGBA8, bottom row first, as a picture has them. It fails, and says why in `error`,
 * if libjpeg-turbo so much as warns, or if the file has another size or sampling. */
bool libjpeg_decode(jpeg_file file, gltap_format format, int width, int height, uint8_t *pixels,
                    text *error);

#endif
