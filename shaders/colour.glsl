// The frame's colours, bars included, by column, row from the top, and layer. Follows source.glsl.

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
    return vec4(colour.rgb, opaque ? 1.0 : colour.a);
}

vec4 unit_colour(ivec3 at) {
#if SOURCE_IS_UNORM
    return frame_colour(at);
#else
    // On the bits, since clamp may do anything with NaN. That and negatives lie above infinity.
    uvec4 bits = floatBitsToUint(frame_colour(at));
    uvec4 kept = uvec4(lessThanEqual(bits, uvec4(0x7f800000u)));
    return uintBitsToFloat(min(bits, 0x3f800000u) * kept);
#endif
}
