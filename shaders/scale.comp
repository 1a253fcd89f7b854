// Scales the source to picture_size, as floats with the top row first. Follows source.glsl.

layout(std430, binding = BINDING_OUTPUT) writeonly restrict buffer Scaled { vec4 scaled[]; };

// The source pixels that make one scaled pixel, along one axis. Their shares add up to 1, and none
// is 0, which would turn an infinite neighbour into NaN.
struct Taps {
    int first, last;
    float first_share, inner_share, last_share;
};

// In units of which a source pixel has `to`, and a scaled one `from`.
Taps area_taps(int index, int from, int to) {
    int begin = index * from;
    int end = begin + from;
    int first = begin / to;
    int last = (end - 1) / to;
    vec3 shares = vec3((first + 1) * to - begin, to, end - last * to) / float(from);
    return Taps(first, last, first == last ? 1.0 : shares.x, shares.y, shares.z);
}

// In units half as large, from the centre of the source's first pixel.
Taps linear_taps(int index, int from, int to) {
    int centre = max((2 * index + 1) * from - to, 0);
    int first = centre / (2 * to);
    int beyond = first < from - 1 ? centre - first * 2 * to : 0;
    float share = float(beyond) / float(2 * to);
    return Taps(first, first + sign(beyond), 1.0 - share, 0.0, share);
}

Taps find_taps(int index, int from, int to) {
    if (to > from)
        return linear_taps(index, from, to);
    return area_taps(index, from, to);
}

float share_of(Taps taps, int index) {
    return index == taps.first ? taps.first_share
                               : index == taps.last ? taps.last_share : taps.inner_share;
}

void main() {
    int column = invocation_place().x;
    int row = invocation_place().y;
    int layer = row / picture_size.y;
    if (column >= picture_size.x || layer >= frame_layers)
        return;
    Taps across = find_taps(column, source_size.x, picture_size.x);
    Taps down = find_taps(row - layer * picture_size.y, source_size.y, picture_size.y);

    vec4 sum = vec4(0.0);
    int width = across.last - across.first + 1;
    int count = width * (down.last - down.first + 1);
    ivec3 at = ivec3(across.first, down.first, layer);
    // One loop: llvmpipe gives up on nested ones after 65535 turns in all.
    for (int tap = 0; tap < count; tap++) {
        sum += share_of(across, at.x) * share_of(down, at.y) * source_colour(at);
        at.xy = at.x < across.last ? ivec2(at.x + 1, at.y) : ivec2(across.first, at.y + 1);
    }
    scaled[row * picture_size.x + column] = sum;
}
