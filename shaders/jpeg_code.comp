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

// NVIDIA runs only as many groups at once as fit in 64 KiB of shared memory, and the speed of this
// pass follows that number. So a block's area holds just 16 words: first its samples as bytes, and
// then half of its coefficients at a time. The odd stride keeps threads off each other's banks.
#define AREA_STRIDE 17
shared uint areas[GROUP_SIZE * AREA_STRIDE];
shared int dc_values[GROUP_SIZE];
shared uint first_words[GROUP_SIZE]; // of each block's bits, by its place in the file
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

// ---- Fetching

// JFIF's matrix, which is BT.601 at full range. Each result lies between 0 and 1.
float luma_of(vec3 colour) {
    return dot(colour, vec3(0.299, 0.587, 0.114));
}

vec2 chroma_of(vec3 colour) {
    return vec2(dot(colour, vec3(-0.168736, -0.331264, 0.5)),
                dot(colour, vec3(0.5, -0.418688, -0.081312))) + 128.0 / 255.0;
}

// Past the frame's edges, its last column and row are repeated.
vec3 pixel(ivec2 at) {
    at = min(at, frame_size - 1);
    return unit_colour(ivec3(at.x, frame_bottom_up ? frame_size.y - 1 - at.y : at.y, 0)).rgb;
}

// The word of a block's area that has the sample at `at`, and the three after it.
#define samples_at(block, at) areas[(block) * AREA_STRIDE + 2 * (at).y + ((at).x >> 2)]

void store_row(int mcu, int quarter, ivec2 at, vec3 a, vec3 b, vec3 c, vec3 d) {
    samples_at(mcu * LUMA_PER_MCU + quarter, at) =
        packUnorm4x8(vec4(luma_of(a), luma_of(b), luma_of(c), luma_of(d)));
#if !SUBSAMPLED
    mat2x4 chroma = transpose(mat4x2(chroma_of(a), chroma_of(b), chroma_of(c), chroma_of(d)));
    samples_at(FIRST_CB + mcu, at) = packUnorm4x8(chroma[0]);
    samples_at(FIRST_CR + mcu, at) = packUnorm4x8(chroma[1]);
#endif
}

// A patch is 4x2 pixels.
#define PATCHES_PER_MCU (MCU_SIDE * MCU_SIDE / 8)

void fetch_patch(ivec2 first_mcu, uint number) {
    int mcu = int(number / uint(PATCHES_PER_MCU));
    int quarter = int(number % uint(PATCHES_PER_MCU) / 8u);
    // Four neighbouring threads read 8x4 pixels, which is the shape that a texture unit likes best.
    ivec2 in_block = ivec2(4u * (number & 1u), number & 6u);
    ivec2 in_mcu = 8 * ivec2(quarter & 1, quarter >> 1) + in_block;
    ivec2 origin = mcu_origin(first_mcu, mcu) + in_mcu;

    vec3 upper[4], lower[4];
    for (int x = 0; x < 4; x++) {
        upper[x] = pixel(origin + ivec2(x, 0));
        lower[x] = pixel(origin + ivec2(x, 1));
    }
    store_row(mcu, quarter, in_block, upper[0], upper[1], upper[2], upper[3]);
    store_row(mcu, quarter, in_block + ivec2(0, 1), lower[0], lower[1], lower[2], lower[3]);
#if SUBSAMPLED
    // A patch makes only two samples of Cb and two of Cr, so those share a word. The left half of
    // each four columns goes to Cb's area, and the right half to Cr's.
    vec2 left = chroma_of(0.25 * (upper[0] + upper[1] + lower[0] + lower[1]));
    vec2 right = chroma_of(0.25 * (upper[2] + upper[3] + lower[2] + lower[3]));
    samples_at((in_block.x == 0 ? FIRST_CB : FIRST_CR) + mcu, in_mcu >> 1) =
        packUnorm4x8(vec4(left.x, right.x, left.y, right.y));
#endif
}

