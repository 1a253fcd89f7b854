#include "record/ffmpeg/choice.h"

#include "platform/error.h"
#include "record/ffmpeg/device.h"
#include "record/ffmpeg/tuning.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

#include <stdio.h>
#include <string.h>

/* The default encoders of each of FFmpeg's containers. Each list ends at a NULL. The later names
 * are for an FFmpeg that was built without the first, or in which it does not open. */
static const struct usual {
    const char *container;
    const char *plain[4], *lossless[2], *alpha[2], *lossless_alpha[2];
} usuals[] = {
    {"mp4", {"libx264", "libopenh264", "mpeg4"}, {"libx264rgb"}, {NULL}, {NULL}},
    {"mov", {"libx264", "libopenh264", "mpeg4"}, {"libx264rgb"}, {"prores_ks"}, {"png"}},
    {"mkv", {"libx264", "libopenh264", "mpeg4"}, {"ffv1"}, {"ffv1"}, {"ffv1"}},
    {"webm", {"libvpx-vp9", "libvpx"}, {"libvpx-vp9"}, {"libvpx-vp9"}, {NULL}},
};

static gltap_status list_usual_encoders(const struct settings *settings,
                                        struct candidates *candidates) {
    const gltap_record_config *config = &settings->config;
    const struct usual *usual = usuals;
    while (strcmp(usual->container, settings->container->name) != 0)
        usual++;
    const char *const *names = config->lossless ? usual->lossless : usual->plain;
    if (config->alpha)
        names = config->lossless ? usual->lossless_alpha : usual->alpha;
    if (!*names)
        return FAIL(GLTAP_ERR_ARGUMENT, "%s has no usual encoder for %salpha; use mkv or mov",
                    usual->container, config->lossless ? "lossless " : "");
    *candidates = (struct candidates){
        .only = names[1] ? NULL : avcodec_find_encoder_by_name(*names),
        .names = names,
        .kind = "default",
        .way_out = "name another encoder",
    };
    return GLTAP_OK;
}

static gltap_status list_hardware_encoders(const struct settings *settings,
                                           struct candidates *candidates) {
    static const char *const names[] = {"h264_nvenc", "h264_vaapi", "h264_qsv", "h264_amf", NULL};
    const gltap_record_config *config = &settings->config;
    if (config->lossless || config->alpha)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the encoder 'hardware' cannot %s; use the default one",
                    config->alpha ? "keep alpha" : "be lossless");
    if (strcmp(settings->container->name, "webm") == 0)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "webm cannot hold the H.264 that the encoder 'hardware' "
                                           "makes; use mp4, mkv or mov");
    *candidates = (struct candidates){
        .names = names,
        .kind = "hardware",
        .way_out = "name one of these to see FFmpeg's own messages, or use mjpeg or the default "
                   "encoder",
    };
    return GLTAP_OK;
}

static gltap_status find_named_encoder(const gltap_record_config *config, const AVCodec **codec) {
    char name[64];
    gltap_lower_case(name, sizeof name, config->encoder);
    *codec = avcodec_find_encoder_by_name(name);
    /* As on ffmpeg's command line, "h264" or "vp9" means that format's usual encoder. */
    const AVCodecDescriptor *format = avcodec_descriptor_get_by_name(name);
    if (!*codec && format)
        *codec = avcodec_find_encoder(format->id);
    if (*codec && config->lossless && strcmp((*codec)->name, "libx264") == 0)
        *codec = avcodec_find_encoder_by_name("libx264rgb");
    if (*codec && (*codec)->type == AVMEDIA_TYPE_VIDEO)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT,
                "this FFmpeg has no video encoder '%.64s'; `ffmpeg -encoders` lists those it has",
                config->encoder);
}

gltap_status gltap_list_candidates(const struct settings *settings, struct candidates *candidates) {
    const gltap_record_config *config = &settings->config;
    if (!config->encoder)
        return list_usual_encoders(settings, candidates);
    if (av_strcasecmp(config->encoder, "hardware") == 0)
        return list_hardware_encoders(settings, candidates);
    *candidates = (struct candidates){0};
    return find_named_encoder(config, &candidates->only);
}

