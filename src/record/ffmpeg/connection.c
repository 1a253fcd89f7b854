#include "record/ffmpeg/connection.h"

#include "platform/error.h"
#include "record/ffmpeg/timing.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *muxer, *options; /* the URL's own options win over these */
} protocols[] = {
    [PROTOCOL_RTMP] = {"flv", "flvflags=no_duration_filesize"},
    /* Without linger, closing throws the last frames away. */
    [PROTOCOL_SRT] = {"mpegts", "linger=1 pkt_size=1316"},
    /* Over UDP, nothing would tell of a server that has gone. */
    [PROTOCOL_RTSP] = {"rtsp", "rtsp_transport=tcp"},
    /* Seven of MPEG-TS's packets fill an Ethernet frame. */
    [PROTOCOL_UDP] = {"mpegts", "pkt_size=1316"},
};

gltap_status gltap_connection_check(const struct address *address, const AVCodec *codec) {
    const bool rtmp = address->protocol == PROTOCOL_RTMP;
    if (!av_guess_format(protocols[address->protocol].muxer, NULL, NULL) ||
        (address->protocol != PROTOCOL_RTSP && !avio_find_protocol_name(address->url)))
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "this FFmpeg was built without %s; use another protocol, or another FFmpeg",
                    address->scheme);
    if (codec->id == AV_CODEC_ID_H264 || codec->id == AV_CODEC_ID_AAC ||
        (!rtmp && (codec->id == AV_CODEC_ID_HEVC || codec->id == AV_CODEC_ID_OPUS)))
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT,
                "%s cannot carry what %s makes, and a stream shares the file's encoders; record "
                "H.264%s in mp4, mov or mkv",
                address->scheme, codec->name, rtmp ? "" : " or HEVC");
}

/* ---- The log ---- */

static _Thread_local bool muted;

static void log_unless_muted(void *source, int level, const char *format, va_list arguments) {
    if (!muted)
        av_log_default_callback(source, level, format, arguments);
}

/* FFmpeg's protocols log their URL, and what the server says, which may repeat the key. They have
 * no level of their own, so only a callback can stop that. It is set once, so that the application
 * can put its own in its place. */
void gltap_connection_mute_log(void) {
    static atomic_flag set = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&set))
        av_log_set_callback(log_unless_muted);
}

void gltap_connection_mute_thread(void) {
    muted = true;
}

/* ---- Connecting ---- */

static void decode_percents(char *text) {
    char *to = text;
    for (; *text; text++) {
        const bool coded = text[0] == '%' && av_isxdigit(text[1]) && av_isxdigit(text[2]);
        *to++ = (char)(coded ? strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : *text);
        text += coded ? 2 : 0;
    }
    *to = '\0';
}

/* SRT's errors quote the URL, which an application's own log callback would be given. So its
 * secrets go in as options. */
static int move_secrets(char *url, AVDictionary **options) {
    char *mark = strchr(url, '?');
    if (!mark)
        return 0;
    char query[LONGEST_URL + 1], *rest = NULL;
    av_strlcpy(query, mark + 1, sizeof query);
    *mark = '\0';
    int error = 0;
    for (char *pair = av_strtok(query, "&", &rest); pair && error >= 0;
         pair = av_strtok(NULL, "&", &rest)) {
        if (!av_strstart(pair, "passphrase=", NULL) && !av_strstart(pair, "streamid=", NULL)) {
            av_strlcatf(url, LONGEST_URL + 1, "%c%s", *mark ? '&' : '?', pair);
            continue;
        }
        char *value = strchr(pair, '=');
        *value++ = '\0';
        decode_percents(value);
        error = av_dict_set(options, pair, value, 0);
    }
    return error;
}

static int add_tracks(AVFormatContext *format, const struct tracks *tracks) {
    for (int track = 0; track < TRACK_COUNT && tracks->encoders[track]; track++) {
        const AVCodecContext *encoder = tracks->encoders[track];
        AVStream *stream = avformat_new_stream(format, NULL);
        if (!stream || avcodec_parameters_from_context(stream->codecpar, encoder) < 0)
            return AVERROR(ENOMEM);
        stream->time_base = encoder->time_base;
        if (track == TRACK_VIDEO && encoder_has_constant_rate(encoder))
            stream->avg_frame_rate = encoder->framerate;
    }
    return 0;
}

static int connect_with(struct connection *connection, const char *url, AVDictionary **options) {
    const char *muxer = protocols[connection->address->protocol].muxer;
    int error = avformat_alloc_output_context2(&connection->format, NULL, muxer, url);
    if (error < 0)
        return error;
    AVFormatContext *format = connection->format;
    format->interrupt_callback = connection->interrupt;
    format->flush_packets = 1;
    format->max_interleave_delta = AV_TIME_BASE / 2;
    error = add_tracks(format, connection->tracks);
    if (error >= 0 && !(format->oformat->flags & AVFMT_NOFILE))
        error = avio_open2(&format->pb, url, AVIO_FLAG_WRITE, &connection->interrupt, options);
    return error < 0 ? error : avformat_write_header(format, options);
}

int gltap_connection_open(struct connection *connection) {
    const struct address *address = connection->address;
    char url[sizeof address->url];
    av_strlcpy(url, address->url, sizeof url);
    AVDictionary *options = NULL;
    int error = av_dict_parse_string(&options, protocols[address->protocol].options, "=", " ", 0);
    if (error >= 0 && address->protocol == PROTOCOL_SRT)
        error = move_secrets(url, &options);
    if (error >= 0)
        error = connect_with(connection, url, &options);
    av_dict_free(&options);
    connection->has_header = error >= 0;
    return error;
}

int gltap_connection_write(struct connection *connection, AVPacket *packet) {
    const int track = packet->stream_index;
    av_packet_rescale_ts(packet, connection->tracks->encoders[track]->time_base,
                         connection->format->streams[track]->time_base);
    return av_interleaved_write_frame(connection->format, packet);
}

/* An SRT receiver holds each packet for the latency, and loses what it holds when we hang up. */
static void let_receiver_catch_up(const struct connection *connection) {
    int64_t latency_us = 0;
    av_opt_get_int(connection->format->pb, "latency", AV_OPT_SEARCH_CHILDREN, &latency_us);
    const int64_t end_ns =
        gltap_deadline(av_clip64(latency_us, 0, INT_MAX) * MICROSECOND + SECOND / 2);
    while (gltap_now_ns() < end_ns && !connection->interrupt.callback(connection->interrupt.opaque))
        gltap_sleep(10 * MILLISECOND);
}

void gltap_connection_close(struct connection *connection) {
    if (!connection->format)
        return;
    /* RTSP frees its connection only here, so it is needed after a failure too. */
    if (connection->has_header)
        av_write_trailer(connection->format);
    if (connection->has_header && connection->address->protocol == PROTOCOL_SRT)
        let_receiver_catch_up(connection);
    avio_closep(&connection->format->pb);
    avformat_free_context(connection->format);
    connection->format = NULL;
    connection->has_header = false;
}
