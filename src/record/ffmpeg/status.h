/* FFmpeg's errors as gltap's. */
#ifndef GLTAP_RECORD_FFMPEG_STATUS_H
#define GLTAP_RECORD_FFMPEG_STATUS_H

#include <gltap/gltap.h>

#include <libavutil/error.h>

static inline gltap_status status_of(int error) {
    return error == AVERROR(ENOMEM) ? GLTAP_ERR_MEMORY : GLTAP_ERR_UNSUPPORTED;
}

#endif
