// What the two JPEG passes share.
//
// The picture is cut into restart intervals, which a decoder reads independently of each other.
// jpeg_code.comp codes each one into a place of its own. jpeg_join.comp then writes the file: the
// header, and the intervals end to end with their markers between them.

// src/core/snapshot/jpeg.c fills this in. Of each pair, the first is for Y and the second for
// Cb and Cr.
layout(std430, binding = BINDING_TABLES) readonly restrict buffer Tables {
    vec4 factors[2][16];    // they quantise the coefficients, in zigzag order
    uint dc_codes[2][16];   // by size
    uint ac_codes[2][256];  // by 16 * run + size
    uint header[];
};

#define GROUP_SIZE int(gl_WorkGroupSize.x * gl_WorkGroupSize.y)
#define thread int(gl_LocalInvocationIndex)

// The intervals' buffer begins with a word for each: its length in bytes in the upper half, and its
// length with stuffing in the lower. The bytes themselves follow, four to a word and highest first.
int interval_start(int interval) {
    return interval_count + interval * interval_words;
}

// The file has a 0 after each 0xff of coded data, so that none reads as a marker.
int stuffing_in(uint word) {
    return bitCount((word & word >> 4 & 0x0f0f0f0fu) + 0x01010101u & 0x10101010u);
}

// Early revisions of GLSL ES 3.1 do not promise that a barrier alone orders shared memory.
void synchronise() {
    memoryBarrierShared();
    barrier();
}

shared int addends[GROUP_SIZE];
shared int subtotals[GROUP_SIZE / 8];

// The sum of `value` over the threads whose `place` is lower. The whole group must call it together.
int prefix_sum(int place, int value, out int total) {
    addends[place] = value;
    synchronise();
    int sum = 0;
    for (int index = 0; index < 7; index++)
        sum += addends[(place & ~7) + index] * int(index < (place & 7));
    if ((place & 7) == 7)
        subtotals[place >> 3] = sum + value;
    synchronise();
    total = 0;
    for (int index = 0; index < GROUP_SIZE / 8; index++) {
        sum += total * int(index == place >> 3);
        total += subtotals[index];
    }
    return sum;
}
