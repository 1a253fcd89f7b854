// The source's pixels, by column, row from the top, and layer.

#if ACCESS == ACCESS_BUFFER
layout(std430, binding = BINDING_INPUT) readonly restrict buffer Source { uint source_words[]; };
#elif ACCESS == ACCESS_2D
layout(binding = TEXTURE_UNIT) uniform highp sampler2D source_texture;
#define fetch(at) texelFetch(source_texture, (at).xy, 0)
#elif ACCESS == ACCESS_RECTANGLE
layout(binding = TEXTURE_UNIT) uniform highp sampler2DRect source_texture;
#define fetch(at) texelFetch(source_texture, (at).xy)
#elif ACCESS == ACCESS_ARRAY
layout(binding = TEXTURE_UNIT) uniform highp sampler2DArray source_texture;
#define fetch(at) texelFetch(source_texture, at, 0)
#else
layout(binding = TEXTURE_UNIT) uniform highp sampler3D source_texture;
#define fetch(at) texelFetch(source_texture, at, 0)
#endif

#define SOURCE_IS_UNORM \
    (ENCODING == ENCODING_UNORM8 || ENCODING == ENCODING_UNORM10 || ENCODING == ENCODING_UNORM16)
// Bytes are divided by alpha as whole numbers, since in floats a half could round either way.
#define DIVIDES_BYTES (UNPREMULTIPLY && ENCODING == ENCODING_UNORM8 && !FRAME_IS_FLOAT)
#define DIVIDES_FLOATS (UNPREMULTIPLY && !DIVIDES_BYTES)
// Whether the last bit of a colour matters.
#define EXACT_COLOURS (FRAME_IS_FLOAT || DIVIDES_FLOATS)

ivec3 stored_position(ivec3 at) {
    return ivec3(at.x, source_top_down ? at.y : source_size.y - 1 - at.y, at.z);
}

// value / (2^bits - 1), rounded to nearest, which a GPU's division does not promise. In binary the
// quotient is the value's bits, repeated for ever.
float exact_unorm(uint value, int bits) {
    if (value == 0u)
        return 0.0;
    int top = findMSB(value);
    uint repeated = value << (31 - top);
    for (int width = bits; width < 32; width *= 2)
        repeated |= repeated >> width;
    return ldexp(float(((repeated >> 7) + 1u) >> 1), top - bits - 23);
}

vec4 exact_unorms(uvec4 value, ivec4 bits) {
    return vec4(exact_unorm(value.r, bits.r), exact_unorm(value.g, bits.g),
                exact_unorm(value.b, bits.b), exact_unorm(value.a, bits.a));
}

uvec4 largest_stored() {
    return (uvec4(1u) << uvec4(source_bits)) - 1u;
}

#if ACCESS == ACCESS_BUFFER

uvec4 source_samples(ivec3 at) {
    ivec3 stored = stored_position(at);
    int offset = (stored.z * source_size.y + stored.y) * source_stride +
                 stored.x * READ_CHANNELS * READ_BYTES;
#if READ_CHANNELS * READ_BYTES % 4 == 0
    // Known alignment lets the compiler load each word once.
    int word = offset >> 2;
    int phase = 0;
#else
    int word = 0;
    int phase = offset;
#endif
    uvec4 samples = uvec4(0u);
    for (int channel = 0; channel < READ_CHANNELS; channel++) {
        int first = phase + channel * READ_BYTES;
        samples[channel] = source_words[word + (first >> 2)] >> (first & 3) * 8 &
                           0xffffffffu >> 32 - 8 * READ_BYTES;
    }
    return samples;
}

vec4 source_colour(ivec3 at) {
    uvec4 samples = source_samples(at);
#if SOURCE_IS_UNORM
#if ENCODING == ENCODING_UNORM10
    const uvec4 largest_read = uvec4(1023u, 1023u, 1023u, 3u);
    samples = samples.xxxx >> uvec4(0u, 10u, 20u, 30u) & largest_read;
#else
    const uvec4 largest_read = uvec4(0xffffffffu >> 32 - 8 * READ_BYTES);
#endif
    // Back to the stored bits, since drivers widen them in different ways.
    samples = (samples * largest_stored() + largest_read / 2u) / largest_read;
#if EXACT_COLOURS
    return exact_unorms(samples, source_bits);
#else
    return vec4(samples) / vec4(largest_stored());
#endif
#elif ENCODING == ENCODING_SNORM8 || ENCODING == ENCODING_SNORM16
    const int bits = 8 * READ_BYTES - 1;
    ivec4 value = max(ivec4(samples << 31 - bits) >> 31 - bits, 1 - (1 << bits));
    return vec4(sign(value)) * exact_unorms(uvec4(abs(value)), ivec4(bits));
#elif ENCODING == ENCODING_HALF
    return vec4(unpackHalf2x16(samples.r | samples.g << 16),
                unpackHalf2x16(samples.b | samples.a << 16));
#else
    return uintBitsToFloat(samples);
#endif
}

#else

vec4 source_colour(ivec3 at) {
    vec4 colour = fetch(source_origin + stored_position(at));
#if SOURCE_IS_UNORM && EXACT_COLOURS
    return exact_unorms(uvec4(colour * vec4(largest_stored()) + 0.5), source_bits);
#else
    return colour;
#endif
}

#endif
