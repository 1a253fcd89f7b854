#include "record/ffmpeg/device.h"

/* Other devices' pools grow as they need to. Before FFmpeg 7, QSV's cannot. */
enum { QSV_POOL_FRAMES = 32 };

const AVCodecHWConfig *gltap_device_find(const AVCodec *codec, enum AVPixelFormat format) {
    const AVCodecHWConfig *device;
    for (int index = 0; (device = avcodec_get_hw_config(codec, index)); index++)
        if (device->methods & AV_CODEC_HW_CONFIG_METHOD_HW_FRAMES_CTX && device->pix_fmt == format)
            break;
    return device;
}

int gltap_device_attach(AVCodecContext *encoder, const AVCodecHWConfig *device, const char *name) {
    AVBufferRef *opened = NULL;
    const int error = av_hwdevice_ctx_create(&opened, device->device_type, name, NULL, 0);
    if (error < 0)
        return error;
    encoder->hw_frames_ctx = av_hwframe_ctx_alloc(opened);
    av_buffer_unref(&opened);
    if (!encoder->hw_frames_ctx)
        return AVERROR(ENOMEM);
    AVHWFramesContext *pool = (AVHWFramesContext *)encoder->hw_frames_ctx->data;
    pool->sw_format = encoder->pix_fmt;
    pool->format = encoder->pix_fmt = device->pix_fmt;
    pool->width = encoder->width;
    pool->height = encoder->height;
    pool->initial_pool_size = device->device_type == AV_HWDEVICE_TYPE_QSV ? QSV_POOL_FRAMES : 0;
    return av_hwframe_ctx_init(encoder->hw_frames_ctx);
}

static int copy_to_device(AVBufferRef *pool, const AVFrame *frame, AVFrame *copy) {
    int error = av_hwframe_get_buffer(pool, copy, 0);
    if (error < 0)
        return error;
    error = av_hwframe_transfer_data(copy, frame, 0);
    return error < 0 ? error : av_frame_copy_props(copy, frame);
}

int gltap_device_upload(const AVCodecContext *encoder, AVFrame *frame) {
    if (!encoder->hw_frames_ctx)
        return 0;
    AVFrame *copy = av_frame_alloc();
    if (!copy)
        return AVERROR(ENOMEM);
    const int error = copy_to_device(encoder->hw_frames_ctx, frame, copy);
    av_frame_unref(frame);
    av_frame_move_ref(frame, copy);
    av_frame_free(&copy);
    return error;
}
