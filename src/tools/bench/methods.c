#include "tools/bench/methods.h"

#include <string.h>

/* Best first. A method of gltap's that is missing here is still measured, after these. */
static const struct method known[] = {
    {"auto", .automatic = true},          {"cuda-shared", .uses_cuda = true},
    {"cuda-map", .uses_cuda = true},      {"persistent", .reads_into_pbo = true},
    {"pbo-copy", .reads_into_pbo = true},
};

static const struct method references[] = {
    {"bare-readpixels", CONTENDER_READPIXELS, .alternative = true},
    {"libplacebo", CONTENDER_PLACEBO, .alternative = true, .reads_into_pbo = true},
    {"bare-blit", CONTENDER_BLIT, .needs_window = true},
    {"memcpy-pageable", CONTENDER_MEMCPY, .uses_cuda = true},
    {"memcpy-pinned", CONTENDER_MEMCPY, .uses_cuda = true, .link_limit = true},
    {"nvjpeg", CONTENDER_NVJPEG, .compresses = true, .uses_cuda = true},
    {"libjpeg-turbo", CONTENDER_LIBJPEG, .compresses = true},
};
enum { REFERENCE_COUNT = sizeof references / sizeof *references };

static struct method methods[MAX_METHODS];
static int method_count;

static struct method *find(const char *name) {
    for (int i = 0; i < method_count; i++) {
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    }
    return NULL;
}

static void list_methods(void) {
    memcpy(methods, known, sizeof known);
    method_count = sizeof known / sizeof *known;
    for (gltap_method value = 0; method_count + REFERENCE_COUNT < MAX_METHODS; value++) {
        const char *name = gltap_method_name(value);
        if (strcmp(name, "unknown") == 0)
            break;
        if (!find(name))
            methods[method_count++].name = name;
        find(name)->value = value;
    }
    for (int i = 0; i < REFERENCE_COUNT; i++) {
        methods[method_count] = references[i];
        methods[method_count++].reference = true;
    }
}

const struct method *method_at(int index) {
    if (method_count == 0)
        list_methods();
    return index < method_count ? &methods[index] : NULL;
}

const struct method *method_named(const char *name) {
    if (method_count == 0)
        list_methods();
    return find(name);
}
