// Lays a texture out in a buffer just as glReadPixels would, one word to an invocation.
// src/core/snapshot/fetch.c fills in the parameters, and defines the constants in capitals. No
// branch may depend on the parameters alone: Zink 22 would compile in the first values for good.
precision highp float;
precision highp int;

layout(local_size_x = GROUP_SIZE) in;
layout(std430, binding = BINDING_OUTPUT) restrict buffer Pixels { uint words[]; };

layout(location = 0) uniform ivec4 parameters[2];
#define origin parameters[0].xy
#define size parameters[0].zw
#define first_byte parameters[1].x
#define stride parameters[1].y
#define row_step parameters[1].z

#if STENCIL

layout(binding = TEXTURE_UNIT) uniform highp usampler2D source;

// The stencil is the low byte of a pixel's last word.
uint owned_bits(int word) {
    return word == (PIXEL_BYTES - 1) / 4 ? 0xffu : 0u;
}

uint pixel_word(ivec2 at, int word) {
    return texelFetch(source, at, 0).r;
}

#else

layout(binding = TEXTURE_UNIT) uniform highp sampler2D source;

uint owned_bits(int word) {
    return PIXEL_BYTES == 2 ? 0xffffu : 0xffffffffu;
}

// depth * (2^24 - 1), rounded to nearest. A float has no bit to spare here, so the product is taken
// apart: `scaled` is exact, and so is its fraction.
uint depth24(float depth) {
    float scaled = depth * 16777216.0;
    float whole = floor(scaled);
    // The sampler multiplied by 1 / (2^24 - 1) as a float, which is too large by a part in 2^24.
    float excess = ROUGH_DEPTH24 && depth < 1.0 ? 2.0 * depth : depth;
    float rest = (scaled - whole) - excess;
    return uint(int(whole) + int(rest >= 0.5) - int(rest < -0.5) - int(rest <= -1.5));
}

uint pixel_word(ivec2 at, int word) {
    vec4 texel = texelFetch(source, at, 0);
#if FIRST_BITS == 32
    return word == 0 ? floatBitsToUint(texel.r) : 0u;
#elif FIRST_BITS == 24
    return depth24(texel.r) << 8;
#else
    const ivec4 bits = ivec4(FIRST_BITS, OTHER_BITS);
    uvec4 fields = uvec4(texel * vec4((ivec4(1) << bits) - 1) + 0.5);
    return ((fields.r << bits.g | fields.g) << bits.b | fields.b) << bits.a | fields.a;
#endif
}

#endif

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    int index = first_byte / 4 + int(group * uint(GROUP_SIZE) + gl_LocalInvocationIndex);
    if (index > (first_byte + stride * size.y - 1) / 4)
        return;
    uint value = 0u;
    uint owned = 0u;
    for (int phase = 0; phase < 4; phase += PIXEL_BYTES) {
        int offset = index * 4 + phase - first_byte;
        if (offset < 0)
            continue;
        int row = offset / stride;
        int column = offset % stride / PIXEL_BYTES;
        int word = offset % stride % PIXEL_BYTES / 4;
        if (row >= size.y || column >= size.x)
            continue;
        uint mask = owned_bits(word);
        value |= (pixel_word(origin + ivec2(column, row * row_step), word) & mask) << 8 * phase;
        owned |= mask << 8 * phase;
    }
    // The rest of the word is another layer's, or the depth that goes with this stencil.
    if (owned == 0xffffffffu)
        words[index] = value;
    else if (owned != 0u)
        words[index] = words[index] & ~owned | value;
}
