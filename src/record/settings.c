#include "record/settings.h"

#include "platform/error.h"

#include <string.h>

enum { DEFAULT_RATE = 60, DEFAULT_QUALITY = 70, MAX_RATE = 1000, MAX_STEP_SECONDS = 3600 };

#define CHOICES "mp4, mkv, webm, mov, y4m, png, rgba, bgra, rgb, bgr, nv12, i420, i444 or p010"

static const struct container containers[] = {
    {.name = "mp4"},
    {.name = "mov"},
    {.name = "mkv"},
    {.name = "webm"},
    {.name = "y4m", .family = FAMILY_Y4M},
    {.name = "png", .family = FAMILY_PNG},
    {"rgba", FAMILY_RAW, GLTAP_FORMAT_RGBA8},
    {"raw", FAMILY_RAW, GLTAP_FORMAT_RGBA8},
    {"bgra", FAMILY_RAW, GLTAP_FORMAT_BGRA8},
    {"rgb", FAMILY_RAW, GLTAP_FORMAT_RGB8},
    {"bgr", FAMILY_RAW, GLTAP_FORMAT_BGR8},
    {"nv12", FAMILY_RAW, GLTAP_FORMAT_NV12},
    {"i420", FAMILY_RAW, GLTAP_FORMAT_I420},
    {"yuv", FAMILY_RAW, GLTAP_FORMAT_I420},
    {"i444", FAMILY_RAW, GLTAP_FORMAT_I444},
    {"p010", FAMILY_RAW, GLTAP_FORMAT_P010},
};

const char *gltap_path_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

void gltap_lower_case(char *to, size_t size, const char *text) {
    size_t length = strnlen(text, size - 1);
    for (size_t i = 0; i < length; i++)
        to[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    to[length] = '\0';
}

static gltap_status find_container(const char *path, struct settings *settings) {
    const char *asked = settings->config.container;
    const char *text = asked ? asked : strcmp(path, "-") == 0 ? "y4m" : gltap_path_extension(path);
    char name[16];
    gltap_lower_case(name, sizeof name, text + (*text == '.'));
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (strcmp(name, containers[i].name) == 0) {
            settings->container = &containers[i];
            return GLTAP_OK;
        }
    if (asked)
        return FAIL(GLTAP_ERR_ARGUMENT, "there is no container '%.64s'; use " CHOICES, asked);
    return FAIL(GLTAP_ERR_ARGUMENT,
                "'%.500s' has no extension that says what to write; use " CHOICES, path);
}

static gltap_status check_range(const char *name, int value, int most) {
    if (value >= 0 && value <= most)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT, "the recording's %s is %d; use 1 to %d, or 0 for the default",
                name, value, most);
}

static gltap_status check_fields(const gltap_record_config *config) {
    for (size_t i = 0; i < sizeof config->reserved / sizeof *config->reserved; i++)
        if (config->reserved[i])
            return FAIL(GLTAP_ERR_ARGUMENT, "gltap_record_config.reserved is not zero; zero the "
                                            "struct first, or use a newer gltap");
    if (check_range("clock", (int)config->clock, GLTAP_CLOCK_OFFLINE) ||
        check_range("matrix", (int)config->matrix, GLTAP_MATRIX_BT2020) ||
        check_range("quality", config->quality, 100) ||
        check_range("width", config->width, MAX_SIDE) ||
        check_range("height", config->height, MAX_SIDE))
        return GLTAP_ERR_ARGUMENT;
    if (config->lossless && config->ten_bit)
        return FAIL(GLTAP_ERR_ARGUMENT, "a lossless recording holds 8-bit RGB, so it cannot be "
                                        "10-bit too; choose one");
    if (config->lossless && config->quality)
        return FAIL(GLTAP_ERR_ARGUMENT, "a lossless recording has no quality to set; choose one");
    return GLTAP_OK;
}

static gltap_status read_rate(gltap_record_config *config) {
    if (!config->rate_numerator && !config->rate_denominator)
        config->rate_numerator = DEFAULT_RATE;
    if (!config->rate_denominator)
        config->rate_denominator = 1;
    int64_t frames = config->rate_numerator, seconds = config->rate_denominator;
    if (seconds < 0 || frames > MAX_RATE * seconds || frames * MAX_STEP_SECONDS < seconds)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the recording's rate is %d/%d; use from one frame an hour to %d a second",
                    config->rate_numerator, config->rate_denominator, MAX_RATE);
    int divisor = config->rate_numerator;
    for (int other = config->rate_denominator; other;) {
        int rest = divisor % other;
        divisor = other;
        other = rest;
    }
    config->rate_numerator /= divisor;
    config->rate_denominator /= divisor;
    return GLTAP_OK;
}

/* What the containers that we write ourselves cannot do. FFmpeg's are asked later. */
static gltap_status check_built_in(const gltap_record_config *config,
                                   const struct container *container) {
    const bool raw = container->family == FAMILY_RAW, y4m = container->family == FAMILY_Y4M;
    const bool yuv = y4m || (raw && format_is_yuv(container->format));
    const bool four_channels = !yuv && (!raw || container->format <= GLTAP_FORMAT_BGRA8);
    const char *name = container->name;
    if (config->encoder || config->quality || (config->encoder_options && *config->encoder_options))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s has no encoder, options or quality to choose; use mp4, mkv, webm or mov",
                    name);
    if (config->lossless && yuv)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s holds YUV, which is not lossless for RGB; use mkv, png or rgb", name);
    if (config->alpha && !four_channels)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s has no alpha; use mkv, webm, mov, png or rgba", name);
    if (config->ten_bit && !y4m && container->format != GLTAP_FORMAT_P010)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s is 8-bit here; use mp4, mkv, webm, mov, y4m or p010",
                    name);
    return GLTAP_OK;
}

gltap_status gltap_settings_read(const char *path, const gltap_record_config *config,
                                 struct settings *settings) {
    *settings = (struct settings){.config = config ? *config : (gltap_record_config){0}};
    if (!path || !*path)
        return FAIL(GLTAP_ERR_ARGUMENT, "a recording needs a path, or \"-\" for standard output");
    gltap_status status = check_fields(&settings->config);
    if (status == GLTAP_OK)
        status = read_rate(&settings->config);
    if (status == GLTAP_OK)
        status = find_container(path, settings);
    if (status == GLTAP_OK && settings->container->family != FAMILY_FFMPEG)
        status = check_built_in(&settings->config, settings->container);
    if (!settings->config.quality)
        settings->config.quality = DEFAULT_QUALITY;
    return status;
}
