#include "record/settings.h"

#include "platform/error.h"
#include "record/picture.h"

#include <string.h>

enum { DEFAULT_RATE = 60, DEFAULT_QUALITY = 70, MAX_RATE = 1000, MAX_STEP_SECONDS = 3600 };
enum { DEFAULT_REPLAY_BYTES = 512 << 20, LEAST_REPLAY_BYTES = 1 << 20 };

static gltap_status check_range(const char *name, int value, int most) {
    if (value >= 0 && value <= most)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT, "the recording's %s is %d; use 1 to %d, or 0 for the default",
                name, value, most);
}

static gltap_status check_fields(const gltap_record_config *config) {
    for (size_t i = 0; i < sizeof config->reserved / sizeof *config->reserved; i++)
        if (config->reserved[i] || config->reserved_bytes)
            return FAIL(GLTAP_ERR_ARGUMENT, "gltap_record_config.reserved is not zero; zero the "
                                            "struct first, or use a newer gltap");
    if (check_range("clock", (int)config->clock, GLTAP_CLOCK_OFFLINE) ||
        check_range("matrix", (int)config->matrix, GLTAP_MATRIX_BT2020) ||
        check_range("quality", config->quality, 100) ||
        check_range("width", config->width, MAX_SIDE) ||
        check_range("height", config->height, MAX_SIDE))
        return GLTAP_ERR_ARGUMENT;
    if (config->duration_ns < 0)
        return FAIL(GLTAP_ERR_ARGUMENT, "the recording's duration is negative; use 0 for no limit");
    if (config->lossless && config->ten_bit)
        return FAIL(GLTAP_ERR_ARGUMENT, "a lossless recording holds 8-bit RGB, so it cannot be "
                                        "10-bit too; choose one");
    if (config->unpremultiply && !config->alpha)
        return FAIL(GLTAP_ERR_ARGUMENT, "unpremultiply is for a recording that keeps alpha; set "
                                        "alpha too");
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

static gltap_status read_sound(struct settings *settings) {
    enum { LOWEST_RATE = 8000, HIGHEST_RATE = 384000, DEFAULT_CHANNELS = 2 };
    gltap_record_config *config = &settings->config;
    if (!config->audio_rate && !config->audio_channels)
        return GLTAP_OK;
    if (config->audio_rate < LOWEST_RATE || config->audio_rate > HIGHEST_RATE)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the recording's audio_rate is %d; use %d to %d, or for no sound, leave it and "
                    "audio_channels 0",
                    config->audio_rate, LOWEST_RATE, HIGHEST_RATE);
    TRY(check_range("audio_channels", config->audio_channels, MAX_CHANNELS));
    if (settings->container->kind != CONTAINER_FFMPEG)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s holds no sound; use mp4, mkv, webm or mov",
                    settings->container->name);
    if (!config->audio_channels)
        config->audio_channels = DEFAULT_CHANNELS;
    return GLTAP_OK;
}

static gltap_status check_jpeg_files(const struct settings *settings) {
    const gltap_record_config *config = &settings->config;
    const struct mjpeg *mjpeg = &settings->mjpeg;
    const char *name = settings->container->name;
    if (config->encoder && !gltap_mjpeg_is_named(config->encoder))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s has no encoder but mjpeg; for another, use mp4, mkv, webm or mov", name);
    if (!mjpeg->possible || *mjpeg->primaries || *mjpeg->transfer)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s takes no option but pix_fmt=yuvj420p or pix_fmt=yuvj444p; for others, use "
                    "the encoder mjpeg in mov, mkv or mp4",
                    name);
    if (config->lossless || config->alpha || config->ten_bit)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s holds JPEG, which is lossy and 8-bit and has no alpha; use png or mkv",
                    name);
    return GLTAP_OK;
}

