/* Encoders' own defaults assume that there is no hurry. On the live clock, our defaults favour
 * speed and hold no frame back. Offline they hold back about a second, which is all that is lost if
 * the process is killed. */
#include "record/ffmpeg/tuning.h"

#include "platform/error.h"

#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/opt.h>

#include <math.h>
#include <string.h>

enum { MOST_LENT = 4, MOST_FRAME_THREADS = 8, KEY_FRAME_SECONDS = 2 };

/* Our defaults for each encoder; a new encoder is a row here. The lists are "name=value", between
 * spaces. An option that this FFmpeg lacks is ignored. */
static const struct profile {
    const char *name; /* the start of the encoder's name, or what follows its "_" */
    const char *live, *offline, *lossless;
    const char *quality;
    double worst, best; /* that option's values at qualities 0 and 100 */
} profiles[] = {
    {"libx264", "preset=veryfast tune=zerolatency", "preset=fast rc-lookahead=10", "qp=0", "crf",
     46, 6},
    {"libx265", "preset=ultrafast tune=zerolatency", "preset=fast", "", "crf", 48, 8},
    {"libvpx-vp9", "deadline=realtime cpu-used=8 lag-in-frames=0 row-mt=1",
     "cpu-used=4 lag-in-frames=16 row-mt=1", "lossless=1", "crf", 63, 4},
    {"libvpx", "deadline=realtime cpu-used=8 lag-in-frames=0 auto-alt-ref=0",
     "cpu-used=2 lag-in-frames=0 auto-alt-ref=0", NULL, "crf", 40, 4},
    {"libaom-av1", "usage=realtime cpu-used=8 lag-in-frames=0 row-mt=1",
     "cpu-used=6 lag-in-frames=16 row-mt=1", NULL, "crf", 63, 4},
    {"libsvtav1", "preset=12", "preset=8", NULL, "crf", 63, 4},
    {"nvenc", "preset=p4 rc=vbr bf=0 delay=0", "preset=p6 rc=vbr", NULL, "cq", 48, 8},
};

static const struct profile *find_profile(const AVCodec *codec) {
    const char *underscore = strchr(codec->name, '_');
    for (size_t i = 0; i < sizeof profiles / sizeof *profiles; i++)
        if (av_strstart(codec->name, profiles[i].name, NULL) ||
            (underscore && strcmp(underscore + 1, profiles[i].name) == 0))
            return &profiles[i];
    return NULL;
}

static bool is_called(const AVCodecContext *encoder, const char *name) {
    return av_strstart(encoder->codec->name, name, NULL);
}

bool gltap_encoder_can_be_lossless(const AVCodec *codec) {
    const struct profile *profile = find_profile(codec);
    return profile ? profile->lossless != NULL : is_always_lossless(codec);
}

/* An encoder that has a profile has read each frame by the time that it returns. */
int gltap_encoder_frames_held(const AVCodec *codec) {
    return find_profile(codec) ? 1 : MOST_LENT;
}

static void set_list(AVCodecContext *encoder, const char *list) {
    AVDictionary *options = NULL;
    av_dict_parse_string(&options, list, "=", " ", 0);
    av_opt_set_dict2(encoder, &options, AV_OPT_SEARCH_CHILDREN);
    av_dict_free(&options);
}

static void set_threads(AVCodecContext *encoder) {
    const int abilities = encoder->codec->capabilities;
    encoder->thread_count = 0;
    /* Each frame thread delays the file by a frame and holds a slot, so prefer slice threads. */
    if (abilities & AV_CODEC_CAP_SLICE_THREADS)
        encoder->thread_type = FF_THREAD_SLICE;
    else if (abilities & AV_CODEC_CAP_FRAME_THREADS)
        encoder->thread_count = FFMIN(av_cpu_count(), MOST_LENT - 1);
}