/* Takes "-b:v=5M", as ffmpeg's users may type it, for "b=5M". */
static gltap_status read_option(const char *text, AVDictionary **options) {
    static const char *const ours[] = {"colorspace", "color_range", "chroma_sample_location",
                                       "video_size", "time_base"};
    const char *value = strchr(text, '='), *start = text + strspn(text, "-");
    if (!value || value == start)
        return FAIL(GLTAP_ERR_ARGUMENT, "the encoder option '%.200s' is not name=value", text);
    int length = (int)(value - start);
    length -= length > 2 && strncmp(value - 2, ":v", 2) == 0 ? 2 : 0;
    char name[128];
    snprintf(name, sizeof name, "%.*s", length, start);
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strcmp(name, ours[i]) == 0)
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "the encoder option '%s' would make the file's tags untrue; set the "
                        "recording's matrix, range, size or rate instead",
                        name);
    const char *key = strcmp(name, "pixel_format") == 0 ? "pix_fmt" : name;
    if (av_dict_set(options, key, value + 1, AV_DICT_MATCH_CASE) < 0)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    return GLTAP_OK;
}

static const AVOption *find_option(const AVClass *class, const char *name) {
    return class ? av_opt_find(&class, name, NULL, 0, AV_OPT_SEARCH_FAKE_OBJ) : NULL;
}

static bool takes_number(const AVCodec *codec, const char *name) {
    const AVOption *option = find_option(codec->priv_class, name);
    if (!option)
        option = find_option(avcodec_get_class(), name);
    return option && (option->type == AV_OPT_TYPE_FLOAT || option->type == AV_OPT_TYPE_DOUBLE ||
                      option->type == AV_OPT_TYPE_INT || option->type == AV_OPT_TYPE_INT64);
}

/* Takes crf=20,5 for crf=20.5. In an option that takes text, such as deblock=1,1, a comma stays. */
static gltap_status mend_decimal_comma(const AVCodec *codec, const AVDictionaryEntry *option) {
    static const char digits[] = "0123456789";
    char *start = option->value + (*option->value == '-'), *comma = start + strspn(start, digits);
    if (*comma != ',' || !takes_number(codec, option->key))
        return GLTAP_OK;
    if (strspn(comma + 1, digits) == 3 && *start != '0')
        return FAIL(GLTAP_ERR_ARGUMENT,
                    "the encoder option '%s=%.200s' is ambiguous; leave the comma out, or write a "
                    "point",
                    option->key, option->value);
    *comma = '.';
    return GLTAP_OK;
}

static gltap_status read_options(const gltap_record_config *config, bool plain,
                                 struct choice *choice) {
    for (const char *const *option = config->encoder_options; option && *option; option++)
        TRY(read_option(*option, &choice->options));
    const AVDictionaryEntry *device = av_dict_get(choice->options, "device", NULL, 0);
    if (device && !(choice->device_name = av_strdup(device->value)))
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    av_dict_set(&choice->options, "device", NULL, 0);
    if (plain)
        av_dict_free(&choice->options);
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(choice->options, "", option, AV_DICT_IGNORE_SUFFIX));)
        TRY(mend_decimal_comma(choice->codec, option));
    return GLTAP_OK;
}

/* NULL if the encoder does not say. */
static const enum AVPixelFormat *offered_formats(const AVCodec *codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->pix_fmts;
#endif
}

/* Frames go to a device if the encoder takes no others, or if `pix_fmt` names a device's format. */
static gltap_status find_device(struct choice *choice) {
    const AVCodec *codec = choice->codec;
    const AVDictionaryEntry *named = av_dict_get(choice->options, "pix_fmt", NULL, 0);
    const enum AVPixelFormat *offered = offered_formats(codec);
    choice->device = named ? gltap_device_find(codec, av_get_pix_fmt(named->value)) : NULL;
    if (choice->device)
        av_dict_set(&choice->options, "pix_fmt", NULL, 0);
    else if (offered && offered[1] == AV_PIX_FMT_NONE)
        choice->device = gltap_device_find(codec, offered[0]);
    if (choice->device || !choice->device_name)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_UNSUPPORTED,
                "%s reads host memory, and takes no 'device'; leave that option out", codec->name);
}

/* On a device, only opening the encoder shows which formats it takes. */
static bool takes(const struct choice *choice, enum AVPixelFormat format) {
    const enum AVPixelFormat *offered = choice->device ? NULL : offered_formats(choice->codec);
    while (offered && *offered != AV_PIX_FMT_NONE && *offered != format)
        offered++;
    return !offered || *offered == format;
}

