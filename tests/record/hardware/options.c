/* What FFmpeg's encoders are given, and what follows when one will not open. No driver is needed:
 * this program's avcodec_open2 hides FFmpeg's. */
#include "silence.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include <dlfcn.h>
#include <string.h>

#define VISIBLE __attribute__((visibility("default")))

/* The names of the encoders that will not open, between commas. */
static const char *broken = "";

/* Of the last encoder that was opened. */
static struct given {
    bool qscale;
    int global_quality, b_frames;
    int64_t bits, most_bits, async_depth, qp_i, qp_p;
} given;

VISIBLE int avcodec_open2(AVCodecContext *encoder, const AVCodec *codec, AVDictionary **options) {
    given = (struct given){.qscale = encoder->flags & AV_CODEC_FLAG_QSCALE,
                           .global_quality = encoder->global_quality,
                           .b_frames = encoder->max_b_frames,
                           .bits = encoder->bit_rate,
                           .most_bits = encoder->rc_max_rate};
    av_opt_get_int(encoder, "async_depth", AV_OPT_SEARCH_CHILDREN, &given.async_depth);
    av_opt_get_int(encoder, "qp_i", AV_OPT_SEARCH_CHILDREN, &given.qp_i);
    av_opt_get_int(encoder, "qp_p", AV_OPT_SEARCH_CHILDREN, &given.qp_p);
    if (av_match_name(encoder->codec->name, broken)) {
        av_log(encoder, AV_LOG_ERROR, "This encoder is a stub\n");
        return AVERROR_UNKNOWN;
    }
    int (*real)(AVCodecContext *, const AVCodec *, AVDictionary **);
    *(void **)&real = dlsym(RTLD_NEXT, "avcodec_open2");
    return real(encoder, codec, options);
}

static void need(const char *encoder) {
    if (!avcodec_find_encoder_by_name(encoder))
        skip_because("this FFmpeg lacks the encoder");
}

/* 640x360 at 60 a second, so the default quality's 0.14 bits a pixel are these. */
enum { USUAL_BITS = 1935360 };

static struct given tune(const char *encoder, int quality, const char *const *options) {
    const gltap_record_config config = {.encoder = encoder,
                                        .quality = quality,
                                        .encoder_options = options,
                                        .width = 640,
                                        .height = 360};
    gltap_writer *writer;
    broken = encoder;
    av_log_set_level(AV_LOG_QUIET);
    judge_error(gltap_writer_open("never.mkv", &config, &writer), GLTAP_ERR_UNSUPPORTED,
                "cannot start on 640x360 nv12");
    return given;
}

/* qsvenc.c takes the first that applies: the qscale flag, with 118 to a step of the quantiser;
 * look_ahead; a global_quality with no maxrate; a bit rate. */
static void qsv_obeys_the_quality_unless_an_option_overrules_it(void **state) {
    (void)state;
    need("h264_qsv");
    const struct {
        const char *encoder;
        int quality;
        const char *const *options;
        bool qscale;
        int global_quality, bits;
    } cases[] = {
        {"h264_qsv", 0, NULL, true, 20 * 118, 0},
        {"h264_qsv", 1, NULL, true, 48 * 118, 0},
        {"h264_qsv", 100, NULL, true, 8 * 118, 0},
        {"hevc_qsv", 0, NULL, true, 20 * 118, 0},
        {"vp9_qsv", 0, NULL, true, 88 * 118, 0},
        {"mjpeg_qsv", 85, NULL, false, 85, 0},
        {"h264_qsv", 0, OPTIONS("global_quality=25"), false, 25, 0},
        {"h264_qsv", 0, OPTIONS("b=5M"), false, 0, 5000000},
        {"h264_qsv", 0, OPTIONS("look_ahead=1"), false, 20, USUAL_BITS},
        {"h264_qsv", 0, OPTIONS("maxrate=3M"), false, 0, USUAL_BITS},
        {"h264_qsv", 0, OPTIONS("maxrate=1M"), false, 0, 1000000},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        if (!avcodec_find_encoder_by_name(cases[i].encoder))
            continue;
        const struct given got = tune(cases[i].encoder, cases[i].quality, cases[i].options);
        assert_int_equal(got.qscale, cases[i].qscale);
        assert_int_equal(got.global_quality, cases[i].global_quality);
        assert_int_equal(got.bits, cases[i].bits);
        assert_int_equal(got.b_frames, 0);
        assert_int_equal(got.async_depth, 1);
    }
}

/* amfenc_h264.c uses a fixed quantiser if any qp_ option is set, and a bit rate if none is. */
static void amf_obeys_the_quality_unless_an_option_overrules_it(void **state) {
    (void)state;
    need("h264_amf");
    const struct {
        const char *const *options;
        int qp_i, qp_p, bits;
    } cases[] = {
        {NULL, 20, 20, 0},
        {OPTIONS("qp_p=30"), -1, 30, 0},
        {OPTIONS("b=5M"), -1, -1, 5000000},
        {OPTIONS("rc=cbr"), 20, 20, USUAL_BITS},
        {OPTIONS("maxrate=3M"), -1, -1, USUAL_BITS},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const struct given got = tune("h264_amf", 0, cases[i].options);
        assert_int_equal(got.qp_i, cases[i].qp_i);
        assert_int_equal(got.qp_p, cases[i].qp_p);
        assert_int_equal(got.bits, cases[i].bits);
    }
}