static void set_quality(AVCodecContext *encoder, const gltap_record_config *config) {
    const struct profile *profile = find_profile(encoder->codec);
    const double share = config->quality / 100.0;
    /* A bit rate is for encoders that have no quality scale. VP8 also needs one, as its ceiling. */
    const double bits = 0.2 * share * encoder->width * encoder->height * frames_a_second(config);
    encoder->bit_rate = profile && encoder->codec_id != AV_CODEC_ID_VP8
                            ? 0
                            : (int64_t)fmin(fmax(bits, 5e5), INT_MAX / 2.0);
    if (profile) {
        av_opt_set_int(encoder, profile->quality,
                       lround(profile->worst + share * (profile->best - profile->worst)),
                       AV_OPT_SEARCH_CHILDREN);
    } else if (!is_always_lossless(encoder->codec)) {
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        encoder->global_quality = (int)lround(FF_QP2LAMBDA * (1 + 30 * (1 - share) * (1 - share)));
    }
}

static bool sets_own_quality(const AVDictionary *options) {
    static const char *const names[] = {"b", "crf", "qp", "cq", "global_quality", "lossless"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (av_dict_get(options, names[i], NULL, 0))
            return true;
    return false;
}

static void set_defaults(AVCodecContext *encoder, const gltap_record_config *config,
                         const AVDictionary *options) {
    const struct profile *profile = find_profile(encoder->codec);
    const bool live = config->clock == GLTAP_CLOCK_LIVE;
    set_threads(encoder);
    encoder->gop_size = is_always_lossless(encoder->codec)
                            ? 1
                            : (int)ceil(KEY_FRAME_SECONDS * frames_a_second(config));
    if (profile) {
        encoder->bit_rate = 0;
        set_list(encoder, live ? profile->live : profile->offline);
    }
    if (profile && config->lossless)
        set_list(encoder, profile->lossless);
    if (!config->lossless && !sets_own_quality(options))
        set_quality(encoder, config);
    if (!is_called(encoder, "libx264"))
        return;
    if (!live)
        encoder->thread_count = FFMIN(av_cpu_count() * 3 / 2, MOST_FRAME_THREADS);
    else if (config->lossless)
        set_list(encoder, "preset=ultrafast");
    else if (encoder->width * encoder->height > 1920 * 1200)
        set_list(encoder, "preset=superfast");
}

/* x265 prints by itself unless it is told not to. All its settings share one option, and ours go
 * first so that the user's win. */
static void add_x265_settings(AVCodecContext *encoder, const gltap_record_config *config,
                              const AVDictionary *options) {
    const AVDictionaryEntry *theirs = av_dict_get(options, "x265-params", NULL, 0);
    char *all = av_asprintf("log-level=error%s%s%s", config->lossless ? ":lossless=1" : "",
                            theirs ? ":" : "", theirs ? theirs->value : "");
    av_opt_set(encoder, "x265-params", all, AV_OPT_SEARCH_CHILDREN);
    av_free(all);
}

gltap_status gltap_tune_encoder(AVCodecContext *encoder, const gltap_record_config *config,
                                const AVDictionary *options) {
    const char *name = encoder->codec->name;
    if (config->lossless && sets_own_quality(options))
        return FAIL(GLTAP_ERR_ARGUMENT, "a lossless recording has no bit rate or quantiser to set; "
                                        "leave that encoder option out");
    set_defaults(encoder, config, options);
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(options, "", option, AV_DICT_IGNORE_SUFFIX));) {
        const int error = av_opt_set(encoder, option->key, option->value, AV_OPT_SEARCH_CHILDREN);
        if (error == AVERROR_OPTION_NOT_FOUND)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "%s has no option '%s'; `ffmpeg -h encoder=%s` lists those it has", name,
                        option->key, name);
        if (error < 0)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "%s's option '%s' cannot be '%.200s'; see `ffmpeg -h encoder=%s`", name,
                        option->key, option->value, name);
    }
    if (is_called(encoder, "libx265"))
        add_x265_settings(encoder, config, options);
    return GLTAP_OK;
}
