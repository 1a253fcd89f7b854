// Writes the frame. Follows pixels.glsl.
//
// Each invocation owns one 16-byte word: one of those that begin in its row. Most words hold whole
// pixels of that row. The others, at the rows' ends and in odd layouts, are made byte by byte.

layout(std430, binding = BINDING_OUTPUT) writeonly restrict buffer Frame { uvec4 frame_words[]; };
#if DELTA
layout(std430, binding = BINDING_MIRROR) restrict buffer Mirror { uvec4 mirror_words[]; };
shared uint changed_in_group;
#endif

struct Place {
    int plane, row, offset; // the row counts through all layers; the offset is in bytes
};

ivec3 pixel_at(Place place, int pixel_bytes) {
    int height = plane_layout(place.plane).w / frame_layers;
    int layer = frame_layers == 1 ? 0 : place.row / height;
    int row = place.row - layer * height;
    return ivec3(place.offset / pixel_bytes, frame_bottom_up ? height - 1 - row : row, layer);
}

uint byte_at(Place place) {
    if (place.offset >= plane_layout(place.plane).z)
        return 0u;
#if FRAME_IS_YUV
    if (place.plane > 0) {
        ivec3 at = pixel_at(place, CHROMA_BYTES);
        vec3 left = chroma_left(at);
        return chroma_pixel(place.plane, at, left) >> place.offset % CHROMA_BYTES * 8 & 0xffu;
    }
#endif
    int index = place.offset % PIXEL_BYTES;
    return first_pixel(pixel_at(place, PIXEL_BYTES))[index >> 2] >> (index & 3) * 8 & 0xffu;
}

uvec4 word_of_bytes(Place place) {
    uvec4 word = uvec4(0u);
    // The loop's end is hidden from the compiler, so that this rare path stays small.
    for (int index = 0; index < 16 * sign(frame_layers); index++) {
        // Shifts the new byte in at the top.
        word = word >> 8 | uvec4(word.yzw, place.plane < 3 ? byte_at(place) : 0u) << 24;
        ivec4 plane = plane_layout(min(place.plane, 2));
        if (++place.offset == plane.y) {
            place.offset = 0;
            if (++place.row == plane.w)
                place = Place(place.plane + 1, 0, 0);
        }
    }
    return word;
}

#if 16 % PIXEL_BYTES == 0
#define FIRST_ALIGNMENT PIXEL_BYTES
uvec4 word_of_first_pixels(Place place) {
    ivec3 at = pixel_at(place, PIXEL_BYTES);
    uvec4 word = uvec4(0u);
    for (int index = 0; index < 16 / PIXEL_BYTES; index++) {
        uvec4 pixel = first_pixel(at + ivec3(index, 0, 0));
        for (int part = 0; part < (PIXEL_BYTES + 3) / 4; part++)
            word[index * PIXEL_BYTES / 4 + part] |= pixel[part] << index * PIXEL_BYTES % 4 * 8;
    }
    return word;
}
#elif PIXEL_BYTES == 3
#define FIRST_ALIGNMENT 1
// Wherever the word begins, it touches six pixels.
uvec4 word_of_first_pixels(Place place) {
    ivec3 at = pixel_at(place, 3);
    uint pixels[6];
    for (int index = 0; index < 6; index++)
        pixels[index] = first_pixel(at + ivec3(index, 0, 0)).x;
    uvec4 low = uvec4(pixels[0] | pixels[1] << 24, pixels[1] >> 8 | pixels[2] << 16,
                      pixels[2] >> 16 | pixels[3] << 8, pixels[4] | pixels[5] << 24);
    int shift = place.offset % 3 * 8;
    return low >> shift | uvec4(low.yzw, pixels[5] >> 8) << 8 << 24 - shift;
}
#endif

#if FRAME_IS_YUV
uvec4 word_of_chroma(Place place) {
    ivec3 at = pixel_at(place, CHROMA_BYTES);
    vec3 left = chroma_left(at);
    uvec4 word = uvec4(0u);
    for (int index = 0; index < 16 / CHROMA_BYTES; index++)
        word[index * CHROMA_BYTES / 4] |= chroma_pixel(place.plane, at + ivec3(index, 0, 0), left)
                                          << index * CHROMA_BYTES % 4 * 8;
    return word;
}
#endif

uvec4 word_at(Place place) {
    if (place.offset + 16 <= plane_layout(place.plane).z) {
#ifdef FIRST_ALIGNMENT
        if (place.plane == 0 && place.offset % FIRST_ALIGNMENT == 0)
            return word_of_first_pixels(place);
#endif
#if FRAME_IS_YUV
        if (place.plane > 0 && place.offset % CHROMA_BYTES == 0)
            return word_of_chroma(place);
#endif
    }
    return word_of_bytes(place);
}

// This invocation's word, counted from the frame's first; -1 if it has none.
int find_word(out Place place) {
    place = Place(0, invocation_place().y, 0);
#if FRAME_IS_YUV
    for (int plane = 0; plane < 2; plane++)
        if (place.plane == plane && place.row >= plane_layout(plane).w)
            place = Place(plane + 1, place.row - plane_layout(plane).w, 0);
#endif
    ivec4 plane = plane_layout(place.plane);
    if (place.row >= plane.w)
        return -1;
    int row_start = plane.x + place.row * plane.y;
    place.offset = (-row_start & 15) + 16 * invocation_place().x;
    return place.offset < plane.y ? row_start + place.offset >> 4 : -1;
}

#if DELTA

// tally.comp hands on the count, and the stamp with it.
void main() {
    if (gl_LocalInvocationIndex == 0u)
        changed_in_group = 0u;
    memoryBarrierShared();
    barrier();
    Place place;
    int index = find_word(place);
    if (index >= 0) {
        uvec4 word = word_at(place);
        if (!mirrored || word != mirror_words[index]) {
            mirror_words[index] = word;
            frame_words[first_word + index] = word;
            atomicAdd(changed_in_group, 1u);
        }
    }
    memoryBarrierShared();
    barrier();
    if (gl_LocalInvocationIndex == 0u && changed_in_group != 0u)
        atomicAdd(mirror_words[trailer_word].y, changed_in_group);
}

#else

void main() {
    Place place;
    int index = find_word(place);
    if (index >= 0)
        frame_words[first_word + index] = word_at(place);
    if (index == 0)
        frame_words[first_word + trailer_word] = uvec4(serial, 0u, 0u, 0u);
}

#endif