static void a_default_encoder_that_will_not_open_gives_way(void **state) {
    (void)state;
    need("libvpx-vp9");
    const gltap_record_config usual = {0};
    broken = "libvpx-vp9";
    expect_encoder("a.webm", usual, "libvpx");
    broken = "libx264,libopenh264";
    expect_encoder("a.mp4", usual, "mpeg4");
    struct clip clip;
    clip_open(&clip, "a.mp4", (gltap_record_config){.encoder_options = OPTIONS("b=2M")}, 64, 48);
    clip_fill(&clip, 3);
    assert_int_equal(given.bits, 2000000);
    const struct decoded decoded = judge_rgba("a.mp4");
    judge_number(&decoded, 2, 2);

    broken = "libx264,libopenh264,mpeg4";
    expect_refusal("a.mp4", usual, GLTAP_ERR_UNSUPPORTED, "no default encoder works here");
    judge_error(GLTAP_OK, GLTAP_OK, "libopenh264");
    judge_error(GLTAP_OK, GLTAP_OK, "; mpeg4 cannot start");
}

static void a_wrong_option_does_not_bring_the_next_default(void **state) {
    (void)state;
    need("libx264");
    broken = "";
    expect_refusal("a.mp4",
                   (gltap_record_config){.encoder_options = OPTIONS("data_partitioning=1")},
                   GLTAP_ERR_ARGUMENT, "libx264");
}

static void what_hardware_cannot_do_is_refused(void **state) {
    (void)state;
    const gltap_status unable = GLTAP_ERR_UNSUPPORTED;
    expect_refusal("a.webm", (gltap_record_config){.encoder = "hardware"}, unable, "use mp4");
    expect_refusal("a.mkv", (gltap_record_config){.encoder = "hardware", .alpha = true}, unable,
                   "cannot keep alpha");
    expect_refusal("a.mkv", (gltap_record_config){.encoder = "hardware", .lossless = true}, unable,
                   "cannot be lossless");
    expect_refusal("a.mkv",
                   (gltap_record_config){.encoder = "ffv1", .encoder_options = OPTIONS("device=0")},
                   unable, "takes no 'device'");
    if (LIBAVCODEC_VERSION_MAJOR < 59 || !avcodec_find_encoder_by_name("h264_nvenc"))
        return; /* NVENC has taken BGRA only since FFmpeg 5 */
    const gltap_record_config rgba = {
        .encoder = "h264_nvenc", .alpha = true, .encoder_options = OPTIONS("pix_fmt=bgra")};
    expect_refusal("a.mkv", rgba, unable, "cannot keep alpha");
}

static void an_encoder_that_loses_the_colour_tags_is_refused(void **state) {
    (void)state;
    need("libsvtav1");
    if (LIBAVCODEC_VERSION_MAJOR >= 59)
        skip_because("only FFmpeg 4.4's libsvtav1 loses them");
    expect_refusal("a.mkv", (gltap_record_config){.encoder = "libsvtav1"}, GLTAP_ERR_UNSUPPORTED,
                   "no colour tags");
}

/* With this machine's real drivers, or the lack of them. */
static void hardware_records_here_or_says_why_not(void **state) {
    (void)state;
    broken = "";
    const gltap_record_config config = {.encoder = "hardware"};
    gltap_writer *writer;
    const gltap_status status = open_in_silence("real.mp4", config, &writer);
    if (status != GLTAP_OK) {
        print_message("%s\n", gltap_last_error());
        static const char *const parts[] = {"h264_nvenc", "h264_vaapi", "h264_qsv", "h264_amf",
                                            "or the default encoder"};
        for (size_t i = 0; i < TEST_COUNT(parts); i++)
            judge_error(status, GLTAP_ERR_UNSUPPORTED, parts[i]);
        assert_int_equal(judge_file_size("real.mp4"), -1);
        return;
    }
    gltap_writer_close(writer, NULL);
    struct clip clip;
    clip_open(&clip, "real.mp4", config, 640, 360);
    clip_fill(&clip, 30);
    print_message("recorded with %s\n", clip.stats.encoder);
    const struct decoded decoded = judge_rgba("real.mp4");
    for (int number = 0; number < 30; number++)
        judge_number(&decoded, number, number);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(qsv_obeys_the_quality_unless_an_option_overrules_it),
        cmocka_unit_test(amf_obeys_the_quality_unless_an_option_overrules_it),
        cmocka_unit_test(a_default_encoder_that_will_not_open_gives_way),
        cmocka_unit_test(a_wrong_option_does_not_bring_the_next_default),
        cmocka_unit_test(what_hardware_cannot_do_is_refused),
        cmocka_unit_test(an_encoder_that_loses_the_colour_tags_is_refused),
        cmocka_unit_test(hardware_records_here_or_says_why_not),
    };
    return judge_run(tests);
}
