/* Chooses the sound's codec, and turns an unbroken run of samples into its packets. */
#ifndef GLTAP_RECORD_FFMPEG_AUDIO_ENCODER_H
#define GLTAP_RECORD_FFMPEG_AUDIO_ENCODER_H

#include "record/ffmpeg/outputs.h"

#include <libswresample/swresample.h>

struct audio_encoder {
    AVCodecContext *context;
    int channels;
    SwrContext *converter; /* to the codec's sample format */
    float *pending;        /* the next frame, interleaved */
    int pending_count, frame_size;
    int64_t position; /* the samples that it has been given */
    AVFrame *frame;
    AVPacket *packet;
};

/* Start with a zeroed one, and close it whatever the result. */
gltap_status gltap_audio_encoder_open(struct audio_encoder *encoder,
                                      const struct settings *settings);
/* Interleaved, at the context's rate. NULL is silence. */
gltap_status gltap_audio_encoder_put(struct audio_encoder *encoder, const float *samples,
                                     int64_t count, struct outputs *outputs);
gltap_status gltap_audio_encoder_drain(struct audio_encoder *encoder, struct outputs *outputs);
void gltap_audio_encoder_close(struct audio_encoder *encoder);

/* A resampler, not yet initialised, from interleaved floats at `from_rate` to the encoder's rate.
 * NULL if there is no memory. */
SwrContext *gltap_audio_resampler(const struct audio_encoder *encoder, int from_rate,
                                  enum AVSampleFormat to_format);

#endif
