/* Which encoder a recording gets, with which pixels and options. */
#ifndef GLTAP_RECORD_FFMPEG_CHOICE_H
#define GLTAP_RECORD_FFMPEG_CHOICE_H

#include "record/sink.h"

#include <libavcodec/avcodec.h>

/* The alignment of rows that FFmpeg's widest vector code needs. */
enum { ROW_ALIGN = 64 };

/* How the tap's frames become the encoder's. */
enum passage {
    PASS_DIRECT,       /* as they are */
    PASS_UNPACK_P010,  /* to three planes */
    PASS_REORDER,      /* from RGBA8 to another order of 8-bit RGB */
    PASS_SWSCALE,      /* from RGBA8 to anything else */
    PASS_SWSCALE_DEEP, /* likewise from RGBA16F, to keep 10 bits */
};

struct choice {
    const AVCodec *codec;
    enum AVPixelFormat pixel_format;
    enum passage passage;
    AVDictionary *options; /* the user's; free with av_dict_free */
};

gltap_status gltap_choose_encoder(const struct settings *settings, struct choice *choice,
                                  struct wants *wants);

#endif
