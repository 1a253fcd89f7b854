#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *root;

const child *run_for_report(int status, const char *command) {
    const child *run = child_run(status, "rm -f out.json; %s --json out.json", command);
    json_decref(root);
    assert_non_null(root = json_load_file("out.json", 0, NULL));
    return run;
}

json_t *field(const char *path) {
    json_t *at = root;
    for (const char *name = path; at && *name; name += *name == '.') {
        const size_t length = strcspn(name, ".");
        char key[64];
        snprintf(key, sizeof key, "%.*s", (int)length, name);
        at = json_is_array(at) ? json_array_get(at, strtoul(key, NULL, 10))
                               : json_object_get(at, key);
        name += length;
    }
    if (!at)
        fail_msg("the report has no %s", path);
    return at;
}

void assert_figure(const char *path, double expected) {
    const json_t *value = field(path);
    if (!json_is_number(value) || fabs(json_number_value(value) - expected) > 0.005 * expected)
        fail_msg("%s is %g, not %g", path, json_number_value(value), expected);
}

double figure(const char *path) {
    assert_true(json_is_number(field(path)));
    return json_number_value(field(path));
}

void assert_opens_with(const child *run, const char *words) {
    if (strncmp(run->output, words, strlen(words)) != 0)
        fail_msg("the report does not open with '%s':\n%s", words, run->output);
}
