/* What gltap knows of particular encoders. */
#ifndef GLTAP_RECORD_FFMPEG_TUNING_H
#define GLTAP_RECORD_FFMPEG_TUNING_H

#include "record/settings.h"

#include <libavcodec/avcodec.h>

enum { KEY_FRAME_SECONDS = 2 };

bool gltap_encoder_can_be_lossless(const AVCodec *codec);
/* The most frames that we lend it at once. */
int gltap_encoder_frames_held(const AVCodec *codec);
/* Whether the options hold any of `names`, which are separated by commas. */
bool gltap_options_name_any(const AVDictionary *options, const char *names);
/* Sets our defaults and then the user's options, in a context that has its size and format. */
gltap_status gltap_tune_encoder(AVCodecContext *encoder, const gltap_record_config *config,
                                const AVDictionary *options);

/* PNG and FFV1, say, but not H.264. */
static inline bool is_always_lossless(const AVCodec *codec) {
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec->id);
    const int kinds = AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY;
    return descriptor && (descriptor->props & kinds) == AV_CODEC_PROP_LOSSLESS;
}

#endif
