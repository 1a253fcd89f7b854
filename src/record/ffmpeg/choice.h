/* Which encoder a recording gets, with which pixels and options. */
#ifndef GLTAP_RECORD_FFMPEG_CHOICE_H
#define GLTAP_RECORD_FFMPEG_CHOICE_H

#include "record/sink.h"

#include <libavcodec/avcodec.h>

#include <string.h>

/* What FFmpeg's widest vector code needs. */
enum { ROW_ALIGN = 64 };

/* How the tap's frames become the encoder's. */
enum passage { PASS_DIRECT, PASS_UNPACK_P010, PASS_REORDER, PASS_SWSCALE };

struct choice {
    const AVCodec *codec;
    enum AVPixelFormat pixel_format;
    enum passage passage;
    AVDictionary *options; /* the user's; free with av_dict_free */
};

gltap_status gltap_choose_encoder(const struct settings *settings, struct choice *choice,
                                  struct wants *wants);

/* tuning.c: what we know of particular encoders. */

bool gltap_encoder_can_be_lossless(const AVCodec *codec);
/* The most frames that we lend it at once. */
int gltap_encoder_frames_held(const AVCodec *codec);
/* Sets our defaults and then the user's options, in a context that has its size and format. */
gltap_status gltap_tune_encoder(AVCodecContext *encoder, const gltap_record_config *config,
                                const AVDictionary *options);

/* PNG and FFV1, say, but not H.264. */
static inline bool is_always_lossless(const AVCodec *codec) {
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec->id);
    const int kinds = AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY;
    return descriptor && (descriptor->props & kinds) == AV_CODEC_PROP_LOSSLESS;
}

static inline bool container_is_matroska(const struct container *container) {
    return strcmp(container->name, "mkv") == 0 || strcmp(container->name, "webm") == 0;
}

/* The status for one of FFmpeg's errors. */
static inline gltap_status status_of(int error) {
    return error == AVERROR(ENOMEM) ? GLTAP_ERR_MEMORY : GLTAP_ERR_UNSUPPORTED;
}

#endif