/* Best first; a format that the GPU makes comes before one that needs the CPU. */
static const enum AVPixelFormat *suitable_formats(const gltap_record_config *config,
                                                  const AVCodec *codec) {
    typedef const enum AVPixelFormat list[];
    /* Before FFmpeg 5, the JPEG encoder takes only the formats that have a J. */
    static list plain = {AV_PIX_FMT_YUV420P, AV_PIX_FMT_NV12, AV_PIX_FMT_YUVJ420P,
                         AV_PIX_FMT_YUV444P, AV_PIX_FMT_BGR0, AV_PIX_FMT_RGB24,
                         AV_PIX_FMT_BGR24,   AV_PIX_FMT_NONE};
    static list deep = {AV_PIX_FMT_P010, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV422P10,
                        AV_PIX_FMT_YUV444P10, AV_PIX_FMT_NONE};
    static list rgb = {AV_PIX_FMT_BGR0, AV_PIX_FMT_RGB24, AV_PIX_FMT_BGR24, AV_PIX_FMT_GBRP,
                       AV_PIX_FMT_NONE};
    static list rgba = {AV_PIX_FMT_BGRA, AV_PIX_FMT_RGBA, AV_PIX_FMT_ARGB, AV_PIX_FMT_GBRAP,
                        AV_PIX_FMT_NONE};
    static list yuva = {AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA444P10, AV_PIX_FMT_NONE};
    static list deep_yuva = {AV_PIX_FMT_YUVA444P10, AV_PIX_FMT_NONE};
    static list native = {AV_PIX_FMT_NV12, AV_PIX_FMT_NONE};
    if (is_hardware(codec) && !config->ten_bit)
        return native;
    /* Lossy encoders that take RGBA throw its alpha away. */
    if (config->alpha && config->ten_bit)
        return deep_yuva;
    if (config->alpha)
        return is_always_lossless(codec) ? rgba : yuva;
    if (config->lossless)
        return rgb;
    return config->ten_bit ? deep : plain;
}

static gltap_status find_pixel_format(const gltap_record_config *config, struct choice *choice) {
    const AVCodec *codec = choice->codec;
    const enum AVPixelFormat *format = suitable_formats(config, codec);
    while (*format != AV_PIX_FMT_NONE && !takes(choice, *format))
        format++;
    choice->pixel_format = *format;
    const bool special = config->alpha || config->lossless || config->ten_bit;
    if (*format == AV_PIX_FMT_NONE && !special)
        choice->pixel_format =
            avcodec_find_best_pix_fmt_of_list(offered_formats(codec), AV_PIX_FMT_RGB24, 0, NULL);

    const AVDictionaryEntry *named = av_dict_get(choice->options, "pix_fmt", NULL, 0);
    if (named) {
        choice->pixel_format = av_get_pix_fmt(named->value);
        if (choice->pixel_format == AV_PIX_FMT_NONE || !takes(choice, choice->pixel_format))
            return FAIL(GLTAP_ERR_ARGUMENT,
                        "%s takes no pixel format '%.64s'; `ffmpeg -h encoder=%s` lists them",
                        codec->name, named->value, codec->name);
        av_dict_set(&choice->options, "pix_fmt", NULL, 0);
    }
    return GLTAP_OK;
}

static bool has_rgb_bytes(const AVPixFmtDescriptor *pixels) {
    return pixels && pixels->flags & AV_PIX_FMT_FLAG_RGB && pixels->comp[0].depth == 8;
}

static gltap_status check_abilities(const struct settings *settings, const struct choice *choice) {
    const gltap_record_config *config = &settings->config;
    const AVCodec *codec = choice->codec;
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(choice->pixel_format);
    const uint64_t flags = pixels ? pixels->flags : 0;
    const int depth = pixels ? pixels->comp[0].depth : 0;
    /* VP8's and VP9's alpha is a second stream, for which only Matroska has a place. */
    const bool second_stream = codec->id == AV_CODEC_ID_VP8 || codec->id == AV_CODEC_ID_VP9;
    const bool loses_alpha =
        is_hardware(codec) || (second_stream && !settings->container->matroska);
    if (config->lossless && (!has_rgb_bytes(pixels) || !gltap_encoder_can_be_lossless(codec)))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "%s cannot keep %s losslessly like this; use ffv1 in mkv, or the default",
                    codec->name, config->alpha ? "RGBA" : "RGB");
    if (config->alpha && (!(flags & AV_PIX_FMT_FLAG_ALPHA) || loses_alpha))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "%s in %s cannot keep alpha%s; use the default encoder of mov, mkv or webm",
                    codec->name, settings->container->name, config->ten_bit ? " in 10 bits" : "");
    if (config->ten_bit && depth < 10)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "%s cannot encode 10 bits like this; try libx265",
                    codec->name);
    if (LIBAVCODEC_VERSION_MAJOR < 59 && strcmp(codec->name, "libsvtav1") == 0)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "libsvtav1 in FFmpeg 4.4 writes no colour tags, so players "
                    "would show wrong colours; use libaom-av1, or FFmpeg 5.1");
    if (!pixels || flags & (AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_PAL))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "%s wants a palette, or a kind of frame that gltap cannot make; choose "
                    "another encoder",
                    codec->name);
    return GLTAP_OK;
}

