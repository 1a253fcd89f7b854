#include "record/ffmpeg/outputs.h"

#include "platform/error.h"
#include "record/ffmpeg/connection.h"
#include "record/ffmpeg/muxer.h"
#include "record/ffmpeg/queue.h"
#include "record/ffmpeg/replay.h"
#include "record/ffmpeg/stream.h"

#include <stdlib.h>

/* How much of one track may wait for the other. Sound waits longer for the pictures up to time 0,
 * which headers may need. So it does for a replay, whose key frames must come before their sound.
 */
#define LONGEST_WAIT SECOND
#define LONGEST_SOUND_WAIT (60 * SECOND)

struct outputs {
    struct sink *sink;
    const AVCodecContext *encoders[TRACK_COUNT];
    bool lent;

    /* Sound waits for the video, which its encoder delays. The video waits only for the first
     * sound, because a muxer takes its first packet for the earliest of all. */
    struct queue waiting[TRACK_COUNT];
    bool flowing;
    int64_t first_ns, video_ns; /* of the first packet that went out, and of the last picture */

    AVPacket *first_picture; /* without its data; it may bring the video's headers */

    bool has_file;
    struct muxer muxer;
    struct stream *stream; /* or NULL */
    struct replay *replay; /* or NULL */
};

gltap_status gltap_outputs_open(struct sink *sink, const char *path, const AVCodec *video) {
    const struct settings *settings = &sink->settings;
    struct outputs *outputs = sink->outputs = calloc(1, sizeof *outputs);
    if (!outputs)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    outputs->sink = sink;
    outputs->video_ns = INT64_MIN;
    outputs->has_file = path != NULL;
    if (settings->config.stream_url) {
        TRY(gltap_connection_check(&settings->stream, video));
        TRY(gltap_stream_open(&settings->stream, &outputs->stream));
    }
    if (settings->config.replay_ns)
        TRY(gltap_replay_open(settings, &outputs->replay));
    return path ? gltap_output_open(&sink->output, path, settings->config.overwrite) : GLTAP_OK;
}

gltap_status gltap_outputs_start(struct outputs *outputs, const AVCodecContext *video,
                                 const AVCodecContext *sound, bool lent) {
    struct sink *sink = outputs->sink;
    if (outputs->stream && sound)
        TRY(gltap_connection_check(&sink->settings.stream, sound->codec));
    outputs->encoders[TRACK_VIDEO] = video;
    outputs->encoders[TRACK_SOUND] = sound;
    outputs->lent = lent;
    outputs->muxer = (struct muxer){.container = sink->settings.container,
                                    .encoder = video,
                                    .sound = sound,
                                    .output = &sink->output,
                                    .one_by_one = lent};
    return outputs->has_file ? gltap_output_begin(&sink->output) : GLTAP_OK;
}

/* A reference that may be kept for long, since it holds none of a tap's slots. */
static gltap_status make_lasting(const struct outputs *outputs, const AVPacket *packet,
                                 AVPacket **lasting) {
    const bool lent = outputs->lent && packet->stream_index == TRACK_VIDEO;
    *lasting = av_packet_clone(packet);
    if (*lasting && (!lent || av_packet_make_writable(*lasting) >= 0))
        return GLTAP_OK;
    av_packet_free(lasting);
    return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
}

static gltap_status keep_for_replay(struct outputs *outputs, const AVPacket *packet,
                                    int64_t time_ns) {
    AVPacket *lasting;
    TRY(make_lasting(outputs, packet, &lasting));
    gltap_replay_write(outputs->replay, lasting, time_ns);
    av_packet_free(&lasting);
    return GLTAP_OK;
}

static gltap_status deliver(struct outputs *outputs, const AVPacket *packet, int64_t time_ns) {
    if (!outputs->flowing)
        outputs->first_ns = time_ns;
    outputs->flowing = true;
    if (packet->stream_index == TRACK_VIDEO)
        outputs->video_ns = time_ns;
    else if (time_ns < outputs->first_ns) /* the encoder's lead-in, come too late */
        return GLTAP_OK;
    if (outputs->stream) /* which takes no JPEG, and so nothing that is lent */
        gltap_stream_write(outputs->stream, packet);
    if (outputs->replay)
        TRY(keep_for_replay(outputs, packet, time_ns));
    return outputs->has_file ? gltap_muxer_write(&outputs->muxer, packet) : GLTAP_OK;
}

static gltap_status deliver_first(struct outputs *outputs, struct queue *queue) {
    const int64_t time_ns = queue->first->time_ns;
    AVPacket *packet = gltap_queue_pop(queue);
    const gltap_status status = deliver(outputs, packet, time_ns);
    av_packet_free(&packet);
    return status;
}

