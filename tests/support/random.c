#include "random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t test_setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    uint64_t value = strtoull(text, &end, 10);
    if (*end || *text == '-') {
        fprintf(stderr, "%s must be a whole number, not \"%s\"\n", name, text);
        exit(2);
    }
    return value;
}

uint64_t test_seed(void) {
    uint64_t seed = test_setting("GLTAP_TEST_SEED", 1);
    printf("GLTAP_TEST_SEED=%" PRIu64 "\n", seed);
    fflush(stdout);
    return seed;
}

/* SplitMix64, whose neighbouring states give unrelated streams. */
uint64_t test_random_next(struct test_random *random) {
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

int test_random_between(struct test_random *random, int low, int high) {
    uint64_t count = (uint64_t)((int64_t)high - low + 1);
    return (int)(low + (int64_t)(test_random_next(random) % count));
}

double test_random_unit(struct test_random *random) {
    return (double)(test_random_next(random) >> 11) * 0x1p-53;
}

bool test_random_one_in(struct test_random *random, int count) {
    return test_random_between(random, 1, count) == 1;
}

void test_random_fill(struct test_random *random, void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = test_random_next(random);
        size_t left = size - done;
        memcpy((char *)bytes + done, &word, left < sizeof word ? left : sizeof word);
    }
}
