/* FFmpeg's real NVENC and VA-API encoders, on the GPU that stand_in.h makes up. */
#include "silence.h"
#include "stand_in.h"

#include <libavcodec/avcodec.h>
#include <va/va.h>

#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* 16 divides neither side. */
enum { WIDTH = 200, HEIGHT = 90, FRAMES = 24 };
/* At 60 a second, and the default quality's 0.14 bits a pixel. */
enum { WIDE = 640, TALL = 360, USUAL_BITS = 1935360 };

static const gltap_record_config hardware = {.encoder = "hardware"};

/* FFmpeg opens a render node before it calls libva. The made-up GPU's node is the first. */
__attribute__((visibility("default"))) int open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if (strncmp(path, "/dev/dri/", 9) == 0)
        path = strcmp(path + 9, "renderD128") == 0 ? "/dev/null" : "";
    return openat(AT_FDCWD, path, flags, mode);
}

static void reset(enum fault nvenc, enum fault vaapi) {
    assert_int_equal(stand_in.alive, 0);
    stand_in = (struct stand_in){.nvenc.fault = nvenc,
                                 .vaapi.fault = vaapi,
                                 .vaapi.modes = VA_RC_CQP | VA_RC_CBR | VA_RC_VBR};
}

static void need_vaapi(void) {
    reset(FAULT_NO_GPU, FAULT_NONE);
    if (!avcodec_find_encoder_by_name("h264_vaapi"))
        skip_because("this FFmpeg has no h264_vaapi");
}

/* The stand-in knows only the version of NVENC's API whose header it was built with. */
static void need_nvenc(void) {
    reset(FAULT_NONE, FAULT_NONE);
    gltap_writer *writer;
    open_in_silence("probe.mp4", hardware, &writer);
    gltap_writer_close(writer, NULL);
    if (stand_in.nvenc.other_version || !avcodec_find_encoder_by_name("h264_nvenc"))
        skip_because("this FFmpeg has no h264_nvenc, or one for other headers than the system's");
    reset(FAULT_NONE, FAULT_NONE);
}

/* Frames come 5 to 125 ms apart. */
static int64_t uneven_time(int number) {
    return (number * 65 + number * number % 7 * 15) * INT64_C(1000000);
}

static gltap_record_stats record_noise(const char *path, gltap_record_config config) {
    struct clip clip;
    clip_open(&clip, path, config, WIDTH, HEIGHT);
    clip.paint = clip_noise;
    for (int number = 0; number < FRAMES; number++)
        assert_ok(clip_write(&clip, number, uneven_time(number)));
    assert_ok(clip_close(&clip));
    assert_int_equal(stand_in.alive, 0);
    return clip.stats;
}

/* The stand-ins lose nothing, so the file holds the very bytes that a bare NV12 file gets. */
static void expect_noise(const char *path) {
    record_noise("bare.nv12", (gltap_record_config){.clock = GLTAP_CLOCK_OFFLINE});
    assert_int_equal(judge_decode(path, "nv12", 12).count, FRAMES);
    child_run(0, "cmp decoded bare.nv12");
}

static void record_a_little(const char *encoder, int quality, const char *const *options) {
    struct clip clip;
    const gltap_record_config config = {
        .encoder = encoder, .quality = quality, .encoder_options = options};
    clip_open(&clip, "little.mp4", config, WIDE, TALL);
    clip_fill(&clip, 1);
}

static void nvenc_comes_first_and_reads_frames_where_they_lie(void **state) {
    (void)state;
    need_nvenc();
    static const char *const paths[] = {"a.mp4", "a.mkv", "a.mov"};
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        const gltap_record_stats stats =
            record_noise(paths[i], (gltap_record_config){.encoder = "Hardware"});
        assert_string_equal(stats.encoder, "h264_nvenc");
        assert_int_equal(stats.copied, 0);
        assert_int_equal(stand_in.nvenc.device_frames, 0);
        expect_noise(paths[i]);
    }
    const NV_ENC_CONFIG *config = &stand_in.nvenc.config;
    const NV_ENC_CONFIG_H264_VUI_PARAMETERS *tags =
        &config->encodeCodecConfig.h264Config.h264VUIParameters;
    assert_memory_equal(&stand_in.nvenc.preset, &NV_ENC_PRESET_P4_GUID, sizeof(GUID));
    assert_int_equal(config->frameIntervalP, 1);
    assert_int_equal(config->gopLength, 600); /* live, gltap forces key frames by time */
    assert_int_equal(tags->colourMatrix, 1);
    assert_int_equal(tags->transferCharacteristics, 13);
    assert_int_equal(tags->videoFullRangeFlag, 0);
}

