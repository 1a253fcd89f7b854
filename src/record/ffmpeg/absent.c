/* Stands in for this folder in a build without FFmpeg. */
#include "platform/error.h"
#include "record/sound.h"

const char *gltap_record_ffmpeg_version(void) {
    return NULL;
}

static gltap_status refuse(struct sink *sink, const char *path) {
    (void)path;
    if (sink->settings.config.stream_url || sink->settings.config.replay_ns)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "streams and replays need FFmpeg, and this gltap was built "
                    "without it; rebuild with -DGLTAP_FFMPEG=ON");
    return FAIL(
        GLTAP_ERR_UNSUPPORTED,
        "%s needs FFmpeg, and this gltap was built without it; write y4m, mjpeg, jpg or png, pipe "
        "\"-\" into ffmpeg, or rebuild with -DGLTAP_FFMPEG=ON",
        sink->settings.container->name);
}

gltap_status gltap_outputs_save_replay(struct outputs *outputs, const char *path) {
    (void)outputs, (void)path;
    return GLTAP_ERR_UNSUPPORTED;
}

gltap_status gltap_outputs_check_stream(struct outputs *outputs) {
    (void)outputs;
    return GLTAP_ERR_UNSUPPORTED;
}

void gltap_outputs_count(struct outputs *outputs, gltap_record_stats *stats) {
    (void)outputs, (void)stats;
}

void gltap_outputs_close(struct outputs *outputs) {
    (void)outputs;
}

gltap_status gltap_sound_open(struct sink *sink, struct sound_queue *queue) {
    (void)sink, (void)queue;
    return FAIL(GLTAP_ERR_UNSUPPORTED, "sound needs FFmpeg, and this gltap was built without it; "
                                       "rebuild with -DGLTAP_FFMPEG=ON");
}

gltap_status gltap_sound_advance(struct sound *sound, int64_t moment) {
    (void)sound, (void)moment;
    return GLTAP_OK;
}

gltap_status gltap_sound_finish(struct sound *sound) {
    (void)sound;
    return GLTAP_OK;
}

void gltap_sound_close(struct sound *sound) {
    (void)sound;
}

static void close_nothing(struct sink *sink) {
    (void)sink;
}

const struct sink_type gltap_sink_ffmpeg = {
    .state_size = 1, .open = refuse, .close = close_nothing};
/* Never reached, since the sink that it replaces does not open. */
const struct sink_type gltap_sink_passthrough = {.state_size = 1, .close = close_nothing};
