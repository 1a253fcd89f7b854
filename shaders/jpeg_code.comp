// Codes one restart interval of a JPEG in each work group. Follows colour.glsl and jpeg.glsl.
//
// A group fetches its pixels together. Then each thread transforms and codes one block of 8x8
// samples. Last, the threads put their blocks' bits end to end.

layout(std430, binding = BINDING_INTERVALS) writeonly restrict buffer Intervals { uint intervals[]; };

// An MCU is the square of pixels that has one block of Cb and one of Cr.
#define MCU_SIDE (8 << SUBSAMPLED)
#define LUMA_PER_MCU (1 << 2 * SUBSAMPLED)
#define MCUS (GROUP_SIZE / (LUMA_PER_MCU + 2))
// Threads take all of Y first, then Cb, then Cr. Those that run together then have alike work.
#define FIRST_CB (MCUS * LUMA_PER_MCU)
#define FIRST_CR (FIRST_CB + MCUS)

// Each block has an area of shared memory. It holds the block's samples, then its coefficients,
// and then its bits. The bits overwrite the coefficients as those are read, so the coefficients
// start a few words in.
//
// That lead is enough for any picture. A coefficient's code passes its own 16 bits only if the
// coefficient is large, and their squares add up to no more than the samples' do. The worst case
// is 16 coefficients of 256, with 9 bits too many each, and 6 more for the DC one: 150 bits.
#define LEAD_WORDS 5
#define AREA_WORDS (LEAD_WORDS + 32)
shared uint areas[GROUP_SIZE * AREA_WORDS + 1];
shared int block_values[GROUP_SIZE]; // each block's DC coefficient, and later its length in bits
shared int stuffing;

ivec2 mcu_grid() {
    return (frame_size + MCU_SIDE - 1) / MCU_SIDE;
}

// The top left pixel of the MCU that is `steps` on from `first`.
ivec2 mcu_origin(ivec2 first, int steps) {
    ivec2 at = ivec2(first.x + steps, first.y);
    if (at.x >= mcu_grid().x)
        at = ivec2(at.x % mcu_grid().x, at.y + at.x / mcu_grid().x);
    return at * MCU_SIDE;
}

// ---- Fetching: samples are half floats round 0, two to a word.

// JFIF's matrix: BT.601 at full range.
float luma_of(vec3 colour) {
    return dot(colour, 255.0 * vec3(0.299, 0.587, 0.114)) - 128.0;
}

vec2 chroma_of(vec3 colour) {
    return vec2(dot(colour, 255.0 * vec3(-0.168736, -0.331264, 0.5)),
                dot(colour, 255.0 * vec3(0.5, -0.418688, -0.081312)));
}

// Past the frame's edges, its last column and row are repeated.
vec3 pixel(ivec2 at) {
    at = min(at, frame_size - 1);
    return unit_colour(ivec3(at.x, frame_bottom_up ? frame_size.y - 1 - at.y : at.y, 0)).rgb;
}

void store_samples(int block, ivec2 at, float left, float right) {
    areas[block * AREA_WORDS + at.y * 4 + at.x / 2] = packHalf2x16(vec2(left, right));
}

void store_chroma(int mcu, ivec2 at, vec3 left, vec3 right) {
    store_samples(FIRST_CB + mcu, at, chroma_of(left).x, chroma_of(right).x);
    store_samples(FIRST_CR + mcu, at, chroma_of(left).y, chroma_of(right).y);
}

// A patch is 4x2 pixels, the least that fills a word of each of Y, Cb and Cr.
#define PATCHES_PER_MCU (MCU_SIDE * MCU_SIDE / 8)

void fetch_patch(ivec2 first_mcu, uint index) {
    int mcu = int(index / uint(PATCHES_PER_MCU));
    int quarter = int(index % uint(PATCHES_PER_MCU) / 8u);
    // Four neighbouring threads read 8x4 pixels, which is the shape that a texture unit likes best.
    ivec2 in_block = ivec2(4u * (index & 1u), index & 6u);
    ivec2 in_mcu = 8 * ivec2(quarter & 1, quarter >> 1) + in_block;
    ivec2 origin = mcu_origin(first_mcu, mcu) + in_mcu;

    vec3 colours[8];
    for (int index = 0; index < 8; index++)
        colours[index] = pixel(origin + ivec2(index & 3, index >> 2));
    for (int index = 0; index < 8; index += 2) {
        ivec2 at = in_block + ivec2(index & 3, index >> 2);
        store_samples(mcu * LUMA_PER_MCU + quarter, at, luma_of(colours[index]),
                      luma_of(colours[index + 1]));
#if !SUBSAMPLED
        store_chroma(mcu, at, colours[index], colours[index + 1]);
#endif
    }
#if SUBSAMPLED
    store_chroma(mcu, in_mcu / 2, 0.25 * (colours[0] + colours[1] + colours[4] + colours[5]),
                 0.25 * (colours[2] + colours[3] + colours[6] + colours[7]));
#endif
}

