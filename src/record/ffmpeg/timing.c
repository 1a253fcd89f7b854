#include "record/ffmpeg/timing.h"

#include "platform/error.h"
#include "record/ffmpeg/tracks.h"
#include "record/ffmpeg/tuning.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include <string.h>

/* A step of any usual rate is a whole number of these ticks. MPEG-4 allows no more than 65535. */
enum { TICKS_A_SECOND = 60000 };
/* QuickTime counts a track's ticks in 31 bits. That is 49 hours of these, and under 10 of those. */
enum { MOV_TICKS_A_SECOND = 12000 };
/* The most frames from one key frame to the next that FFmpeg's own MPEG encoders allow. */
enum { LONGEST_GROUP = 600 };

bool gltap_timing_needs_constant_rate(const AVCodec *codec, const AVDictionary *options) {
    const AVDictionaryEntry *bit_rate = av_dict_get(options, "b", NULL, AV_DICT_MATCH_CASE);
    const bool has_bit_rate = (bit_rate && strcmp(bit_rate->value, "0") != 0) ||
                              gltap_options_name_any(options, "maxrate");
    return has_bit_rate && !av_match_name(codec->name, "libx264,libx264rgb,libvpx-vp9,libaom-av1");
}

void gltap_timing_set_rate(AVCodecContext *encoder, const struct settings *settings) {
    const gltap_record_config *config = &settings->config;
    const bool mov = strcmp(settings->container->name, "mov") == 0;
    encoder->sample_aspect_ratio = (AVRational){1, 1};
    encoder->framerate = (AVRational){config->rate_numerator, config->rate_denominator};
    encoder->time_base = has_constant_rate(config)
                             ? av_inv_q(encoder->framerate)
                             : (AVRational){1, mov ? MOV_TICKS_A_SECOND : TICKS_A_SECOND};
}

/* x264 and x265 take their own settings in one option. Ours go first, so that the user's win. */
static gltap_status add_setting(AVCodecContext *encoder, const char *option, const char *setting) {
    uint8_t *others = NULL;
    if (av_opt_get(encoder, option, AV_OPT_SEARCH_CHILDREN, &others) < 0)
        return GLTAP_OK; /* it is another encoder */
    char *all = av_asprintf("%s%s%s", setting, *others ? ":" : "", (char *)others);
    const bool set = all && av_opt_set(encoder, option, all, AV_OPT_SEARCH_CHILDREN) >= 0;
    av_free(others);
    av_free(all);
    return set ? GLTAP_OK : FAIL(GLTAP_ERR_MEMORY, "out of host memory for the encoder");
}

static bool names_key_frames(const AVDictionary *options) {
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(options, "", option, AV_DICT_IGNORE_SUFFIX));)
        if (strcmp(option->key, "g") == 0 || strstr(option->value, "keyint"))
            return true;
    return false;
}

/* A forced key frame must be one that a player can start from. Encoders spell that two ways. */
static void force_key_frames(struct timing *timing, AVCodecContext *encoder,
                             const AVDictionary *options) {
    timing->key_spacing = ns_to_ticks(KEY_FRAME_SECONDS * SECOND, encoder->time_base);
    if (!gltap_options_name_any(options, "forced-idr,forced_idr")) {
        av_opt_set_int(encoder, "forced-idr", 1, AV_OPT_SEARCH_CHILDREN);
        av_opt_set_int(encoder, "forced_idr", 1, AV_OPT_SEARCH_CHILDREN);
    }
    /* SVT-AV1 may ignore them, and so keeps its own count. */
    if (strcmp(encoder->codec->name, "libsvtav1") != 0)
        encoder->gop_size = FFMAX(encoder->gop_size, LONGEST_GROUP);
}

gltap_status gltap_timing_start(struct timing *timing, AVCodecContext *encoder,
                                const AVDictionary *options) {
    *timing = (struct timing){0};
    if (encoder_has_constant_rate(encoder))
        return GLTAP_OK;
    if (!is_always_lossless(encoder->codec) && !names_key_frames(options))
        force_key_frames(timing, encoder, options);
    /* Otherwise both state a constant rate in their stream, and x264 spends its bits by it. */
    TRY(add_setting(encoder, "x264-params", "force-cfr=0"));
    return add_setting(encoder, "x265-params", "vui-timing-info=0");
}

int64_t gltap_timing_next_pts(struct timing *timing, const AVCodecContext *encoder,
                              int64_t time_ns) {
    const int64_t pts = FFMAX(ns_to_ticks(time_ns, encoder->time_base), timing->next_pts);
    timing->next_pts = pts + 1;
    return pts;
}

bool gltap_timing_next_is_key(struct timing *timing, int64_t pts) {
    if (!timing->key_spacing || pts < timing->next_key)
        return false;
    timing->next_key = pts + timing->key_spacing;
    return true;
}