/* Refuses what a container that gltap writes itself cannot do. FFmpeg's are checked later. */
static gltap_status check_built_in(const gltap_record_config *config,
                                   const struct container *container) {
    gltap_frame fullest;
    TRY(tight_layout(container->format, 1, 1, &fullest));
    const char *name = container->name;
    if (config->encoder)
        return FAIL(
            GLTAP_ERR_ARGUMENT,
            "%s has no encoder to choose, so it cannot hold %.64s; use mp4, mkv, webm or mov", name,
            config->encoder);
    if (config->quality || (config->encoder_options && *config->encoder_options))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s has no encoder, and so no options or quality; use mp4, mkv, webm or mov",
                    name);
    if (config->lossless && layout_is_yuv(&fullest))
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "%s holds YUV, which is not lossless for RGB; use mkv, png or rgb", name);
    if (config->alpha && fullest.planes[0].channels < 4)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s has no alpha; use mkv, webm, mov, png or rgba", name);
    if (config->ten_bit && fullest.planes[0].sample_bytes == 1)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s is 8-bit here; use mp4, mkv, webm, mov, y4m or p010",
                    name);
    return GLTAP_OK;
}

static gltap_status read_replay(gltap_record_config *config) {
    if (config->replay_ns < 0)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the recording's replay_ns is negative; use 0 for no replay");
    if (config->replay_bytes && !config->replay_ns)
        return FAIL(GLTAP_ERR_ARGUMENT, "replay_bytes is for a replay; set replay_ns too");
    if (config->replay_ns && !config->replay_bytes)
        config->replay_bytes = DEFAULT_REPLAY_BYTES;
    if (config->replay_ns && config->replay_bytes < LEAST_REPLAY_BYTES)
        return FAIL(GLTAP_ERR_ARGUMENT, "the replay may take %d bytes; give it 1 MiB or more",
                    (int)config->replay_bytes);
    return GLTAP_OK;
}

/* Reads the outputs other than the file. They take the packets of the file's encoder. */
static gltap_status read_outputs(struct settings *settings) {
    const gltap_record_config *config = &settings->config;
    TRY(read_replay(&settings->config));
    if ((config->stream_url || config->replay_ns) && settings->container->kind != CONTAINER_FFMPEG)
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "a %s shares the file's encoder, so the file cannot be %s; use mp4, mkv or mov",
                    config->stream_url ? "stream" : "replay", settings->container->name);
    if (!config->stream_url)
        return GLTAP_OK;
    if (config->lossless || config->alpha)
        return FAIL(GLTAP_ERR_ARGUMENT, "a stream cannot be lossless or keep alpha, and it shares "
                                        "the file's encoder; leave one of them out");
    return gltap_address_read(config->stream_url, &settings->stream);
}

/* With no file, the container still chooses the encoders. */
static const char *container_name(const char *path, const gltap_record_config *config) {
    if (config->container || !path)
        return config->container ? config->container : "mp4";
    return gltap_mjpeg_is_named(config->encoder) && strcmp(path, "-") == 0 ? "mjpeg" : NULL;
}

gltap_status gltap_settings_read(const char *path, const gltap_record_config *config,
                                 struct settings *settings) {
    *settings = (struct settings){.config = config ? *config : (gltap_record_config){0}};
    config = &settings->config;
    if (path ? !*path : !config->stream_url && !config->replay_ns)
        return FAIL(GLTAP_ERR_ARGUMENT, "a recording needs a path, or \"-\" for standard output");
    TRY(path ? gltap_address_check_path(path) : GLTAP_OK);
    const bool names_mjpeg = gltap_mjpeg_is_named(config->encoder);
    if (check_fields(config) || read_rate(&settings->config) ||
        gltap_container_find(path, container_name(path, config), &settings->container) ||
        read_outputs(settings))
        return GLTAP_ERR_ARGUMENT;
    TRY(read_sound(settings));
    const bool jpeg_files = format_is_jpeg(settings->container->format);
    if (names_mjpeg || jpeg_files)
        settings->mjpeg = gltap_mjpeg_read(config);
    if (settings->container->kind != CONTAINER_FFMPEG)
        TRY(jpeg_files ? check_jpeg_files(settings) : check_built_in(config, settings->container));
    if (!settings->config.quality)
        settings->config.quality = DEFAULT_QUALITY;
    return GLTAP_OK;
}
