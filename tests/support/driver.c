#include "driver.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool has_one_context;

static bool is_glthread(const char *name_path) {
    char name[32] = "";
    FILE *file = fopen(name_path, "r");
    const bool found = file && fgets(name, sizeof name, file) && strstr(name, ":gl0\n");
    if (file)
        fclose(file);
    return found;
}

/* GL has no query for it, but Mesa names the thread. */
static bool glthread_runs(void) {
    glob_t paths;
    bool found = false;
    if (glob("/proc/self/task/*/comm", 0, NULL, &paths) != 0)
        return false;
    for (size_t index = 0; index < paths.gl_pathc && !found; index++)
        found = is_glthread(paths.gl_pathv[index]);
    globfree(&paths);
    return found;
}

void test_driver_note(const char *renderer, const char *version) {
    const char *mesa = strstr(version, "Mesa ");
    has_one_context =
        strstr(renderer, "zink") && mesa && strtol(mesa + strlen("Mesa "), NULL, 10) < 25;

    const char *pattern = getenv("GLTAP_TEST_DRIVER");
    if (!pattern)
        return;
    char text[512];
    snprintf(text, sizeof text, "%s, %s%s", renderer, version, glthread_runs() ? ", glthread" : "");
    if (fnmatch(pattern, text, 0) == 0)
        return;
    printf("FAILED: the driver is \"%s\", and GLTAP_TEST_DRIVER is \"%s\"\n", text, pattern);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

bool test_driver_has_one_context(void) {
    return has_one_context;
}
