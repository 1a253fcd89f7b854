/* The kernels on 16-byte vectors, which every x86-64 has. */
#include "core/cpu/kernels.h"
#include "core/cpu/numbers.h"

#if GLTAP_CPU_X86
#include <emmintrin.h>

#define TARGET
#define OP(name) _mm_##name
#define BITS(name) _mm_##name##_si128

typedef __m128i vector;
typedef __m128 float_vector;

/* SSE2 has no streaming load. */
static inline vector load_once(const uint8_t *aligned) {
    return _mm_load_si128((const void *)aligned);
}

/* A byte for each 32-bit lane. */
static inline vector load_widened(const uint8_t *from) {
    const vector zero = _mm_setzero_si128();
    const vector bytes = _mm_cvtsi32_si128((int)load_sample(from, 4));
    return _mm_unpacklo_epi16(_mm_unpacklo_epi8(bytes, zero), zero);
}

/* Every other pixel of RGBA floats. */
static inline float_vector load_alternate(const float *from) {
    return _mm_loadu_ps(from);
}

static inline vector swap_red_blue(vector pixels) {
    const vector red_blue = _mm_and_si128(pixels, _mm_set1_epi16(0xff));
    const vector turned = _mm_or_si128(_mm_slli_epi32(red_blue, 16), _mm_srli_epi32(red_blue, 16));
    return _mm_or_si128(_mm_xor_si128(pixels, red_blue), turned);
}

/* May write as much as a whole vector. */
static inline void store_three_of_four(uint8_t *to, vector pixels) {
    const vector even = _mm_and_si128(pixels, _mm_set1_epi64x(0xffffff));
    const vector odd = _mm_and_si128(_mm_srli_epi64(pixels, 8), _mm_set1_epi64x(0xffffff000000));
    const vector sixes = _mm_or_si128(even, odd);
    _mm_storel_epi64((void *)to, sixes);
    _mm_storel_epi64((void *)(to + 6), _mm_srli_si128(sixes, 8));
}

static inline void store_halves(uint8_t *low, uint8_t *high, vector bytes) {
    _mm_storel_epi64((void *)low, bytes);
    _mm_storel_epi64((void *)high, _mm_srli_si128(bytes, 8));
}

static inline vector interleave_halves(vector bytes) {
    return _mm_unpacklo_epi8(bytes, _mm_srli_si128(bytes, 8));
}

/* At this width, packing and picking keep their order. */
static inline vector order_packed(vector bytes) {
    return bytes;
}

static inline vector order_picked(vector lanes) {
    return lanes;
}

static inline float_vector less_than(float_vector left, float_vector right) {
    return _mm_cmplt_ps(left, right);
}

#include "core/cpu/vector_kernels.h"

const struct kernels gltap_cpu_sse2 = {
    VECTOR_KERNELS,
    .halves_to_floats = gltap_cpu_halves_to_floats,
    .floats_to_halves = gltap_cpu_floats_to_halves,
};
#endif
