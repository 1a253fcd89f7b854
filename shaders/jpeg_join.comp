// Writes the JPEG file. Each work group takes a run of intervals, stuffs them, and ends each with
// its marker. Follows jpeg.glsl.
//
// An interval may end at any byte, but only whole words can be written. So a word belongs to the
// group that has its last byte.

layout(std430, binding = BINDING_INTERVALS) readonly restrict buffer Intervals { uint intervals[]; };
layout(std430, binding = BINDING_OUTPUT) writeonly restrict buffer File { uint file_words[]; };
layout(std430, binding = BINDING_TRAILER) writeonly restrict buffer Trailer { uvec4 trailer; };

// One word from each thread, which stuffing may double, after the bytes of an unfinished word.
shared uint staged[2 * GROUP_SIZE + 1];

struct Cursor {
    int offset;      // in the file
    uint unfinished; // the bytes before it in its word
};

// A restart marker, or the end of the image.
uint marker_after(int interval) {
    return interval + 1 < interval_count ? 0xd0u + uint(interval & 7) : 0xd9u;
}

int length_of(int interval) {
    return int(intervals[interval] >> 16);
}

// Where the file has got to when this interval begins.
Cursor cursor_at(int interval) {
    int bytes = 0;
    for (int before = thread; before < interval; before += GROUP_SIZE)
        bytes += int(intervals[before] & 0xffffu) + 2;
    int offset;
    prefix_sum(thread, bytes, offset);
    offset += header_bytes;
    if (interval == 0)
        return Cursor(offset, header[offset >> 2]);

    // An unfinished word holds at most the marker, and the byte before that.
    int last = length_of(interval - 1) - 1;
    uint byte = intervals[interval_start(interval - 1) + (last >> 2)] >> 24 - 8 * (last & 3) & 0xffu;
    uint ending = (byte == 0xffu ? 0u : byte) | 0xff00u | marker_after(interval - 1) << 16;
    return Cursor(offset, ending >> 24 - 8 * (offset & 3));
}

// Appends the first `count` bytes of each thread's word, in the order of the threads.
void append(inout Cursor cursor, uint word, int count, bool stuffed) {
    staged[thread] = thread == 0 ? cursor.unfinished : 0u;
    staged[thread + GROUP_SIZE] = 0u;
    staged[2 * GROUP_SIZE] = 0u;
    int total;
    int bytes = count + (stuffed ? stuffing_in(word) : 0);
    int at = (cursor.offset & 3) + prefix_sum(thread, bytes, total);
    for (int index = 0; index < count; index++, word <<= 8) {
        uint byte = word >> 24;
        atomicOr(staged[at >> 2], byte << 8 * (at & 3));
        at += stuffed && byte == 0xffu ? 2 : 1;
    }
    synchronise();

    int whole = (cursor.offset & 3) + total >> 2;
    for (int index = thread; index < whole; index += GROUP_SIZE)
        file_words[4 * first_word + (cursor.offset >> 2) + index] = staged[index];
    cursor = Cursor(cursor.offset + total, staged[whole]);
    synchronise();
}

void append_interval(inout Cursor cursor, int interval) {
    int bytes = length_of(interval);
    int words = bytes + 3 >> 2;
    // The thread after the one with the last word has the marker.
    for (int first = 0; first <= words; first += GROUP_SIZE) {
        int index = first + thread;
        uint word = index < words ? intervals[interval_start(interval) + index]
                                  : 0xff000000u | marker_after(interval) << 16;
        int count = index < words ? min(bytes - 4 * index, 4) : index == words ? 2 : 0;
        append(cursor, word, count, index < words);
    }
}

void main() {
    int each = (interval_count - 1) / int(gl_NumWorkGroups.y) + 1;
    int first = group_row() * each;
    int end = min(first + each, interval_count);
    if (first < end) {
        for (int index = thread; first == 0 && index < header_bytes >> 2; index += GROUP_SIZE)
            file_words[4 * first_word + index] = header[index];
        Cursor cursor = cursor_at(first);
        for (int interval = first; interval < end; interval++)
            append_interval(cursor, interval);
        if (end == interval_count && thread == 0) {
            file_words[4 * first_word + (cursor.offset >> 2)] = cursor.unfinished;
            trailer = uvec4(serial, 0u, uint(cursor.offset), 0u);
        }
    }
}
