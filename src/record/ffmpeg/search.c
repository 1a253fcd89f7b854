#include "record/ffmpeg/search.h"

#include "platform/error.h"
#include "platform/system.h"
#include "record/ffmpeg/device.h"

#include <libavutil/avstring.h>

#include <string.h>

/* Four reasons and the way out fit in one error. */
enum { REASON_SIZE = 190 };

const char *gltap_explain_open_error(const AVCodec *codec, int error) {
    static const struct {
        const char *wrapper;
        int error;
        const char *meaning;
    } errors[] = {
        {"nvenc", -1, "NVIDIA's libcuda or libnvidia-encode did not load"},
        {"nvenc", AVERROR_UNKNOWN, "CUDA did not start"},
        {"nvenc", AVERROR(ENOSYS), "the driver is too old for this FFmpeg, or lacks a feature"},
        {"nvenc", AVERROR_EXTERNAL, "no GPU has a free encoder for that size and format"},
        {"vaapi", AVERROR(ENOSYS), "the driver has no such encoder"},
        {"qsv", AVERROR(ENOSYS), "Intel's runtime is missing, or has no such encoder"},
        {"qsv", AVERROR_UNKNOWN, "Intel's runtime did not start"},
        {"amf", AVERROR_UNKNOWN, "AMD's runtime did not start"},
    };
    for (size_t i = 0; codec->wrapper_name && i < sizeof errors / sizeof *errors; i++)
        if (errors[i].error == error && strcmp(errors[i].wrapper, codec->wrapper_name) == 0)
            return errors[i].meaning;
    return NULL;
}

/* FFmpeg's devices have no log level of their own, so only the process's level can silence one.
 * That level is the application's: it is put back, unless the application has set another since. */
static gltap_status try_in_silence(encoder_trial *trial, void *user, const AVCodec *codec) {
    static struct mutex mutex = MUTEX_INITIALIZER;
    enum { SILENCE = AV_LOG_QUIET - 1 };
    gltap_lock(&mutex);
    const int level = av_log_get_level();
    av_log_set_level(SILENCE);
    const gltap_status status = trial(user, codec);
    if (av_log_get_level() == SILENCE)
        av_log_set_level(level);
    gltap_unlock(&mutex);
    return status;
}

static gltap_status try_named(const char *name, encoder_trial *trial, void *user) {
    const AVCodec *codec = avcodec_find_encoder_by_name(name);
    if (!codec)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "this FFmpeg was built without %s", name);
    return is_hardware(codec) ? try_in_silence(trial, user, codec) : trial(user, codec);
}

gltap_status gltap_search_encoders(const struct candidates *candidates, encoder_trial *trial,
                                   void *user) {
    char reasons[ERROR_SIZE] = "";
    for (const char *const *name = candidates->names; *name; name++) {
        const gltap_status status = try_named(*name, trial, user);
        if (status != GLTAP_ERR_UNSUPPORTED)
            return status;
        /* An error gives its cause, a semicolon and its way out. One way out will do for all. */
        const char *error = gltap_last_error();
        av_strlcatf(reasons, sizeof reasons, "%.*s; ", (int)FFMIN(strcspn(error, ";"), REASON_SIZE),
                    error);
    }
    return FAIL(GLTAP_ERR_UNSUPPORTED, "no %s encoder works here: %s%s", candidates->kind, reasons,
                candidates->way_out);
}
