/* Validation and defaults, once, so that nothing below has to check. */
#include "core/frame/layout.h"
#include "core/tap/tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SLOTS = 4 };
#define DEFAULT_TIMEOUT (30 * SECOND)

static gltap_status check_ranges(const gltap_config *config) {
    const struct {
        const char *name;
        int64_t value, most;
    } fields[] = {
        {"method", (int)config->method, gltap_method_count() - 1},
        {"format", (int)config->format, gltap_format_count() - 1},
        {"memory", (int)config->memory, GLTAP_MEMORY_CUDA},
        {"when_full", (int)config->when_full, GLTAP_FULL_BLOCK},
        {"matrix", (int)config->matrix, GLTAP_MATRIX_BT2020},
        {"slot_count", config->slot_count, RING_MAX_SLOTS},
        {"width", config->width, MAX_SIDE},
        {"height", config->height, MAX_SIDE},
        {"row_align", config->row_align, MAX_ROW_ALIGN},
        {"quality", config->quality, 100},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i].value < 0 || fields[i].value > fields[i].most)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "gltap_config.%s is %" PRId64 "; use 1 to %" PRId64
                        ", or 0 for the default",
                        fields[i].name, fields[i].value, fields[i].most);
    return GLTAP_OK;
}

static gltap_status check(const gltap_config *config) {
    static const uint64_t zero[sizeof config->reserved / sizeof *config->reserved];
    if (memcmp(config->reserved_bytes, zero, sizeof config->reserved_bytes) != 0 ||
        memcmp(config->reserved, zero, sizeof zero) != 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_config.reserved is not zero; zero the struct first, "
                                        "or use a newer gltap");
    TRY(check_ranges(config));
    if (config->row_align & (config->row_align - 1))
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_config.row_align is %d; use a power of two",
                    config->row_align);
    if (config->timeout_ns < GLTAP_FOREVER)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "gltap_config.timeout_ns is %" PRId64 "; use a time, GLTAP_FOREVER, or 0 for "
                    "the default",
                    config->timeout_ns);
    TRY(gltap_check_format(config, 1));
    if (!config->width || !config->height || gltap_format_find(config->format)->model == MODEL_RAW)
        return GLTAP_OK;
    /* Every frame will have this size, so it need not wait for a submit to be refused. */
    struct recipe recipe;
    return gltap_layout_plain(&recipe, config, 1, 1);
}

gltap_status gltap_frame_layout(const gltap_config *config, int width, int height, void *memory,
                                gltap_frame *frame) {
    static const gltap_config defaults;
    config = config ? config : &defaults;
    if (!frame)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_frame_layout needs a gltap_frame to fill in");
    *frame = (gltap_frame){0};
    TRY(check(config));
    if (width < 1 || height < 1)
        return FAIL(GLTAP_ERR_ARGUMENT, "the source is %dx%d; each side must be 1 to %d", width,
                    height, MAX_SIDE);
    if (gltap_format_find(config->format)->model == MODEL_RAW)
        return FAIL(GLTAP_ERR_ARGUMENT, "the layout of a RAW frame depends on its source; capture "
                                        "one frame and read the layout from that");
    struct recipe recipe;
    TRY(gltap_layout_plain(&recipe, config, width, height));
    *frame = recipe.frame;
    frame->cuda_device = -1;
    if (memory)
        frame_point_at(frame, memory);
    return GLTAP_OK;
}

gltap_status gltap_check_size(const gltap_config *config, int width, int height) {
    gltap_config changed = *config;
    changed.width = width;
    changed.height = height;
    return check(&changed);
}

/* Ignores case, the locale and blanks at either end, and takes `_` for `-`. */
static bool spells(const char *text, const char *name) {
    text += strspn(text, " \t");
    for (; *name; text++, name++) {
        int letter = *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text;
        if ((letter == '_' ? '-' : letter) != *name)
            return false;
    }
    return !text[strspn(text, " \t\r\n")];
}

static gltap_status read_method(struct settings *settings) {
    const char *text = getenv("GLTAP_METHOD");
    if (settings->config.method != GLTAP_METHOD_AUTO || !text || spells(text, ""))
        return GLTAP_OK;
    char names[256] = "";
    const int count = gltap_method_count();
    for (int method = 0; method < count; method++) {
        const char *name = gltap_method_name((gltap_method)method);
        if (spells(text, name)) {
            settings->config.method = (gltap_method)method;
            settings->method_from_environment = method != GLTAP_METHOD_AUTO;
            return GLTAP_OK;
        }
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s",
                 !used                ? ""
                 : method + 1 < count ? ", "
                                      : " or ",
                 name);
    }
    return FAIL(GLTAP_ERR_ARGUMENT, "GLTAP_METHOD is \"%.64s\"; use %s", text, names);
}

static gltap_status read_conversion(struct settings *settings) {
    const char *text = getenv("GLTAP_CONVERT");
    if (!text || spells(text, "") || spells(text, "auto"))
        return GLTAP_OK;
    if (!spells(text, "gpu") && !spells(text, "cpu"))
        return FAIL(GLTAP_ERR_ARGUMENT, "GLTAP_CONVERT is \"%.64s\"; use gpu, cpu or auto", text);
    settings->conversion = spells(text, "gpu") ? PREFER_GPU : PREFER_CPU;
    return GLTAP_OK;
}

gltap_status gltap_read_settings(const gltap_config *config, struct settings *settings) {
    *settings = (struct settings){.config = config ? *config : (gltap_config){0}};
    TRY(check(&settings->config));
    TRY(read_method(settings));
    TRY(read_conversion(settings));
    if (!settings->config.slot_count)
        settings->config.slot_count = DEFAULT_SLOTS;
    if (!settings->config.timeout_ns)
        settings->config.timeout_ns = DEFAULT_TIMEOUT;
    return GLTAP_OK;
}
