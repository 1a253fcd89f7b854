/* Repeatable random numbers. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any value is a good state: `struct test_random random = {test_seed()};` */
struct test_random {
    uint64_t state;
};

/* $GLTAP_TEST_SEED, or a fixed one. Prints it. */
uint64_t test_seed(void);

/* The whole number in an environment variable, or `fallback`. Exits if it holds anything else. */
uint64_t test_setting(const char *name, uint64_t fallback);

uint64_t test_random_next(struct test_random *random);
/* From `low` to `high`, both included. */
int test_random_between(struct test_random *random, int low, int high);
/* From 0 up to but not including 1. */
double test_random_unit(struct test_random *random);
/* True one time in `count`. */
bool test_random_one_in(struct test_random *random, int count);
void test_random_fill(struct test_random *random, void *bytes, size_t size);

#endif