// ---- Transforming

// The DCT of eight values, but for a factor on each result, which `factors` makes up for.
void transform(inout float x0, inout float x1, inout float x2, inout float x3, inout float x4,
               inout float x5, inout float x6, inout float x7) {
    // cos(n pi / 16), over cos(pi / 16) for odd n and over cos(2 pi / 16) for 6.
    const float c3 = 0.847759065, c5 = 0.566454497, c6 = 0.414213562, c7 = 0.198912367;
    vec4 sums = vec4(x0, x1, x2, x3) + vec4(x7, x6, x5, x4);
    vec4 odd = vec4(x0, x1, x2, x3) - vec4(x7, x6, x5, x4);
    vec2 outer = sums.xy + sums.wz;
    vec2 even = sums.xy - sums.wz;
    x0 = outer.x + outer.y;
    x4 = outer.x - outer.y;
    x2 = even.x + c6 * even.y;
    x6 = c6 * even.x - even.y;
    x1 = odd.x + c3 * odd.y + c5 * odd.z + c7 * odd.w;
    x3 = -odd.z + c3 * odd.x - c7 * odd.y - c5 * odd.w;
    x5 = -odd.y + c5 * odd.x + c7 * odd.z + c3 * odd.w;
    x7 = -odd.w + c7 * odd.x - c5 * odd.y + c3 * odd.z;
}

// Every index into the block is a constant, so that it stays in registers.
#define TRANSFORM(at, step)                                                                      \
    transform(block[at], block[at + step], block[at + 2 * step], block[at + 3 * step],           \
              block[at + 4 * step], block[at + 5 * step], block[at + 6 * step], block[at + 7 * step])
#define QUANTISE(index, a, b, c, d) \
    quantise(vec4(block[a], block[b], block[c], block[d]), table, index, nonzero[index / 8])

// Stores four coefficients as 16-bit integers, and shifts a bit for each into `nonzero`.
void quantise(vec4 values, int table, int index, inout uint nonzero) {
    // Adding this rounds to a whole number, and leaves that in the float's low bits.
    const float rounder = 12582912.0;
    uvec4 bits = floatBitsToUint(values * factors[table][index] + rounder);
    int word = thread * AREA_WORDS + LEAD_WORDS + 2 * index;
    areas[word] = bitfieldInsert(bits.x, bits.y, 16, 16);
    areas[word + 1] = bitfieldInsert(bits.z, bits.w, 16, 16);
    for (int part = 0; part < 4; part++)
        if (bits[part] != floatBitsToUint(rounder))
            nonzero |= 0x80000000u >> (4 * index + part & 31);
}

// Turns this thread's samples into coefficients. Returns which are not 0, highest bit first.
uvec2 transform_block(int table) {
    float block[64];
    for (int index = 0; index < 32; index++) {
        vec2 pair = unpackHalf2x16(areas[thread * AREA_WORDS + index]);
        block[2 * index] = pair.x;
        block[2 * index + 1] = pair.y;
    }
    for (int row = 0; row < 8; row++)
        TRANSFORM(8 * row, 1);
    for (int column = 0; column < 8; column++)
        TRANSFORM(column, 8);

    uvec2 nonzero = uvec2(0u);
    QUANTISE(0, 0, 1, 8, 16);
    QUANTISE(1, 9, 2, 3, 10);
    QUANTISE(2, 17, 24, 32, 25);
    QUANTISE(3, 18, 11, 4, 5);
    QUANTISE(4, 12, 19, 26, 33);
    QUANTISE(5, 40, 48, 41, 34);
    QUANTISE(6, 27, 20, 13, 6);
    QUANTISE(7, 7, 14, 21, 28);
    QUANTISE(8, 35, 42, 49, 56);
    QUANTISE(9, 57, 50, 43, 36);
    QUANTISE(10, 29, 22, 15, 23);
    QUANTISE(11, 30, 37, 44, 51);
    QUANTISE(12, 58, 59, 52, 45);
    QUANTISE(13, 38, 31, 39, 46);
    QUANTISE(14, 53, 60, 61, 54);
    QUANTISE(15, 47, 55, 62, 63);
    return nonzero;
}

int coefficient(int index) {
    uint word = areas[thread * AREA_WORDS + LEAD_WORDS + (index >> 1)];
    return bitfieldExtract(int(word), (index & 1) * 16, 16);
}

// ---- Huffman coding

struct Writer {
    int word;     // in `areas`
    uint pending; // bits for that word, from the top
    int filled;
};

