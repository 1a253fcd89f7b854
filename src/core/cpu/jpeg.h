/* JPEG on the CPU, by libjpeg-turbo. */
#ifndef GLTAP_CPU_JPEG_H
#define GLTAP_CPU_JPEG_H

#include "core/cpu/cpu.h"

/* One thread at a time may use it. */
struct compressor;

/* GLTAP_ERR_UNSUPPORTED if the build or the machine has no libjpeg-turbo. */
gltap_status gltap_compressor_open(struct compressor **compressor);
/* NULL is fine. */
void gltap_compressor_close(struct compressor *compressor);

/* As gltap_cpu_scratch_size and gltap_cpu_convert. `file` has room for recipe->frame.size. */
size_t gltap_compressor_scratch_size(const struct recipe *recipe);
gltap_status gltap_compress(struct compressor *compressor, const struct recipe *recipe,
                            const uint8_t *pixels, uint8_t *file, void *scratch, size_t *size);

#endif
