#include "saved.h"

#include <stdio.h>
#include <string.h>

static json_t *report;

void load_report(const char *path) {
    json_decref(report);
    report = json_load_file(path, 0, NULL);
    assert_non_null(report);
}

json_t *find(const char *path) {
    char names[128], *rest;
    snprintf(names, sizeof names, "%s", path);
    json_t *at = report;
    for (char *name = strtok_r(names, ".", &rest); name; name = strtok_r(NULL, ".", &rest)) {
        json_t *next = json_object_get(at, name);
        for (size_t i = 0; i < json_array_size(at); i++) {
            json_t *row = json_array_get(at, i);
            if (strcmp(json_string_value(json_object_get(row, "name")), name) == 0)
                next = row;
        }
        if (!next)
            fail_msg("the report has no %s", path);
        at = next;
    }
    return at;
}

double number(const char *path) {
    assert_true(json_is_number(find(path)));
    return json_number_value(find(path));
}

void forget_report(void) {
    json_decref(report);
    report = NULL;
}
