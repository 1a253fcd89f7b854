// The bytes of a frame's pixels, lowest first, by column, row from the top, and layer. Follows
// colour.glsl. Defines first_pixel for the first plane, and chroma_pixel for the others.

#define PIXEL_BYTES (CHANNELS * SAMPLE_BYTES)
#define FRAME_IS_YUV (MODEL == MODEL_YUV)

// Rounds to nearest even, where packHalf2x16 may round as it likes.
uint half_bits(uint bits) {
    uint sign_bit = bits >> 16 & 0x8000u;
    uint magnitude = bits & 0x7fffffffu;
    if (magnitude > 0x7f800000u) {
        uint payload = magnitude >> 13 & 0x3ffu;
        return sign_bit | 0x7c00u | (payload != 0u ? payload : 0x200u);
    }
    uint exponent = magnitude >> 23;
    if (exponent >= 127u + 16u)
        return sign_bit | 0x7c00u;
    if (exponent < 127u - 25u)
        return sign_bit;
    bool normal = exponent >= 127u - 14u;
    uint value = normal ? magnitude - (127u - 15u << 23) : magnitude & 0x7fffffu | 0x800000u;
    uint shift = normal ? 13u : 126u - exponent;
    return sign_bit | value + (1u << shift - 1u) - 1u + (value >> shift & 1u) >> shift;
}

uvec4 join_samples(uvec4 samples) {
    uvec4 bytes = uvec4(0u);
    for (int channel = 0; channel < CHANNELS; channel++)
        bytes[channel * SAMPLE_BYTES / 4] |= (samples[channel] & 0xffffffffu >> 32 - 8 * SAMPLE_BYTES)
                                             << channel * SAMPLE_BYTES % 4 * 8;
    return bytes;
}

#if MODEL == MODEL_DEPTH || MODEL == MODEL_RAW

// The bits of a float that is 1 at the near plane and 0 at the far one. A whole number is turned
// round before it is divided: next to 1, a float has too few bits for the distance to it.
uint nearness(uint stored) {
#if ENCODING == ENCODING_DEPTH_UNORM
    int bits = source_bits.x;
    uint turned = stored ^ 0xffffffffu >> 32 - 8 * READ_BYTES;
    uint depth = (depth_reversed ? stored : turned) >> 8 * READ_BYTES - bits;
    return floatBitsToUint(exact_unorm(depth, bits));
#else
    uint turned = floatBitsToUint(1.0 - uintBitsToFloat(stored));
    return clamp_to_unit(uvec4(depth_reversed ? stored : turned)).x;
#endif
}

// The divisor is a sum of positive terms, so nothing cancels.
uint distance_bits(uint share) {
    if (share < least_normal_bits)
        return far_plane_bits;
    if (share == one_bits)
        return near_plane_bits;
    float divisor = near_over_far + uintBitsToFloat(share) * (1.0 - near_over_far);
    uint normal = clamp(floatBitsToUint(divisor), least_normal_bits, one_bits);
    return min(exact_quotient(near_plane_bits, normal), far_plane_bits);
}

uvec4 first_pixel(ivec3 at) {
#if RESIZED
    if (!in_picture(at.xy))
        return uvec4(0u);
    at.xy = (2 * (at.xy - picture_origin) + 1) * source_size / (2 * picture_size);
#endif
    uvec4 samples = source_samples(at);
#if METRIC
    samples.x = distance_bits(nearness(samples.x));
#elif ENCODING == ENCODING_DEPTH_UNORM
    int bits = source_bits.x;
    samples.x = floatBitsToUint(exact_unorm(samples.x >> 8 * READ_BYTES - bits, bits));
#elif ENCODING == ENCODING_RAW_WIDENED_HALF
    for (int channel = 0; channel < CHANNELS; channel++)
        samples[channel] = half_bits(samples[channel]);
#else
    samples[CHANNELS - 1] &= last_channel_mask;
#endif
    return join_samples(samples);
}

#elif FRAME_IS_YUV

uint yuv_code(int component, vec3 colour) {
    const float largest = float((1 << CODE_BITS) - 1);
    vec4 weights = yuv_weights(component);
    uint code = uint(min(dot(weights.rgb, colour) + weights.w + 0.5, largest));
    return code << 8 * SAMPLE_BYTES - CODE_BITS;
}

uvec4 first_pixel(ivec3 at) {
    return uvec4(yuv_code(0, unit_colour(at).rgb), 0u, 0u, 0u);
}

// What one chroma sample stands for. `left` hands the shared column on from one to the next.
#if !SUBSAMPLED
vec3 chroma_left(ivec3 at) {
    return vec3(0.0);
}

vec3 chroma_colour(ivec3 at, inout vec3 left) {
    return unit_colour(at).rgb;
}
#else
vec3 two_rows(int column, ivec3 at) {
    column = clamp(column, 0, frame_size.x - 1);
    return unit_colour(ivec3(column, 2 * at.y, at.z)).rgb +
           unit_colour(ivec3(column, min(2 * at.y + 1, frame_size.y - 1), at.z)).rgb;
}

vec3 chroma_left(ivec3 at) {
    return two_rows(2 * at.x - 1, at);
}

vec3 chroma_colour(ivec3 at, inout vec3 left) {
    vec3 right = two_rows(2 * at.x + 1, at);
    vec3 sum = left + 2.0 * two_rows(2 * at.x, at) + right;
    left = right;
    return sum * 0.125;
}
#endif

#if CHROMA_PLANES == 1
#define CHROMA_BYTES (2 * SAMPLE_BYTES)
uint chroma_pixel(int plane, ivec3 at, inout vec3 left) {
    vec3 colour = chroma_colour(at, left);
    return yuv_code(1, colour) | yuv_code(2, colour) << 8 * SAMPLE_BYTES;
}
#else
#define CHROMA_BYTES SAMPLE_BYTES
uint chroma_pixel(int plane, ivec3 at, inout vec3 left) {
    return yuv_code(plane, chroma_colour(at, left));
}
#endif

#elif FRAME_IS_FLOAT

uvec4 first_pixel(ivec3 at) {
    uvec4 samples = floatBitsToUint(frame_colour(at));
#if SAMPLE_BYTES == 2
    for (int channel = 0; channel < 4; channel++)
        samples[channel] = half_bits(samples[channel]);
#endif
    return join_samples(samples);
}

#else

uvec4 first_pixel(ivec3 at) {
    vec4 colour = unit_colour(at);
#if COLOUR_IS_UNORM
    uvec4 samples = uvec4(colour * 255.0 + 0.5);
#else
    // In integers: rounding the product to a float could carry it across a half.
    uvec4 samples, fraction;
    umulExtended(uvec4(min(colour, 0.9999) * 4294967296.0), uvec4(255u), samples, fraction);
    samples += fraction >> 31;
#endif
#if DIVIDES_BYTES
    uint divisor = samples.a != 0u ? samples.a : 255u;
    samples.rgb = min((samples.rgb * 255u + divisor / 2u) / divisor, 255u);
#endif
#if BLUE_FIRST
    samples = samples.bgra;
#endif
    return join_samples(samples);
}

#endif
