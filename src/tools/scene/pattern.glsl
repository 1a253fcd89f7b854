// The test pattern, which pattern.c describes and checks.
vec4 shade(ivec2 pixel) {
    uint row = uint(size.y - 1 - pixel.y);
    uint start = (scramble((row >> 1) + (frame >> 12) * 16384u) + frame * 1237u) & 4095u;
    return bytes_of(scramble((2u * start + uint(pixel.x)) * 2u + (row & 1u) + 1u));
}