// Four of this thread's samples.
vec4 load_samples(int word) {
    uint bytes = areas[thread * AREA_STRIDE + word];
#if SUBSAMPLED
    int partner = thread < FIRST_CB ? thread : thread ^ MCUS;
    uint other = areas[partner * AREA_STRIDE + word];
    bytes = bitfieldInsert(bytes, other >> (thread < FIRST_CB || thread >= FIRST_CR ? 16 : 0),
                           thread < FIRST_CR ? 16 : 0, 16);
#endif
    return vec4(uvec4(bytes, bytes >> 8, bytes >> 16, bytes >> 24) & 255u);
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
#define ROW(row)                                                        \
    unpack(load_samples(2 * row), block[8 * row], block[8 * row + 1],   \
           block[8 * row + 2], block[8 * row + 3]);                     \
    unpack(load_samples(2 * row + 1), block[8 * row + 4],               \
           block[8 * row + 5], block[8 * row + 6], block[8 * row + 7]); \
    TRANSFORM(8 * row, 1)
#define QUANTISE(index, a, b, c, d) \
    pairs[index] = quantise(vec4(block[a], block[b], block[c], block[d]), factors[table][index], \
                            nonzero[index / 8])

void unpack(vec4 samples, out float a, out float b, out float c, out float d) {
    a = samples.x, b = samples.y, c = samples.z, d = samples.w;
}

// Returns four coefficients as 16-bit integers, and shifts a bit for each into `nonzero`.
uvec2 quantise(vec4 values, vec4 scale, inout uint nonzero) {
    uvec4 bits = uvec4(ivec4(roundEven(values * scale)));
    uvec4 flags = min(bits, 1u);
    nonzero = 16u * nonzero + 8u * flags.x + 4u * flags.y + 2u * flags.z + flags.w;
    return bitfieldInsert(bits.xz, bits.yw, 16, 16);
}

// Turns this thread's samples into coefficients, in zigzag order. Returns which of them are not 0,
// highest bit first.
uvec2 transform_block(int table, out uvec2 pairs[16]) {
    float block[64];
    ROW(0); ROW(1); ROW(2); ROW(3); ROW(4); ROW(5); ROW(6); ROW(7);
    TRANSFORM(0, 8); TRANSFORM(1, 8); TRANSFORM(2, 8); TRANSFORM(3, 8);
    TRANSFORM(4, 8); TRANSFORM(5, 8); TRANSFORM(6, 8); TRANSFORM(7, 8);
    block[0] -= 64.0 * 128.0; // JPEG takes 128 from every sample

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

// ---- Huffman coding

// This block's bits. There is room for 64 codes of the greatest length, which is 26.
uint words[53];
int word_count = 0;
uint pending = 0u; // bits for the next word, from the top
int pending_count = 0;

// A table's entry has the code at its top. At its bottom is the length of the code and of the
// value's bits together.
struct Symbol {
    uint entry, value_bits;
};

void put(Symbol symbol) {
    int count = int(symbol.entry & 31u);
    uint bits = symbol.entry & 0xffff0000u | symbol.value_bits << 32 - count;
    pending |= bits >> pending_count;
    pending_count += count;
    if (pending_count >= 32) {
        words[word_count++] = pending;
        pending_count -= 32;
        pending = bits << count - pending_count;
    }
}

int size_of(int value) {
    return findMSB(uint(abs(value))) + 1;
}

uint bits_of(int value) {
    return uint(value < 0 ? value + (1 << size_of(value)) - 1 : value);
}

// Codes the 32 coefficients that are in this thread's area. `last` is the index among them of the
// last one coded. Each symbol is put one turn late, which hides the wait for its table.
void code_half(int table, uint nonzero, inout int last, inout Symbol waiting) {
    while (nonzero != 0u) {
        int index = 31 - findMSB(nonzero);
        nonzero ^= 0x80000000u >> index;
        uint pair = areas[thread * AREA_STRIDE + (index >> 1)];
        int value = bitfieldExtract(int(pair), 16 * (index & 1), 16);
        int run = index - last - 1;
        last = index;
        put(waiting);
        for (; run > 15; run -= 16)
            put(Symbol(ac_codes[table][0xf0], 0u));
        waiting = Symbol(ac_codes[table][16 * run + size_of(value)], bits_of(value));
    }
}

// Returns the block's length in bits.
int code_block(int table, int dc_change, uvec2 pairs[16], uvec2 nonzero) {
    Symbol waiting = Symbol(dc_codes[table][size_of(dc_change)], bits_of(dc_change));
    int last = 32;
    nonzero.x &= 0x7fffffffu;
    for (int part = 0; part < 2; part++) {
        for (int index = 0; index < 8; index++) {
            uvec2 four = part == 0 ? pairs[index] : pairs[8 + index];
            areas[thread * AREA_STRIDE + 2 * index] = four.x;
            areas[thread * AREA_STRIDE + 2 * index + 1] = four.y;
        }
        last -= 32;
        code_half(table, part == 0 ? nonzero.x : nonzero.y, last, waiting);
    }
    put(waiting);
    if (last < 31)
        put(Symbol(ac_codes[table][0], 0u)); // the end of the block
    words[word_count] = pending;
    return 32 * word_count + pending_count;
}

// ---- Putting the blocks end to end

// The file has each MCU's blocks together. This is the place of this thread's block there.
int place_in_file() {
    if (thread < FIRST_CB)
        return thread + 2 * (thread / LUMA_PER_MCU);
    return thread % MCUS * (LUMA_PER_MCU + 2) + LUMA_PER_MCU + int(thread >= FIRST_CR);
}

// Writes those of the interval's words that begin inside this thread's block. The last of them is
// filled up from the blocks that follow, whose lengths prefix_sum has left in `addends`.
void write_words(int interval, int blocks, int start, int bits) {
    int shift = -start & 31;
    int first = interval_start(interval) + (start + 31 >> 5);
    int found = 0;
    for (int index = 0, left = bits - shift; left > 0; index++, left -= 32) {
        uint next = index < word_count ? words[index + 1] : 0u;
        uint word = words[index] << shift | next >> 1 >> 31 - shift;
        int filled = left;
        for (int place = place_in_file() + 1; filled < 32 && place < blocks; place++) {
            word |= first_words[place] >> filled;
            filled += addends[place];
        }
        // If the interval ends here, 1 bits fill its last byte.
        if (filled < 32)
            word |= 0xffffffffu >> filled & 0xffffffffu << (32 - filled & ~7);
        intervals[first + index] = word;
        found += stuffing_in(word);
    }
    if (found != 0)
        atomicAdd(stuffing, found);
}

void main() {
    int interval = min(group_row(), interval_count - 1);
    int first = interval * MCUS;
    ivec2 first_mcu = ivec2(first % mcu_grid().x, first / mcu_grid().x);
    for (int number = thread; number < MCUS * PATCHES_PER_MCU; number += GROUP_SIZE)
        fetch_patch(first_mcu, uint(number));
    stuffing = 0;
    synchronise();

    int table = thread < FIRST_CB ? 0 : 1;
    uvec2 pairs[16];
    uvec2 nonzero = transform_block(table, pairs);
    int dc = bitfieldExtract(int(pairs[0].x), 0, 16);
    dc_values[thread] = dc;
    synchronise();

    bool leads = thread == 0 || thread == FIRST_CB || thread == FIRST_CR;
    int bits = code_block(table, leads ? dc : dc - dc_values[thread - 1], pairs, nonzero);
    first_words[place_in_file()] = words[0];

    // The last interval may have fewer blocks than there are threads.
    int blocks = min(mcu_grid().x * mcu_grid().y - first, MCUS) * (LUMA_PER_MCU + 2);
    bits = place_in_file() < blocks ? bits : 0;
    int total;
    int start = prefix_sum(place_in_file(), bits, total);
    write_words(interval, blocks, start, bits);
    synchronise();
    int bytes = total + 7 >> 3;
    if (thread == 0)
        intervals[interval] = uint(bytes << 16 | bytes + stuffing);
}