static void choose_passage(const gltap_record_config *config, struct choice *choice,
                           struct wants *wants) {
    static const struct {
        enum AVPixelFormat theirs;
        gltap_format ours;
        enum passage passage;
    } pairs[] = {
        {AV_PIX_FMT_YUV420P, GLTAP_FORMAT_I420, PASS_DIRECT},
        {AV_PIX_FMT_YUVJ420P, GLTAP_FORMAT_I420, PASS_DIRECT},
        {AV_PIX_FMT_NV12, GLTAP_FORMAT_NV12, PASS_DIRECT},
        {AV_PIX_FMT_YUV444P, GLTAP_FORMAT_I444, PASS_DIRECT},
        {AV_PIX_FMT_P010, GLTAP_FORMAT_P010, PASS_DIRECT},
        {AV_PIX_FMT_YUV420P10, GLTAP_FORMAT_P010, PASS_UNPACK_P010},
        {AV_PIX_FMT_BGR0, GLTAP_FORMAT_BGRA8, PASS_DIRECT},
        {AV_PIX_FMT_BGRA, GLTAP_FORMAT_BGRA8, PASS_DIRECT},
        {AV_PIX_FMT_RGB0, GLTAP_FORMAT_RGBA8, PASS_DIRECT},
        {AV_PIX_FMT_RGBA, GLTAP_FORMAT_RGBA8, PASS_DIRECT},
        {AV_PIX_FMT_RGB24, GLTAP_FORMAT_RGB8, PASS_DIRECT},
        {AV_PIX_FMT_BGR24, GLTAP_FORMAT_BGR8, PASS_DIRECT},
    };
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(choice->pixel_format);
    choice->passage = has_rgb_bytes(pixels) ? PASS_REORDER : PASS_SWSCALE;
    wants->format = GLTAP_FORMAT_RGBA8;
    if (config->ten_bit) {
        choice->passage = PASS_SWSCALE_DEEP;
        wants->format = GLTAP_FORMAT_RGBA16F;
    }
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i].theirs == choice->pixel_format) {
            choice->passage = pairs[i].passage;
            wants->format = pairs[i].ours;
        }
    wants->row_align = ROW_ALIGN;
    wants->frames_held =
        choice->passage == PASS_DIRECT ? gltap_encoder_frames_held(choice->codec) : 0;
    /* CUDA may still be reading pinned memory, as the tap's can be, after an upload returns. */
    if (choice->device && choice->device->device_type == AV_HWDEVICE_TYPE_CUDA)
        wants->frames_held = 0;
    wants->matrix = config->matrix;
    wants->full_range = config->full_range;
    /* JPEG and VP8 have one matrix and one range each, whatever the container says. */
    if (choice->codec->id == AV_CODEC_ID_MJPEG || choice->codec->id == AV_CODEC_ID_VP8) {
        wants->matrix = GLTAP_MATRIX_BT601;
        wants->full_range = choice->codec->id == AV_CODEC_ID_MJPEG;
    }
    if (strncmp(pixels->name, "yuvj", 4) == 0)
        wants->full_range = true;
}

gltap_status gltap_choose_encoder(const struct settings *settings, const AVCodec *codec, bool plain,
                                  struct choice *choice, struct wants *wants) {
    const gltap_record_config *config = &settings->config;
    choice->codec = codec;
    TRY(read_options(config, plain, choice));
    TRY(find_device(choice));
    TRY(find_pixel_format(config, choice));
    TRY(check_abilities(settings, choice));
    choose_passage(config, choice, wants);
    return GLTAP_OK;
}

void gltap_choice_free(struct choice *choice) {
    av_dict_free(&choice->options);
    av_free(choice->device_name);
    *choice = (struct choice){0};
}
