/* Frames on an encoder's own device. All kinds of device go through FFmpeg's one path for them. */
#ifndef GLTAP_RECORD_FFMPEG_DEVICE_H
#define GLTAP_RECORD_FFMPEG_DEVICE_H

#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>

#include <stdbool.h>

/* Whether it runs on a GPU, wherever it takes its frames. */
static inline bool is_hardware(const AVCodec *codec) {
    return avcodec_get_hw_config(codec, 0) != NULL;
}

/* The layout of the pixels that the encoder is given, whether or not they then go to a device. */
static inline enum AVPixelFormat host_format(const AVCodecContext *encoder) {
    const AVBufferRef *pool = encoder->hw_frames_ctx;
    return pool ? ((const AVHWFramesContext *)pool->data)->sw_format : encoder->pix_fmt;
}

/* How the encoder takes frames of a device's `format`, such as AV_PIX_FMT_VAAPI. NULL if it does
 * not. */
const AVCodecHWConfig *gltap_device_find(const AVCodec *codec, enum AVPixelFormat format);

/* The rest return FFmpeg's errors. */

/* Opens a device, and makes the encoder take frames on it. The encoder has its size and its host
 * format, and is not open yet. It owns the device. A NULL `name` is FFmpeg's default device.
 * If the device does not open, `hw_frames_ctx` stays NULL. */
int gltap_device_attach(AVCodecContext *encoder, const AVCodecHWConfig *device, const char *name);

/* Replaces a frame in host memory with a copy on the encoder's device, if it has one. */
int gltap_device_upload(const AVCodecContext *encoder, AVFrame *frame);

#endif
