/* The compressor of a build without libjpeg-turbo: it only says so. */
#include "core/cpu/jpeg.h"
#include "platform/error.h"

gltap_status gltap_compressor_open(struct compressor **compressor) {
    *compressor = NULL;
    return FAIL(GLTAP_ERR_UNSUPPORTED, "gltap was built without libjpeg-turbo; install its headers "
                                       "and build with -DGLTAP_LIBJPEG=ON");
}

void gltap_compressor_close(struct compressor *compressor) {
    (void)compressor;
}

size_t gltap_compressor_scratch_size(const struct recipe *recipe) {
    return gltap_cpu_scratch_size(recipe);
}

gltap_status gltap_compress(struct compressor *compressor, const struct recipe *recipe,
                            const uint8_t *pixels, uint8_t *file, void *scratch, size_t *size) {
    (void)recipe, (void)pixels, (void)file, (void)scratch, (void)size;
    return gltap_compressor_open(&compressor);
}
