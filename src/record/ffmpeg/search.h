/* Finds the first of several encoders that works on this machine. */
#ifndef GLTAP_RECORD_FFMPEG_SEARCH_H
#define GLTAP_RECORD_FFMPEG_SEARCH_H

#include "record/ffmpeg/choice.h"

/* Sets the last error if it fails. GLTAP_ERR_UNSUPPORTED means that another encoder might do. */
typedef gltap_status encoder_trial(void *user, const AVCodec *codec);

/* Tries each in turn until one passes. If none does, the error says why each failed. */
gltap_status gltap_search_encoders(const struct candidates *candidates, encoder_trial *trial,
                                   void *user);

/* What an error of avcodec_open2 means, where FFmpeg's own words for it would mislead; or NULL. */
const char *gltap_explain_open_error(const AVCodec *codec, int error);

#endif
