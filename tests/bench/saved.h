/* The JSON report that a run of the bench left. */
#ifndef TEST_BENCH_SAVED_H
#define TEST_BENCH_SAVED_H

#include "demo/child.h"

#include <jansson.h>
#include <string.h>

#define BRIEFLY " --size 65x37 --frames 3 --load-ms 0.5 --json out.json"

void load_report(const char *path);
void forget_report(void);

/* Follows names with dots between them. A row of the report goes by its name. */
json_t *find(const char *path);
double number(const char *path);

#define assert_says(path, words) assert_string_equal(json_string_value(find(path)), words)
#define assert_mentions(path, words)                                                               \
    do {                                                                                           \
        if (!strstr(json_string_value(find(path)), words))                                         \
            fail_msg("%s is '%s'", path, json_string_value(find(path)));                           \
    } while (0)

#endif
