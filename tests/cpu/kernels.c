/* Every kernel of every level against its plain twin, at all alignments and with all tails. */
#include "support.h"

#include "core/cpu/kernels.h"

enum { MARGIN = 64, LONGEST = 100 };

/* Runs a kernel on `count` items. `variant` picks among its options. */
typedef void runner(const struct kernels *kernels, uint8_t *to, const uint8_t *from, size_t count,
                    int variant);

struct check {
    runner *run;
    size_t to_bytes, from_bytes; /* for each item */
    size_t to_align, from_align;
    size_t from_extra;
    int variants;
    void (*prepare)(uint8_t *from, size_t count);
};

/* Full-range BT.709, whose chroma reaches both ends of a byte. */
static const struct weights matrix[3] = {
    {6966, 23436, 2366, 1 << 14},
    {-3754, -12630, 16384, (128 << 15) + (1 << 14)},
    {16384, -14882, -1502, (128 << 15) + (1 << 14)},
};

static const float deep_matrix[3][4] = {
    {217.49F, 731.65F, 73.86F, 0},
    {-117.21F, -394.29F, 511.5F, 512},
    {511.5F, -464.6F, -46.9F, 512},
};

static void run_copy(const struct kernels *kernels, uint8_t *to, const uint8_t *from, size_t count,
                     int variant) {
    (void)variant;
    kernels->copy(to, from, 3 * count);
}

static void run_swizzle(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                        size_t count, int variant) {
    const struct swizzle how = {variant & 1, variant & 2, variant & 4};
    kernels->swizzle(to, variant & 8 ? memcpy(to, from, 4 * count) : from, count, how);
}

static void run_unpremultiply(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                              size_t count, int variant) {
    kernels->unpremultiply(to, variant ? memcpy(to, from, 4 * count) : from, count);
}

static void run_drop_alpha(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                           size_t count, int variant) {
    kernels->drop_alpha(to, from, count, variant);
}

static void run_weigh(const struct kernels *kernels, uint8_t *to, const uint8_t *from, size_t count,
                      int variant) {
    kernels->weigh(to, from, count, &matrix[variant]);
}

static void run_subsample(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                          size_t count, int variant) {
    const struct chroma_row row = {to, variant ? to + 1 : to + count, variant ? 2 : 1};
    kernels->subsample(row, from + 4, from + 8 * count + 8, count, &matrix[1]);
}

/* The clamped floats are a result too. The codes follow them, at any alignment. */
static void run_weigh_deep(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                           size_t count, int variant) {
    float *row = memcpy(to, from, 16 * count);
    kernels->weigh_deep(to + 16 * count + variant, row, count, deep_matrix[variant % 3]);
}

static void run_subsample_deep(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                               size_t count, int variant) {
    (void)variant;
    const float *rows = (const float *)from;
    kernels->subsample_deep(to, rows + 4, rows + 8 * count + 8, count, deep_matrix);
}

static void run_add_bytes(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                          size_t count, int variant) {
    memset(to, 0, 4 * count);
    kernels->add_bytes((float *)to, from, count, variant ? 32767 : 7);
    kernels->add_bytes((float *)to, from, count, 1);
}

static void run_floats_to_bytes(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                                size_t count, int variant) {
    (void)variant;
    kernels->floats_to_bytes(to, (const float *)from, count);
}

static void run_halves_to_floats(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                                 size_t count, int variant) {
    (void)variant;
    kernels->halves_to_floats((float *)to, from, count);
}

static void run_floats_to_halves(const struct kernels *kernels, uint8_t *to, const uint8_t *from,
                                 size_t count, int variant) {
    (void)variant;
    kernels->floats_to_halves(to, (const float *)from, count);
}

/* Random bits are seldom a float between 0 and 1. */
static void add_unit_floats(uint8_t *from, size_t size) {
    for (size_t i = 0; i < size / 4; i++)
        if (random_below(4))
            ((float *)from)[i] = (float)random_below(1 << 24) / (1 << 24);
}

/* Only a patch of pure colour takes chroma to its limits. */
static void add_pure_colour(uint8_t *from, size_t size) {
    const int channel = random_below(8);
    for (size_t i = 0; channel < 3 && i < size; i++)
        from[i] = i % 4 == (size_t)channel ? 255 : 0;
}