static void nvenc_takes_frames_on_its_device_if_asked(void **state) {
    (void)state;
    need_nvenc();
    gltap_record_config config = {.encoder = "h264_nvenc",
                                  .encoder_options = OPTIONS("pix_fmt=cuda", "device=0", "bf=2")};
    assert_int_equal(record_noise("a.mp4", config).copied, FRAMES);
    assert_int_equal(stand_in.nvenc.device_frames, FRAMES + 1); /* and the trial's */
    expect_noise("a.mp4");
    gltap_writer *writer;
    config.encoder_options = OPTIONS("pix_fmt=cuda", "device=1");
    judge_error(gltap_writer_open("b.mp4", &config, &writer), GLTAP_ERR_UNSUPPORTED,
                "cannot open the cuda device '1'");
}

static void nvenc_obeys_the_quality_unless_an_option_overrules_it(void **state) {
    (void)state;
    need_nvenc();
    const unsigned vbr = NV_ENC_PARAMS_RC_VBR, cbr = NV_ENC_PARAMS_RC_CBR;
    const unsigned fixed = NV_ENC_PARAMS_RC_CONSTQP;
    const struct {
        const char *const *options;
        int quality;
        unsigned mode, target, quantiser, bits, most_bits;
    } cases[] = {
        {.mode = vbr, .target = 20},
        {.quality = 1, .mode = vbr, .target = 48},
        {.quality = 100, .mode = vbr, .target = 8},
        {OPTIONS("cq=30"), .mode = vbr, .target = 30},
        {OPTIONS("rc=vbr"), .mode = vbr, .target = 20},
        {OPTIONS("maxrate=3M"), .mode = vbr, .target = 20, .most_bits = 3000000},
        {OPTIONS("qp=33"), .mode = fixed, .quantiser = 33},
        {OPTIONS("rc=constqp"), .mode = fixed, .quantiser = 20, .bits = USUAL_BITS},
        {OPTIONS("b=5M"), .mode = vbr, .bits = 5000000},
        {OPTIONS("cbr=1", "b=5M"), .mode = cbr, .bits = 5000000},
        {OPTIONS("rc=cbr"), .mode = cbr, .bits = USUAL_BITS},
    };
    const NV_ENC_RC_PARAMS *got = &stand_in.nvenc.config.rcParams;
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        record_a_little("hardware", cases[i].quality, cases[i].options);
        assert_int_equal(got->rateControlMode, cases[i].mode);
        assert_int_equal(got->targetQuality, cases[i].target);
        assert_int_equal(got->constQP.qpInterP, cases[i].quantiser);
        assert_int_equal(got->averageBitRate, cases[i].bits);
        assert_int_equal(got->maxBitRate, cases[i].most_bits);
    }
    record_a_little("hardware", 0, OPTIONS("rc-lookahead=8"));
    assert_int_equal(got->lookaheadDepth, 8);
}

static void expect_times(const char *path, bool even) {
    const char *text = judge_probe(path, "frame=best_effort_timestamp_time")->output;
    double first = 0;
    for (int number = 0; number < FRAMES; number++) {
        text = strchr(text, '=');
        assert_non_null(text++);
        const double time = strtod(text, NULL);
        first = number ? first : time;
        const double wanted = even ? number * 1001 / 30000.0 : (double)uneven_time(number) / 1e9;
        assert_true(fabs(time - first - wanted) < 0.0011);
    }
    assert_true(fabs(first) < 0.0011 || strstr(path, ".mkv"));
    assert_true(first < 0.15);
}

static void nvenc_b_frames_keep_their_times(void **state) {
    (void)state;
    need_nvenc();
    const gltap_record_config configs[] = {
        {.encoder = "hardware", .encoder_options = OPTIONS("bf=3")},
        {.encoder = "hardware", .clock = GLTAP_CLOCK_OFFLINE, .use_pts = true},
        {.encoder = "hardware",
         .clock = GLTAP_CLOCK_OFFLINE,
         .rate_numerator = 30000,
         .rate_denominator = 1001},
    };
    for (size_t i = 0; i < 2 * TEST_COUNT(configs); i++) {
        const char *path = i % 2 ? "a.mkv" : "a.mp4";
        record_noise(path, configs[i / 2]);
        assert_int_equal(stand_in.nvenc.config.frameIntervalP, 4);
        expect_noise(path);
        expect_times(path, configs[i / 2].rate_numerator);
    }
}

