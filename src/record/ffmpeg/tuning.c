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

enum { MOST_LENT = 4, MOST_FRAME_THREADS = 8 };

/* An option's values at qualities 0 and 100. */
struct scale {
    double worst, best;
};

/* Our defaults for each encoder; a new encoder is a row here. The lists are "name=value", between
 * spaces. An option that this FFmpeg lacks is ignored. */
static const struct profile {
    const char *name; /* the start of the encoder's name, or what follows its "_" */
    const char *live, *offline, *lossless;
    const char *quality; /* the options that get the quality; "qscale" is as ffmpeg's -qscale */
    struct scale scale;  /* zero: `quality` is the format's own quantiser, which heeds no limit */
    const char *in_mode; /* the options that get it instead, if the user names a mode */
} profiles[] = {
    {"libx264", .live = "preset=veryfast tune=zerolatency",
     .offline = "preset=fast rc-lookahead=10", .lossless = "qp=0", .quality = "crf",
     .scale = {46, 6}},
    {"libx265", .live = "preset=ultrafast tune=zerolatency", .offline = "preset=fast",
     .lossless = "", .quality = "crf", .scale = {48, 8}},
    {"libvpx-vp9", .live = "deadline=realtime cpu-used=8 lag-in-frames=0 row-mt=1",
     .offline = "cpu-used=4 lag-in-frames=16 row-mt=1", .lossless = "lossless=1", .quality = "crf",
     .scale = {63, 4}},
    {"libvpx", .live = "deadline=realtime cpu-used=8 lag-in-frames=0 auto-alt-ref=0",
     .offline = "cpu-used=2 lag-in-frames=0 auto-alt-ref=0", .quality = "crf", .scale = {40, 4}},
    {"libaom-av1", .live = "usage=realtime cpu-used=8 lag-in-frames=0 row-mt=1",
     .offline = "cpu-used=6 lag-in-frames=16 row-mt=1", .quality = "crf", .scale = {63, 4}},
    {"libsvtav1", .live = "preset=12", .offline = "preset=8", .quality = "crf", .scale = {63, 4}},
    /* FFmpeg works out the hardware's mode from the amount that is set, so these name none. */
    {"nvenc", .live = "preset=p4 bf=0 delay=0", .offline = "preset=p6", .quality = "cq",
     .scale = {48, 8}, .in_mode = "qp"},
    {"vaapi", .live = "bf=0 async_depth=1", .offline = "", .quality = "global_quality",
     .in_mode = "global_quality"},
    {"mjpeg_qsv", .live = "async_depth=1", .offline = "", .quality = "global_quality"},
    {"qsv", .live = "preset=veryfast bf=0 async_depth=1", .offline = "preset=medium bf=0",
     .quality = "qscale", .in_mode = "global_quality"},
    {"amf", .live = "quality=speed bf=0 async_depth=1", .offline = "quality=quality bf=0",
     .quality = "qp_i qp_p qp_b", .in_mode = "qp_i qp_p qp_b"},
    {"vulkan", .live = "bf=0 async_depth=1", .offline = "", .quality = "qp", .in_mode = "qp"},
};

/* Hardware takes each format's own quantiser. JPEG's is a quality, so it runs the other way. */
static struct scale quantiser_scale(enum AVCodecID format) {
    switch (format) {
    case AV_CODEC_ID_AV1:
    case AV_CODEC_ID_VP9:
        return (struct scale){255, 16};
    case AV_CODEC_ID_VP8:
        return (struct scale){60, 4};
    case AV_CODEC_ID_MPEG2VIDEO:
        return (struct scale){16, 1};
    case AV_CODEC_ID_MJPEG:
        return (struct scale){0, 100};
    default:
        return (struct scale){48, 8};
    }
}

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

/* An encoder that has a profile has usually read each frame by the time that it returns. */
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

bool gltap_options_name_any(const AVDictionary *options, const char *names) {
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(options, "", option, AV_DICT_IGNORE_SUFFIX));)
        if (av_match_name(option->key, names))
            return true;
    return false;
}

