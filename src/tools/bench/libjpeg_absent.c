/* For a build without libjpeg-turbo. */
#include "tools/bench/libjpeg.h"

const char *libjpeg_version(void) {
    return NULL;
}

struct libjpeg_encoder *libjpeg_encoder_create(const struct pictures *pictures, gltap_format format,
                                               int quality) {
    (void)pictures, (void)format, (void)quality;
    return NULL;
}

void libjpeg_encoder_destroy(struct libjpeg_encoder *encoder) {
    (void)encoder;
}

bool libjpeg_encode(struct libjpeg_encoder *encoder, bench_scene scene, int index, jpeg_file *file,
                    text *error) {
    (void)encoder, (void)scene, (void)index, (void)file, (void)error;
    return false;
}

bool libjpeg_decode(jpeg_file file, gltap_format format, int width, int height,
                    uint8_t *pixels, /* NOLINT(readability-non-const-parameter) */
                    text *error) {
    (void)file, (void)format, (void)width, (void)height, (void)pixels, (void)error;
    return false;
}