static void vaapi_gets_its_frames_on_the_device(void **state) {
    (void)state;
    need_vaapi();
    static const char *const paths[] = {"a.mp4", "a.mkv", "a.mov"};
    for (size_t i = 0; i < 2 * TEST_COUNT(paths); i++) {
        const gltap_record_config config = {.encoder = i % 2 ? "h264_vaapi" : "hardware",
                                            .clock =
                                                i % 2 ? GLTAP_CLOCK_OFFLINE : GLTAP_CLOCK_LIVE};
        const gltap_record_stats stats = record_noise(paths[i / 2], config);
        assert_string_equal(stats.encoder, "h264_vaapi");
        assert_string_equal(stats.pixel_format, "nv12");
        assert_int_equal(stats.copied, 0);
        expect_noise(paths[i / 2]);
    }
}

static void vaapi_takes_rows_that_are_not_aligned(void **state) {
    (void)state;
    need_vaapi();
    struct clip clip;
    clip_open(&clip, "a.mp4", hardware, WIDTH, HEIGHT);
    clip.paint = clip_noise;
    clip.misalign = 3;
    clip_fill(&clip, FRAMES);
    assert_int_equal(clip.stats.copied, FRAMES);
    expect_noise("a.mp4");
}

static void grey(int number, int x, int y, double rgba[4]) {
    (void)number, (void)x, (void)y;
    rgba[0] = rgba[1] = rgba[2] = 255 * 0.75;
    rgba[3] = 255;
}

static void vaapi_hevc_gets_ten_bits(void **state) {
    (void)state;
    need_vaapi();
    struct clip clip;
    clip_open(&clip, "a.mp4", (gltap_record_config){.encoder = "hevc_vaapi", .ten_bit = true},
              WIDTH, HEIGHT);
    clip.paint = grey;
    clip_fill(&clip, 3);
    const uint16_t wanted[] = {(64 + 876 * 3 / 4) << 6, 512 << 6, 512 << 6};
    assert_memory_equal(stand_in.vaapi.first_samples, wanted, sizeof wanted);
    assert_int_equal(stand_in.vaapi.quantiser, 20);
    const child *probe = judge_probe("a.mp4", "stream=profile,codec_tag_string,color_space");
    child_said(probe, "profile=Main 10");
    child_said(probe, "hvc1");
    child_said(probe, "color_space=bt709");
}

static void vaapi_obeys_the_quality_unless_an_option_overrules_it(void **state) {
    (void)state;
    need_vaapi();
    const struct {
        const char *const *options;
        int quality;
        unsigned mode, amount;
    } cases[] = {
        {NULL, 0, VA_RC_CQP, 20},
        {NULL, 1, VA_RC_CQP, 48},
        {NULL, 100, VA_RC_CQP, 8},
        {OPTIONS("qp=33"), 0, VA_RC_CQP, 33},
        {OPTIONS("global_quality=27"), 0, VA_RC_CQP, 27},
        {OPTIONS("rc_mode=CQP"), 0, VA_RC_CQP, 20},
        {OPTIONS("rc_mode=CBR"), 0, VA_RC_CBR, USUAL_BITS},
        {OPTIONS("b=5M", "maxrate=5M"), 0, VA_RC_CBR, 5000000},
        {OPTIONS("maxrate=3M"), 0, VA_RC_VBR, 3000000},
        {OPTIONS("maxrate=1M"), 0, VA_RC_CBR, 1000000},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        record_a_little("hardware", cases[i].quality, cases[i].options);
        assert_int_equal(stand_in.vaapi.mode, cases[i].mode);
        if (cases[i].mode == VA_RC_CQP)
            assert_int_equal(stand_in.vaapi.quantiser, cases[i].amount);
        else
            assert_int_equal(stand_in.vaapi.bits_a_second, cases[i].amount);
    }
    stand_in.vaapi.modes |= VA_RC_ICQ;
    record_a_little("hardware", 0, NULL);
    assert_int_equal(stand_in.vaapi.mode, VA_RC_ICQ);
    assert_int_equal(stand_in.vaapi.quality_factor, 20);
}