/* A user's rate control comes in three kinds. An amount replaces our quality altogether. */
static bool names_amount(const AVDictionary *options) {
    return gltap_options_name_any(
        options, "b,crf,qp,cq,global_quality,lossless,qp_i,qp_p,qp_b,qvbr_quality_level");
}

/* A mode still needs an amount. NVENC's "vbr" is the mode that it has anyway. */
static bool names_mode(const AVDictionary *options) {
    const AVDictionaryEntry *mode = av_dict_get(options, "rc", NULL, 0);
    return (mode && strcmp(mode->value, "vbr") != 0) ||
           gltap_options_name_any(options, "rc_mode,cbr,look_ahead,vcm");
}

/* A limit means nothing to a fixed quantiser. */
static bool names_limit(const AVDictionary *options) {
    return gltap_options_name_any(options, "maxrate,bufsize,qmin,qmax");
}

static int64_t bit_rate_for(const AVCodecContext *encoder, const gltap_record_config *config) {
    const double pixels = (double)encoder->width * encoder->height * frames_a_second(config);
    return (int64_t)fmin(fmax(0.002 * config->quality * pixels, 5e5), INT_MAX / 2.0);
}

static void set_qscale(AVCodecContext *encoder, double quantiser) {
    encoder->flags |= AV_CODEC_FLAG_QSCALE;
    encoder->global_quality = (int)lround(FF_QP2LAMBDA * quantiser);
}

static void set_each(AVCodecContext *encoder, const char *names, long value) {
    char list[64], *rest = NULL;
    av_strlcpy(list, names, sizeof list);
    for (char *name = av_strtok(list, " ", &rest); name; name = av_strtok(NULL, " ", &rest))
        if (strcmp(name, "qscale") == 0)
            set_qscale(encoder, (double)value);
        else
            av_opt_set_int(encoder, name, value, AV_OPT_SEARCH_CHILDREN);
}

static void set_quality(AVCodecContext *encoder, const gltap_record_config *config,
                        const AVDictionary *options) {
    const struct profile *profile = find_profile(encoder->codec);
    const double share = config->quality / 100.0;
    if (!profile) {
        /* The bit rate is for those that have no quantiser to set. */
        encoder->bit_rate = bit_rate_for(encoder, config);
        if (!is_always_lossless(encoder->codec))
            set_qscale(encoder, 1 + 30 * (1 - share) * (1 - share));
        return;
    }
    const bool fixed = profile->scale.worst == 0;
    const struct scale scale = fixed ? quantiser_scale(encoder->codec_id) : profile->scale;
    const long value = lround(scale.worst + share * (scale.best - scale.worst));
    if (profile->in_mode && names_mode(options)) {
        /* Each mode reads the one of these that it needs. */
        encoder->bit_rate = bit_rate_for(encoder, config);
        set_each(encoder, profile->in_mode, value);
    } else if (fixed && names_limit(options)) {
        encoder->bit_rate = bit_rate_for(encoder, config);
    } else {
        set_each(encoder, profile->quality, value);
        /* libvpx needs a bit rate for VP8 even so, as its ceiling. */
        if (!fixed && encoder->codec_id == AV_CODEC_ID_VP8)
            encoder->bit_rate = bit_rate_for(encoder, config);
    }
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
    if (!config->lossless && !names_amount(options))
        set_quality(encoder, config, options);
    /* NVENC looks ahead only as far as it may delay its packets. */
    if (gltap_options_name_any(options, "rc-lookahead") &&
        encoder->codec->capabilities & AV_CODEC_CAP_HARDWARE)
        av_opt_set_int(encoder->priv_data, "delay", INT_MAX, 0);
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
    if (config->lossless && names_amount(options))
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
    /* Encoders refuse a bit rate above its limit, and this one is ours. */
    if (encoder->rc_max_rate && !names_amount(options))
        encoder->bit_rate = FFMIN(encoder->bit_rate, encoder->rc_max_rate);
    if (is_called(encoder, "libx265"))
        add_x265_settings(encoder, config, options);
    return GLTAP_OK;
}
