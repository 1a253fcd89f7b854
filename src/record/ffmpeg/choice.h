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

/* The encoders that a recording may get: one, or a list to search. */
struct candidates {
    const AVCodec *only;
    const char *const *names;   /* best first, up to a NULL */
    const char *kind, *way_out; /* for the error if none of those works */
};

struct choice {
    const AVCodec *codec;
    enum AVPixelFormat pixel_format; /* in host memory */
    enum passage passage;
    const AVCodecHWConfig *device; /* NULL: the encoder reads host memory */
    char *device_name;             /* NULL: the default one */
    AVDictionary *options;         /* the user's */
};

gltap_status gltap_list_candidates(const struct settings *settings, struct candidates *candidates);

/* Fills in a zeroed choice. Free it whatever the result. A `plain` one leaves out the user's
 * options, except the one that names a device. */
gltap_status gltap_choose_encoder(const struct settings *settings, const AVCodec *codec, bool plain,
                                  struct choice *choice, struct wants *wants);
/* Leaves it zeroed. */
void gltap_choice_free(struct choice *choice);

#endif
