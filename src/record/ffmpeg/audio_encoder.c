#include "record/ffmpeg/audio_encoder.h"

#include "platform/error.h"
#include "record/ffmpeg/status.h"
#include "record/ffmpeg/versions.h"

#include <libavutil/channel_layout.h>
#include <libavutil/opt.h>

#include <string.h>

enum { USUAL_RATE = 48000, CD_RATE = 44100, PCM_FRAME_SIZE = 1024 };

/* By the number of channels. Opus takes no others, and ALAC only its own. */
static const uint64_t usual_layouts[MAX_CHANNELS] = {
    AV_CH_LAYOUT_MONO,    AV_CH_LAYOUT_STEREO,       AV_CH_LAYOUT_SURROUND,
    AV_CH_LAYOUT_QUAD,    AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK,
    AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1};
static const uint64_t alac_layouts[MAX_CHANNELS] = {
    AV_CH_LAYOUT_MONO,         AV_CH_LAYOUT_STEREO,           AV_CH_LAYOUT_SURROUND,
    AV_CH_LAYOUT_4POINT0,      AV_CH_LAYOUT_5POINT0_BACK,     AV_CH_LAYOUT_5POINT1_BACK,
    AV_CH_LAYOUT_6POINT1_BACK, AV_CH_LAYOUT_7POINT1_WIDE_BACK};

struct audio_codec {
    const char *name;
    enum AVSampleFormat format;
    const uint64_t *layouts;
    int bits_a_channel; /* each second; 0: lossless */
};

static const struct audio_codec aac = {"aac", AV_SAMPLE_FMT_FLTP, usual_layouts, 96000};
static const struct audio_codec opus = {"libopus", AV_SAMPLE_FMT_FLT, usual_layouts, 64000};
/* FFmpeg's own, which sounds worse. */
static const struct audio_codec stereo_opus = {"opus", AV_SAMPLE_FMT_FLTP, usual_layouts, 96000};
/* Only PCM keeps every bit of a float, but before FFmpeg 6.1, MP4 takes no PCM. */
static const struct audio_codec pcm = {"pcm_f32le", AV_SAMPLE_FMT_FLT, usual_layouts, 0};
static const struct audio_codec alac = {"alac", AV_SAMPLE_FMT_S32P, alac_layouts, 0};

static gltap_status choose_codec(const struct settings *settings,
                                 const struct audio_codec **codec) {
    const gltap_record_config *config = &settings->config;
    const struct container *container = settings->container;
    const bool webm = strcmp(container->name, "webm") == 0;
    if (config->lossless && (webm || config->stream_url))
        return FAIL(GLTAP_ERR_ARGUMENT, "%s has no lossless sound; record to mkv, mov or mp4 alone",
                    webm ? "webm" : "a stream");
    if (config->lossless)
        *codec = strcmp(container->name, "mp4") == 0 ? &alac : &pcm;
    else /* One encode serves the file and the stream, and RTMP carries no Opus. */
        *codec = webm || (container->matroska && !config->stream_url) ? &opus : &aac;
    if (*codec == &opus && config->audio_channels <= 2 && !avcodec_find_encoder_by_name(opus.name))
        *codec = &stereo_opus;
    return GLTAP_OK;
}

static int choose_rate(const struct audio_codec *codec, int given) {
    return !codec->bits_a_channel || (codec == &aac && given == CD_RATE) ? given : USUAL_RATE;
}

static gltap_status failure(const struct audio_encoder *encoder, int error) {
    return FAIL(status_of(error), "the sound's encoder %s failed: %s",
                encoder->context->codec->name, av_err2str(error));
}

#if HAS_CHANNEL_LAYOUT_STRUCT
static void set_layout(AVCodecContext *context, AVFrame *frame, uint64_t layout) {
    av_channel_layout_from_mask(&context->ch_layout, layout);
    av_channel_layout_from_mask(&frame->ch_layout, layout);
}

SwrContext *gltap_audio_resampler(const struct audio_encoder *encoder, int from_rate,
                                  enum AVSampleFormat to_format) {
    AVCodecContext *to = encoder->context;
    SwrContext *resampler = NULL;
    swr_alloc_set_opts2(&resampler, &to->ch_layout, to_format, to->sample_rate, &to->ch_layout,
                        AV_SAMPLE_FMT_FLT, from_rate, 0, NULL);
    return resampler;
}
#else
static void set_layout(AVCodecContext *context, AVFrame *frame, uint64_t layout) {
    context->channel_layout = frame->channel_layout = layout;
    context->channels = frame->channels = av_get_channel_layout_nb_channels(layout);
}

SwrContext *gltap_audio_resampler(const struct audio_encoder *encoder, int from_rate,
                                  enum AVSampleFormat to_format) {
    const int64_t layout = (int64_t)encoder->context->channel_layout;
    return swr_alloc_set_opts(NULL, layout, to_format, encoder->context->sample_rate, layout,
                              AV_SAMPLE_FMT_FLT, from_rate, 0, NULL);
}
#endif

