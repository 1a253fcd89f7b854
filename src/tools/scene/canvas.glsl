// Comes before the planet or the pattern. Each of them defines `vec4 shade(ivec2 pixel)`, with
// pixel (0, 0) at the bottom left.
uniform ivec2 size;
uniform uint frame;
uniform float seconds;

// pattern.c has the same function.
uint scramble(uint value) {
    value = (value ^ (value >> 16)) * 0x9e3779b1u;
    value = (value ^ (value >> 15)) * 0x6a09e667u;
    return value ^ (value >> 16);
}

vec4 bytes_of(uint word) {
    return vec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u) / 255.0;
}