// An entry of a table has the code at its top. At its bottom is the length of the code and the
// value together.
void put(inout Writer writer, uint entry, int value_bits) {
    int count = int(entry & 31u);
    uint bits = entry & 0xffff0000u | uint(value_bits) << 32 - count;
    writer.pending |= bits >> writer.filled;
    writer.filled += count;
    if (writer.filled >= 32) {
        areas[writer.word++] = writer.pending;
        writer.filled -= 32;
        writer.pending = bits << count - writer.filled;
    }
}

int size_of(int value) {
    return findMSB(uint(abs(value))) + 1;
}

int bits_of(int value, int size) {
    return value < 0 ? value + (1 << size) - 1 : value;
}

// Returns the block's length in bits.
int code_block(int table, int dc_change, uvec2 nonzero) {
    Writer writer = Writer(thread * AREA_WORDS, 0u, 0);
    int size = size_of(dc_change);
    put(writer, dc_codes[table][size], bits_of(dc_change, size));

    int last = 0;
    nonzero.x &= 0x7fffffffu;
    for (int part = 0; part < 2; part++) {
        for (uint left = part == 0 ? nonzero.x : nonzero.y; left != 0u;) {
            int bit = findMSB(left);
            left ^= 1u << bit;
            int index = 32 * part + 31 - bit;
            int value = coefficient(index);
            int run = index - last - 1;
            last = index;
            for (; run > 15; run -= 16)
                put(writer, ac_codes[table][0xf0], 0);
            size = size_of(value);
            put(writer, ac_codes[table][16 * run + size], bits_of(value, size));
        }
    }
    if (last < 63)
        put(writer, ac_codes[table][0], 0);
    areas[writer.word] = writer.pending;
    return 32 * (writer.word - thread * AREA_WORDS) + writer.filled;
}

// ---- Putting the blocks end to end

// The file has each MCU's blocks together. This is the thread of the one at `place` there.
int thread_at(int place) {
    int mcu = int(uint(place) / uint(LUMA_PER_MCU + 2));
    int chroma = place - mcu * (LUMA_PER_MCU + 2) - LUMA_PER_MCU;
    return chroma < 0 ? place - 2 * mcu : FIRST_CB + chroma * MCUS + mcu;
}

// Writes the interval's words that begin inside the block at this thread's place. The last of them
// is filled up from the blocks that follow.
void write_words(int interval, int blocks, int start, int length) {
    int area = thread_at(thread) * AREA_WORDS;
    int shift = -start & 31;
    int to = interval_start(interval) + (start + 31 >> 5);
    int found = 0;
    for (int left = length - shift; left > 0; left -= 32, area++, to++) {
        uint word = areas[area] << shift | areas[area + 1] >> 1 >> 31 - shift;
        if (left < 32) {
            int filled = left;
            word &= ~(0xffffffffu >> filled);
            for (int place = thread + 1; filled < 32 && place < blocks; place++) {
                word |= areas[thread_at(place) * AREA_WORDS] >> filled;
                filled += block_values[thread_at(place)];
            }
            // The interval ends here, and 1 bits fill its last byte.
            if (filled < 32)
                word |= 0xffffffffu >> filled & 0xffffffffu << (32 - filled & ~7);
        }
        intervals[to] = word;
        found += stuffing_in(word);
    }
    if (found != 0)
        atomicAdd(stuffing, found);
}

void main() {
    int interval = min(group_row(), interval_count - 1);
    int first = interval * MCUS;
    ivec2 first_mcu = ivec2(first % mcu_grid().x, first / mcu_grid().x);
    int mcus = min(mcu_grid().x * mcu_grid().y - first, MCUS);

    for (int index = thread; index < MCUS * PATCHES_PER_MCU; index += GROUP_SIZE)
        fetch_patch(first_mcu, uint(index));
    stuffing = 0;
    barrier();

    int table = thread < FIRST_CB ? 0 : 1;
    uvec2 nonzero = transform_block(table);
    int dc = coefficient(0);
    block_values[thread] = dc;
    barrier();

    bool leads = thread == 0 || thread == FIRST_CB || thread == FIRST_CR;
    int dc_change = dc - (leads ? 0 : block_values[thread - 1]);
    barrier();
    block_values[thread] = code_block(table, dc_change, nonzero);
    barrier();

    int blocks = mcus * (LUMA_PER_MCU + 2);
    int length = thread < blocks ? block_values[thread_at(thread)] : 0;
    int total;
    int start = prefix_sum(length, total);
    write_words(interval, blocks, start, length);
    barrier();
    int bytes = total + 7 >> 3;
    if (thread == 0)
        intervals[interval] = uint(bytes << 16 | bytes + stuffing);
}
