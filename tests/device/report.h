/* Runs a command that writes out.json, and reads that. */
#ifndef TEST_DEVICE_REPORT_H
#define TEST_DEVICE_REPORT_H

#include "demo/child.h"

#include <jansson.h>

/* Adds `--json out.json` to the command. */
const child *run_for_report(int status, const char *command);

/* Follows names and array positions with dots between them, and fails if one is missing. */
json_t *field(const char *path);

double figure(const char *path);

/* Within half a percent. */
void assert_figure(const char *path, double expected);

/* Fails the test unless the output starts with `words`. */
void assert_opens_with(const child *run, const char *words);

#define assert_words(path, words) assert_string_equal(json_string_value(field(path)), words)
#define assert_unknown(path) assert_true(json_is_null(field(path)))

#endif