static void make_clamped_floats(uint8_t *from, size_t size) {
    const size_t channel = (size_t)random_below(8);
    for (size_t i = 0; i < size / 4; i++)
        ((float *)from)[i] =
            channel < 3 ? (float)(i % 4 == channel) : (float)random_below(1 << 24) / (1 << 24);
}

static void compare(const struct check *check, int level, size_t offset, size_t count) {
    const size_t from_size = count * check->from_bytes + check->from_extra;
    const size_t to_size = count * check->to_bytes + 2 * MARGIN;
    const size_t shift = random_below(2) ? offset : (size_t)random_below(64);
    uint8_t *from = allocate_at(shift / check->from_align * check->from_align, from_size);
    random_fill(from, from_size);
    if (check->prepare)
        check->prepare(from, from_size);
    for (int variant = 0; variant < check->variants; variant++) {
        uint8_t *expected = allocate_at(offset, to_size);
        uint8_t *actual = allocate_at(offset, to_size);
        check->run(&gltap_cpu_plain, expected + MARGIN, from, count, variant);
        check->run(gltap_cpu_kernels(level), actual + MARGIN, from, count, variant);
        if (memcmp(actual, expected, to_size) != 0)
            fail_msg("level %d, offset %zu, count %zu, variant %d", level, offset, count, variant);
        free_at(expected);
        free_at(actual);
    }
    free_at(from);
}

static void matches_plain(void **state) {
    const struct check *check = *state;
    const int best = gltap_cpu_level();
    if (best == CPU_PLAIN)
        skip_because("this processor has only the plain kernels");
    for (int level = CPU_SSE2; level <= best; level++)
        for (size_t offset = 0; offset < 64; offset += check->to_align)
            for (size_t count = 0; count <= LONGEST; count++)
                compare(check, level, offset, count);
}

static void copies_at_every_pair_of_alignments(void **state) {
    (void)state;
    uint8_t from[512];
    uint8_t to[sizeof from];
    uint8_t expected[sizeof from];
    random_fill(from, sizeof from);
    FOR_EACH_LEVEL(level) {
        for (size_t pair = 0; pair < 64 * 64; pair++) {
            const size_t size = (size_t)random_below(400);
            memset(to, GUARD, sizeof to);
            memset(expected, GUARD, sizeof expected);
            memcpy(expected + pair / 64, from + pair % 64, size);
            gltap_cpu_copy(level, to + pair / 64, from + pair % 64, size);
            assert_memory_equal(to, expected, sizeof to);
        }
    }
}

#define CHECK(kernel, ...)                                                                         \
    {                                                                                              \
        .name = #kernel, .test_func = matches_plain,                                               \
        .initial_state = &(struct check){run_##kernel, __VA_ARGS__},                               \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        CHECK(copy, 3, 3, 1, 1, .variants = 1),
        CHECK(swizzle, 4, 4, 1, 1, .variants = 16),
        CHECK(unpremultiply, 4, 4, 1, 1, .variants = 2),
        CHECK(drop_alpha, 3, 4, 1, 1, .variants = 2),
        CHECK(weigh, 1, 4, 1, 1, .variants = 3, .prepare = add_pure_colour),
        CHECK(subsample, 2, 16, 1, 1, .from_extra = 8, .variants = 2, .prepare = add_pure_colour),
        CHECK(weigh_deep, 18, 16, 4, 4, .variants = 4, .prepare = add_unit_floats),
        CHECK(subsample_deep, 4, 64, 1, 4, .from_extra = 32, .variants = 1,
              .prepare = make_clamped_floats),
        CHECK(add_bytes, 4, 1, 4, 1, .variants = 2),
        CHECK(floats_to_bytes, 1, 4, 1, 4, .variants = 1, .prepare = add_unit_floats),
        CHECK(halves_to_floats, 4, 2, 4, 1, .variants = 1),
        CHECK(floats_to_halves, 2, 4, 1, 4, .variants = 1, .prepare = add_unit_floats),
        cmocka_unit_test(copies_at_every_pair_of_alignments),
    };
    return cmocka_run_group_tests(tests, seed_random, NULL);
}