static gltap_status deliver_sound(struct outputs *outputs, int64_t until_ns) {
    struct queue *sound = &outputs->waiting[TRACK_SOUND];
    while (sound->first && sound->first->time_ns <= until_ns)
        TRY(deliver_first(outputs, sound));
    return GLTAP_OK;
}

static gltap_status deliver_waiting_video(struct outputs *outputs) {
    struct queue *video = &outputs->waiting[TRACK_VIDEO];
    while (video->first) {
        TRY(deliver_sound(outputs, video->first->time_ns));
        TRY(deliver_first(outputs, video));
    }
    return GLTAP_OK;
}

static gltap_status hold(struct outputs *outputs, const AVPacket *packet, int64_t time_ns) {
    AVPacket *lasting;
    TRY(make_lasting(outputs, packet, &lasting));
    const gltap_status status =
        gltap_queue_push(&outputs->waiting[packet->stream_index], lasting, time_ns);
    av_packet_free(&lasting);
    return status;
}

static gltap_status note_first_picture(struct outputs *outputs, const AVPacket *packet) {
    outputs->muxer.first_picture = outputs->first_picture = av_packet_alloc();
    if (!outputs->first_picture || av_packet_copy_props(outputs->first_picture, packet) < 0)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
    if (outputs->stream)
        TRY(gltap_stream_start(outputs->stream, outputs->encoders, packet));
    if (outputs->replay)
        TRY(gltap_replay_start(outputs->replay, outputs->encoders, packet));
    return GLTAP_OK;
}

static gltap_status write_video(struct outputs *outputs, const AVPacket *packet, int64_t time_ns) {
    TRY(outputs->first_picture ? GLTAP_OK : note_first_picture(outputs, packet));
    const struct queued *oldest = outputs->waiting[TRACK_VIDEO].first;
    const bool awaits_sound =
        outputs->encoders[TRACK_SOUND] && !outputs->flowing && !outputs->waiting[TRACK_SOUND].first;
    if (awaits_sound && (!oldest || time_ns - oldest->time_ns < LONGEST_WAIT))
        return hold(outputs, packet, time_ns);
    TRY(deliver_waiting_video(outputs));
    TRY(deliver_sound(outputs, time_ns));
    return deliver(outputs, packet, time_ns);
}

static gltap_status write_sound(struct outputs *outputs, const AVPacket *packet, int64_t time_ns) {
    TRY(hold(outputs, packet, time_ns));
    TRY(deliver_waiting_video(outputs));
    const int64_t patience_ns =
        outputs->video_ns >= 0 && !outputs->replay ? LONGEST_WAIT : LONGEST_SOUND_WAIT;
    return deliver_sound(outputs, FFMAX(outputs->video_ns, time_ns - patience_ns));
}

gltap_status gltap_outputs_write(struct outputs *outputs, enum track track, AVPacket *packet) {
    packet->stream_index = (int)track;
    const int64_t time_ns = ticks_to_ns(packet->dts, outputs->encoders[track]->time_base);
    return track == TRACK_VIDEO ? write_video(outputs, packet, time_ns)
                                : write_sound(outputs, packet, time_ns);
}

gltap_status gltap_outputs_finish(struct outputs *outputs) {
    TRY(deliver_waiting_video(outputs));
    TRY(deliver_sound(outputs, INT64_MAX));
    return outputs->has_file ? gltap_muxer_finish(&outputs->muxer) : GLTAP_OK;
}

gltap_status gltap_outputs_save_replay(struct outputs *outputs, const char *path) {
    return gltap_replay_save(outputs->replay, path);
}

gltap_status gltap_outputs_check_stream(struct outputs *outputs) {
    return gltap_stream_check(outputs->stream);
}

void gltap_outputs_count(struct outputs *outputs, gltap_record_stats *stats) {
    if (outputs && outputs->stream)
        gltap_stream_count(outputs->stream, stats);
    if (outputs && outputs->replay)
        gltap_replay_count(outputs->replay, stats);
}

void gltap_outputs_close(struct outputs *outputs) {
    if (!outputs)
        return;
    for (int track = 0; track < TRACK_COUNT; track++)
        gltap_queue_clear(&outputs->waiting[track]);
    gltap_muxer_close(&outputs->muxer);
    gltap_outputs_count(outputs, &outputs->sink->stats);
    gltap_stream_close(outputs->stream, &outputs->sink->stats);
    gltap_replay_close(outputs->replay);
    outputs->sink->outputs = NULL;
    av_packet_free(&outputs->first_picture);
    free(outputs);
}
