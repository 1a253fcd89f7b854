#include "record/ffmpeg/packets.h"

#include "record/ffmpeg/device.h"

#include <libavcodec/bsf.h>
#include <libavutil/opt.h>

static bool is_h264_or_hevc(const AVCodecContext *encoder) {
    return encoder->codec_id == AV_CODEC_ID_H264 || encoder->codec_id == AV_CODEC_ID_HEVC;
}

void gltap_packets_start(struct packets *packets, AVCodecContext *encoder) {
    *packets = (struct packets){.encoder = encoder};
    if (!is_hardware(encoder->codec) || !is_h264_or_hevc(encoder))
        return;
    /* AMF keeps this option to itself, so max_b_frames may not have it. */
    int64_t b_frames = 0;
    av_opt_get_int(encoder, "bf", AV_OPT_SEARCH_CHILDREN, &b_frames);
    packets->reorder_depth = FFMAX(encoder->has_b_frames, (int)av_clip64(b_frames, 0, 64));
}

void gltap_packets_expect(struct packets *packets, const AVFrame *frame) {
    packets->times[packets->frame_count++ % KEPT_TIMES] = frame->pts;
}

/* No frame is shown more than `reorder_depth` places before its packet's own place. So the time of
 * the frame that many places back is never too late. */
static int64_t decode_time(const struct packets *packets) {
    const AVCodecContext *encoder = packets->encoder;
    const int64_t place = packets->packet_count - packets->reorder_depth;
    if (place >= 0)
        return packets->times[place % KEPT_TIMES];
    return packets->times[0] +
           av_rescale_q(place, av_inv_q(encoder->framerate), encoder->time_base);
}

static int filter_packet(AVBSFContext *filter, const AVCodecContext *encoder, AVPacket *packet) {
    filter->par_in->codec_id = encoder->codec_id;
    int error = av_bsf_init(filter);
    if (error < 0)
        return error;
    error = av_bsf_send_packet(filter, packet);
    return error < 0 ? error : av_bsf_receive_packet(filter, packet);
}

/* Copies the headers in the packet to its side data, where the muxer looks for late ones. */
static int extract_header(const AVCodecContext *encoder, AVPacket *packet) {
    const AVBitStreamFilter *extractor = av_bsf_get_by_name("extract_extradata");
    AVBSFContext *filter = NULL;
    int error = extractor ? av_bsf_alloc(extractor, &filter) : AVERROR_BSF_NOT_FOUND;
    if (error < 0)
        return error;
    error = filter_packet(filter, encoder, packet);
    av_bsf_free(&filter);
    return error;
}

int gltap_packets_mend(struct packets *packets, AVPacket *packet) {
    const AVCodecContext *encoder = packets->encoder;
    if (packets->reorder_depth)
        packet->dts = decode_time(packets);
    const bool first = packets->packet_count++ == 0;
    const bool lacks_header = is_h264_or_hevc(encoder) && !encoder->extradata_size;
    return first && lacks_header ? extract_header(encoder, packet) : 0;
}
