// The frame's colours, bars included, by column, row from the top, and layer. Follows source.glsl.

// The bits of floats. Those of positive ones are in the order of their values.
const uint least_normal_bits = 0x00800000u;
const uint one_bits = 0x3f800000u;
const uint infinity_bits = 0x7f800000u;

// On the bits, since clamp may do anything with NaN. That and negatives lie above infinity.
uvec4 clamp_to_unit(uvec4 bits) {
    return min(bits, one_bits) * uvec4(lessThanEqual(bits, uvec4(infinity_bits)));
}

// Divides by a normal float of at most 1, rounding to nearest and overflowing to infinity. A GPU's
// division promises neither. A dividend that is not a normal number stays as it is.
uint exact_quotient(uint dividend, uint divisor) {
    uint magnitude = dividend & 0x7fffffffu;
    uint above = dividend & 0x7fffffu | 0x800000u;
    uint below = divisor & 0x7fffffu | 0x800000u;
    uint shift = above < below ? 24u : 23u;
    // The guess is a little short, so that the remainder is small and positive.
    uint guess = uint(float(above) / float(below) * float(1u << shift)) - 16u;
    uint remainder = (above << shift) - guess * below;
    uint significand = guess + (remainder + below / 2u) / below;
    // The significand's leading one adds the last 1 to the exponent.
    uint exponent = (magnitude >> 23) + 126u + 23u - shift - (divisor >> 23);
    uint quotient = dividend & 0x80000000u | min((exponent << 23) + significand, infinity_bits);
    return magnitude >= least_normal_bits && magnitude < infinity_bits ? quotient : dividend;
}

vec4 divide_by_alpha(vec4 colour) {
    uvec4 bits = floatBitsToUint(colour);
    if (bits.a >= least_normal_bits && bits.a < one_bits)
        for (int channel = 0; channel < 3; channel++)
            bits[channel] = exact_quotient(bits[channel], bits.a);
    return uintBitsToFloat(bits);
}

bool in_picture(ivec2 at) {
    return all(lessThan(uvec2(at - picture_origin), uvec2(picture_size)));
}

// A picture of another size has been through scale.comp by now.
vec4 frame_colour(ivec3 at) {
#if RESIZED
    if (!in_picture(at.xy))
        return vec4(0.0, 0.0, 0.0, 1.0);
    at.xy -= picture_origin;
#endif
    vec4 colour = source_colour(at);
#if DIVIDES_FLOATS
    return divide_by_alpha(colour);
#else
    return vec4(colour.rgb, opaque ? 1.0 : colour.a);
#endif
}

#define COLOUR_IS_UNORM (SOURCE_IS_UNORM && !DIVIDES_FLOATS)

vec4 unit_colour(ivec3 at) {
#if COLOUR_IS_UNORM
    return frame_colour(at);
#else
    return uintBitsToFloat(clamp_to_unit(floatBitsToUint(frame_colour(at))));
#endif
}
