#include "core/frame/format.h"
#include "core/method/list.h"

#define NAME_OF(value, ...)                                                                        \
    name_of(value, (const char *const[]){__VA_ARGS__},                                             \
            sizeof(const char *const[]){__VA_ARGS__} / sizeof(const char *))

static const char *name_of(int64_t value, const char *const *names, size_t count) {
    return value >= 0 && value < (int64_t)count ? names[value] : "unknown";
}

const char *gltap_status_name(gltap_status status) {
    return status >= 0 ? NAME_OF(status, "ok", "again", "dropped", "skipped", "end")
                       : NAME_OF(-1 - (int64_t)status, "argument", "unsupported", "memory",
                                 "context", "device", "timeout", "busy", "io", "state");
}

const char *gltap_method_name(gltap_method method) {
    const struct method_row *found = gltap_method_find(method);
    return found ? found->name : "unknown";
}

const char *gltap_format_name(gltap_format format) {
    const struct format *found = gltap_format_find(format);
    return found ? found->name : "unknown";
}

const char *gltap_when_full_name(gltap_when_full when_full) {
    return NAME_OF(when_full, "drop-newest", "drop-oldest", "block");
}

const char *gltap_memory_name(gltap_memory memory) {
    return NAME_OF(memory, "host", "cuda");
}

const char *gltap_matrix_name(gltap_matrix matrix) {
    return NAME_OF(matrix, "bt709", "bt601", "bt2020");
}

const char *gltap_sample_name(gltap_sample sample) {
    return NAME_OF(sample, "uint", "int", "float");
}

const char *gltap_log_level_name(gltap_log_level level) {
    return NAME_OF(level, "error", "warning", "info");
}

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *gltap_version(void) {
    return VERSION_TEXT(GLTAP_VERSION_MAJOR, GLTAP_VERSION_MINOR, GLTAP_VERSION_PATCH);
}
