/* What a sink needs to know of the sound. */
#ifndef GLTAP_RECORD_FFMPEG_AUDIO_H
#define GLTAP_RECORD_FFMPEG_AUDIO_H

#include "record/sink.h"

#include <libavcodec/avcodec.h>

/* NULL if the recording has no sound. */
const AVCodecContext *gltap_sound_encoder(const struct sink *sink);

#endif
