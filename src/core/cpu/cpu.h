/* Copying and converting on the CPU. Nothing here allocates or keeps state. */
#ifndef GLTAP_CPU_CPU_H
#define GLTAP_CPU_CPU_H

#include "core/frame/recipe.h"

enum cpu_level { CPU_PLAIN, CPU_SSE2, CPU_AVX2 };

/* The best level that this processor runs. Every lower one works too, with the same results. */
enum cpu_level gltap_cpu_level(void);

/* Copies past the cache, at any alignment. The stores are fenced when it returns. */
void gltap_cpu_copy(enum cpu_level level, void *to, const void *from, size_t size);

/* Whether gltap_cpu_convert may be given the same memory as `pixels` and as `frame`. */
bool gltap_cpu_converts_in_place(const struct recipe *recipe);

/* The working memory that gltap_cpu_convert needs: a few rows. */
size_t gltap_cpu_scratch_size(const struct recipe *recipe);

/* Writes every byte of the frame, row padding included. `scratch` is aligned to 64 bytes. The
 * stores are fenced when it returns. */
void gltap_cpu_convert(enum cpu_level level, const struct recipe *recipe, const uint8_t *pixels,
                       uint8_t *frame, void *scratch);

#endif
