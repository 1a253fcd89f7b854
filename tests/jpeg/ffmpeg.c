/* FFmpeg's decoder, at its strictest, reads the files and sees the picture. */
#include "dct.h"
#include "shots.h"
#include "worst.h"

#include <libavcodec/avcodec.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed;
static int complaints;

static void count_complaint(void *object, int level, const char *format, va_list arguments) {
    if (level > AV_LOG_WARNING)
        return;
    complaints++;
    av_log_default_callback(object, level, format, arguments);
}

static AVFrame *decode(const gltap_frame *frame) {
    AVCodecContext *decoder = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_MJPEG));
    AVPacket *packet = av_packet_alloc();
    AVFrame *decoded = av_frame_alloc();
    decoder->err_recognition = AV_EF_CRCCHECK | AV_EF_BITSTREAM | AV_EF_BUFFER | AV_EF_EXPLODE |
                               AV_EF_CAREFUL | AV_EF_COMPLIANT | AV_EF_AGGRESSIVE;
    complaints = 0;
    assert_int_equal(avcodec_open2(decoder, NULL, NULL), 0);
    assert_int_equal(av_new_packet(packet, (int)frame->size), 0);
    memcpy(packet->data, frame->data, frame->size);
    assert_int_equal(avcodec_send_packet(decoder, packet), 0);
    assert_int_equal(avcodec_receive_frame(decoder, decoded), 0);
    assert_int_equal(complaints, 0);
    assert_int_equal(decoded->decode_error_flags, 0);
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    return decoded;
}

/* At quality 100 a sample is off by a few roundings at most. */
static void assert_plane_shows(const AVFrame *decoded, const struct dct_component *component) {
    int index = component->index;
    for (int y = 0; y * component->step < decoded->height; y++)
        for (int x = 0; x * component->step < decoded->width; x++) {
            int sample = decoded->data[index][y * decoded->linesize[index] + x];
            double expected = 128 + dct_sample(component, x, y);
            if (fabs(sample - expected) > 3)
                fail_msg("(%d, %d) of plane %d is %d, not %.1f", x, y, index, sample, expected);
        }
}

static void take_and_decode(struct rig *rig, const gltap_config *config, struct image image) {
    bool subsampled = config->format == GLTAP_FORMAT_JPEG;
    struct jfif_picture picture = picture_of(&image);
    gltap_frame *frame = shot_take(rig, config, &image);
    AVFrame *decoded = decode(frame);
    assert_int_equal(decoded->width, image.width);
    assert_int_equal(decoded->height, image.height);
    assert_int_equal(decoded->format, subsampled ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUVJ444P);
    for (int index = 0; index < 3 && config->quality == 100; index++)
        assert_plane_shows(decoded, &(struct dct_component){.picture = &picture,
                                                            .index = index,
                                                            .step = index && subsampled ? 2 : 1});
    av_frame_free(&decoded);
    free(frame);
    free(image.texels);
}

static void ffmpeg_reads_random_pictures(void **state) {
    struct rig *rig = rig_start(state);
    struct test_random random = {~seed + (uint64_t)(rig->route - test_routes)};
    for (int tap = 0; tap < 6; tap++) {
        gltap_config config = {.format = FIRST_JPEG + tap % 2,
                               .quality = tap < 2 ? 100 : test_random_between(&random, 1, 99),
                               .slot_count = 1};
        rig_open(rig, &config);
        for (int shot = 0; shot < 8; shot++)
            take_and_decode(rig, &config, picture_choose(&random));
        take_and_decode(rig, &config, tap < 2 ? worst_swings(1) : worst_runs(1));
        rig_close(rig);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ffmpeg_reads_random_pictures)};
    struct test_context_options options = rig_options(argc, argv);
    seed = test_seed();
    av_log_set_callback(count_complaint);
    return shots_run(tests, NULL, &options);
}