static int make_buffers(struct audio_encoder *encoder) {
    const AVCodecContext *context = encoder->context;
    encoder->frame_size = context->frame_size ? context->frame_size : PCM_FRAME_SIZE;
    encoder->pending =
        av_calloc((size_t)encoder->frame_size * (size_t)encoder->channels, sizeof(float));
    encoder->converter = gltap_audio_resampler(encoder, context->sample_rate, context->sample_fmt);
    if (!encoder->pending || !encoder->converter)
        return AVERROR(ENOMEM);
    encoder->frame->format = context->sample_fmt;
    encoder->frame->sample_rate = context->sample_rate;
    encoder->frame->nb_samples = encoder->frame_size;
    const int error = av_frame_get_buffer(encoder->frame, 0);
    return error < 0 ? error : swr_init(encoder->converter);
}

gltap_status gltap_audio_encoder_open(struct audio_encoder *encoder,
                                      const struct settings *settings) {
    const struct audio_codec *codec;
    TRY(choose_codec(settings, &codec));
    const AVCodec *found = avcodec_find_encoder_by_name(codec->name);
    if (!found)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "sound in %s needs the encoder %s, which this FFmpeg lacks; use another "
                    "container, or a fuller FFmpeg",
                    settings->container->name, codec->name);
    AVCodecContext *context = encoder->context = avcodec_alloc_context3(found);
    encoder->frame = av_frame_alloc();
    encoder->packet = av_packet_alloc();
    if (!context || !encoder->frame || !encoder->packet)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for the sound");
    encoder->channels = settings->config.audio_channels;
    set_layout(context, encoder->frame, codec->layouts[encoder->channels - 1]);
    context->sample_fmt = codec->format;
    context->sample_rate = choose_rate(codec, settings->config.audio_rate);
    context->time_base = (AVRational){1, context->sample_rate};
    context->bit_rate = codec->bits_a_channel * encoder->channels;
    context->bits_per_raw_sample = codec == &alac ? 24 : 0;
    context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    context->log_level_offset = AV_LOG_INFO - AV_LOG_ERROR;
    if (codec == &stereo_opus) {
        context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
        /* By default it holds 360 ms back, which a replay or a killed file would lack. */
        av_opt_set(context->priv_data, "opus_delay", "20", 0);
    }
    if (codec == &aac) /* the pictures wait while it works */
        av_opt_set(context->priv_data, "aac_coder", "fast", 0);
    /* By default, FFmpeg mixes up the channels of Opus when there are five or seven. */
    if (codec == &opus && encoder->channels > 2)
        av_opt_set_int(context->priv_data, "mapping_family", 1, 0);
    int error = avcodec_open2(context, NULL, NULL);
    if (error < 0)
        return FAIL(status_of(error),
                    "%s cannot start on %d channels at %d Hz (%s); use another "
                    "container",
                    codec->name, encoder->channels, context->sample_rate, av_err2str(error));
    error = make_buffers(encoder);
    return error < 0 ? failure(encoder, error) : GLTAP_OK;
}

/* NULL drains. The encoder moves its packets earlier by its own delay, so the first may be before
 * time 0. */
static gltap_status encode(struct audio_encoder *encoder, const AVFrame *frame,
                           struct outputs *outputs) {
    int error = avcodec_send_frame(encoder->context, frame);
    while (error >= 0 && (error = avcodec_receive_packet(encoder->context, encoder->packet)) >= 0) {
        const gltap_status status = gltap_outputs_write(outputs, TRACK_SOUND, encoder->packet);
        av_packet_unref(encoder->packet);
        if (status != GLTAP_OK)
            return status;
    }
    return error == AVERROR(EAGAIN) || error == AVERROR_EOF ? GLTAP_OK : failure(encoder, error);
}

static gltap_status encode_pending(struct audio_encoder *encoder, struct outputs *outputs) {
    AVFrame *frame = encoder->frame;
    const uint8_t *pending = (const uint8_t *)encoder->pending;
    const int count = encoder->pending_count;
    encoder->pending_count = 0;
    int error = av_frame_make_writable(frame);
    if (error >= 0)
        error = swr_convert(encoder->converter, frame->extended_data, count, &pending, count);
    if (error < 0)
        return failure(encoder, error);
    frame->nb_samples = count;
    frame->pts = encoder->position - count;
    return encode(encoder, frame, outputs);
}

gltap_status gltap_audio_encoder_put(struct audio_encoder *encoder, const float *samples,
                                     int64_t count, struct outputs *outputs) {
    while (count > 0) {
        const int taken = (int)FFMIN(count, encoder->frame_size - encoder->pending_count);
        const size_t values = (size_t)taken * (size_t)encoder->channels;
        float *to = encoder->pending + encoder->pending_count * encoder->channels;
        if (samples) {
            memcpy(to, samples, values * sizeof *to);
            samples += values;
        } else {
            memset(to, 0, values * sizeof *to);
        }
        count -= taken;
        encoder->position += taken;
        encoder->pending_count += taken;
        if (encoder->pending_count == encoder->frame_size)
            TRY(encode_pending(encoder, outputs));
    }
    return GLTAP_OK;
}

gltap_status gltap_audio_encoder_drain(struct audio_encoder *encoder, struct outputs *outputs) {
    TRY(encoder->pending_count ? encode_pending(encoder, outputs) : GLTAP_OK);
    return encoder->position ? encode(encoder, NULL, outputs) : GLTAP_OK;
}

void gltap_audio_encoder_close(struct audio_encoder *encoder) {
    avcodec_free_context(&encoder->context);
    swr_free(&encoder->converter);
    av_freep(&encoder->pending);
    av_frame_free(&encoder->frame);
    av_packet_free(&encoder->packet);
}