static void any_fault_of_nvenc_brings_vaapi(void **state) {
    (void)state;
    need_vaapi();
    for (enum fault fault = FAULT_NO_GPU; fault <= FAULT_FIRST_FRAME; fault++) {
        reset(fault, FAULT_NONE);
        expect_encoder("a.mp4", hardware, "h264_vaapi");
    }
    reset(FAULT_NONE, FAULT_NONE);
    const gltap_record_config named = {.encoder = "hardware",
                                       .encoder_options = OPTIONS("device=/dev/dri/renderD128")};
    expect_encoder("a.mp4", named, "h264_vaapi");
}

static void the_refusal_says_why_each_failed(void **state) {
    (void)state;
    need_vaapi();
    need_nvenc();
    const struct {
        enum fault nvenc, vaapi;
        int width;
        const char *nvenc_cause, *vaapi_cause;
    } cases[] = {
        {FAULT_NO_GPU, FAULT_NO_GPU, 0, "CUDA did not start", "cannot open the vaapi device"},
        {FAULT_OLD_DRIVER, FAULT_NO_ENCODER, 0, "driver is too old",
         "the driver has no such encoder"},
        {FAULT_NO_ENCODER, FAULT_NO_ENCODER, 0, "no GPU has a free encoder", "h264_vaapi cannot"},
        {FAULT_FIRST_FRAME, FAULT_FIRST_FRAME, 0, "h264_nvenc failed", "h264_vaapi failed"},
        {FAULT_NONE, FAULT_NONE, 5000, "nvenc cannot start on 5000x",
         "vaapi cannot start on 5000x"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        reset(cases[i].nvenc, cases[i].vaapi);
        const gltap_record_config config = {
            .encoder = "hardware", .width = cases[i].width, .height = cases[i].width ? 64 : 0};
        expect_refusal("a.mp4", config, GLTAP_ERR_UNSUPPORTED, cases[i].nvenc_cause);
        const char *const in_order[] = {cases[i].nvenc_cause, cases[i].vaapi_cause, "h264_qsv",
                                        "h264_amf", "or the default encoder"};
        const char *rest = gltap_last_error();
        for (size_t part = 0; part < TEST_COUNT(in_order); part++) {
            if (!strstr(rest, in_order[part]))
                fail_msg("'%s' is missing or early in: %s", in_order[part], gltap_last_error());
            rest = strstr(rest, in_order[part]);
        }
    }
    assert_int_equal(stand_in.alive, 0);
}

static void a_wrong_option_does_not_bring_the_next_encoder(void **state) {
    (void)state;
    need_nvenc();
    const gltap_record_config config = {.encoder = "hardware",
                                        .encoder_options = OPTIONS("rc_mode=CQP")};
    expect_refusal("a.mp4", config, GLTAP_ERR_ARGUMENT, "h264_nvenc has no option 'rc_mode'");
    assert_int_equal(stand_in.alive, 0);
}

static void hardware_is_not_the_default(void **state) {
    (void)state;
    reset(FAULT_NONE, FAULT_NONE);
    if (!avcodec_find_encoder_by_name("libx264"))
        skip_because("this FFmpeg has no libx264");
    expect_encoder("a.mp4", (gltap_record_config){0}, "libx264");
}

int main(void) {
    /* Without a render node FFmpeg would ask the X server for a real display. */
    unsetenv("DISPLAY");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvenc_comes_first_and_reads_frames_where_they_lie),
        cmocka_unit_test(nvenc_takes_frames_on_its_device_if_asked),
        cmocka_unit_test(nvenc_obeys_the_quality_unless_an_option_overrules_it),
        cmocka_unit_test(nvenc_b_frames_keep_their_times),
        cmocka_unit_test(vaapi_gets_its_frames_on_the_device),
        cmocka_unit_test(vaapi_takes_rows_that_are_not_aligned),
        cmocka_unit_test(vaapi_hevc_gets_ten_bits),
        cmocka_unit_test(vaapi_obeys_the_quality_unless_an_option_overrules_it),
        cmocka_unit_test(any_fault_of_nvenc_brings_vaapi),
        cmocka_unit_test(the_refusal_says_why_each_failed),
        cmocka_unit_test(a_wrong_option_does_not_bring_the_next_encoder),
        cmocka_unit_test(hardware_is_not_the_default),
    };
    return judge_run(tests);
}
