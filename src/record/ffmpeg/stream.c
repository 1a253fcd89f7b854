#include "record/ffmpeg/stream.h"

#include "platform/error.h"
#include "record/ffmpeg/connection.h"
#include "record/ffmpeg/queue.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Past either of these, the queue is dropped. */
#define LONGEST_WAIT (3 * SECOND)
enum { MOST_BYTES = 32 << 20 };

#define SERVER_PATIENCE (10 * SECOND) /* for connecting, and for each packet */
#define FIRST_RETRY (250 * MILLISECOND)
#define LONGEST_RETRY (4 * SECOND)
#define DRAIN_TIME (2 * SECOND) /* at close, before FFmpeg's calls are interrupted */
#define GRACE_TIME SECOND       /* and after that, before the thread is left behind */

struct stream {
    struct address address;
    struct tracks tracks;
    _Atomic int64_t end_ns; /* NEVER until it is closed */

    /* The thread's own. */
    struct connection connection;
    int64_t call_deadline_ns;
    int64_t origin_ns; /* each connection's times start at 0 */

    struct mutex mutex; /* for the rest */
    struct condition changed;
    struct queue queue; /* its times are those of arrival */
    bool flowing;       /* else packets are dropped until a key frame comes */
    int64_t key_ns;     /* when the key frame that began the flow is shown */
    int error;          /* why the server was lost; 0 once it is back */
    bool has_connected;
    uint64_t frames, sent, dropped, reconnects;
    bool running, abandoned;
};

gltap_status gltap_stream_open(const struct address *address, struct stream **stream) {
    struct stream *made = *stream = calloc(1, sizeof *made);
    if (!made)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    made->address = *address;
    made->end_ns = NEVER;
    gltap_mutex_init(&made->mutex);
    gltap_condition_init(&made->changed);
    gltap_connection_mute_log();
    return GLTAP_OK;
}

static void free_stream(struct stream *stream) {
    gltap_queue_clear(&stream->queue);
    gltap_tracks_free(&stream->tracks);
    gltap_condition_destroy(&stream->changed);
    gltap_mutex_destroy(&stream->mutex);
    free(stream);
}

static void drop_to_next_key_frame(struct stream *stream) {
    while (stream->queue.first) {
        stream->dropped += stream->queue.first->packet->stream_index == TRACK_VIDEO;
        gltap_queue_drop_first(&stream->queue);
    }
    stream->flowing = false;
}

/* ---- The thread ---- */

static int is_late(void *user) {
    const struct stream *stream = user;
    const int64_t now_ns = gltap_now_ns();
    return now_ns > stream->call_deadline_ns || now_ns > stream->end_ns;
}

/* These two are called with the mutex held, and let go of it meanwhile. */

static int connect_to_server(struct stream *stream) {
    gltap_unlock(&stream->mutex);
    stream->call_deadline_ns = gltap_deadline(SERVER_PATIENCE);
    stream->origin_ns = NEVER;
    const int error = gltap_connection_open(&stream->connection);
    gltap_lock(&stream->mutex);
    if (error < 0)
        return error;
    stream->reconnects += stream->has_connected;
    stream->has_connected = true;
    stream->error = 0;
    return 0;
}

static int send_first(struct stream *stream) {
    AVPacket *packet = gltap_queue_pop(&stream->queue);
    gltap_unlock(&stream->mutex);
    const bool is_frame = packet->stream_index == TRACK_VIDEO;
    if (stream->origin_ns == NEVER)
        stream->origin_ns = gltap_tracks_shown_ns(&stream->tracks, packet);
    gltap_tracks_shift(&stream->tracks, packet, stream->origin_ns);
    stream->call_deadline_ns = gltap_deadline(SERVER_PATIENCE);
    const int error = gltap_connection_write(&stream->connection, packet);
    av_packet_free(&packet);
    gltap_lock(&stream->mutex);
    *(error < 0 ? &stream->dropped : &stream->sent) += is_frame;
    if (error < 0)
        drop_to_next_key_frame(stream);
    return error;
}

/* Returns FFmpeg's error, or 0 once the stream is closed and all of it has left. It connects only
 * when there is something to send, since servers hang up on a client that is silent. */
static int serve_connection(struct stream *stream) {
    int error = 0;
    while (error >= 0 && (stream->queue.first || stream->end_ns == NEVER)) {
        if (!stream->queue.first)
            gltap_condition_wait(&stream->changed, &stream->mutex, NEVER);
        else if (gltap_now_ns() > stream->end_ns)
            error = AVERROR_EXIT;
        else
            error = stream->connection.has_header ? send_first(stream) : connect_to_server(stream);
    }
    if (error < 0)
        stream->error = error == AVERROR_EXIT ? AVERROR(ETIMEDOUT) : error;
    gltap_unlock(&stream->mutex);
    stream->call_deadline_ns = error < 0 ? 0 : NEVER;
    gltap_connection_close(&stream->connection);
    gltap_lock(&stream->mutex);
    return error;
}

static void run_stream(void *user) {
    struct stream *stream = user;
    gltap_connection_mute_thread();
    gltap_lock(&stream->mutex);
    for (int64_t delay_ns = 0; stream->end_ns == NEVER || !stream->error;) {
        const int64_t began_ns = gltap_now_ns();
        if (serve_connection(stream) >= 0)
            break;
        const bool lasted = gltap_now_ns() - began_ns > 2 * LONGEST_RETRY;
        delay_ns = lasted || !delay_ns ? FIRST_RETRY : FFMIN(2 * delay_ns, LONGEST_RETRY);
        const int64_t retry_ns = gltap_deadline(delay_ns);
        while (stream->end_ns == NEVER && gltap_now_ns() < retry_ns)
            gltap_condition_wait(&stream->changed, &stream->mutex, retry_ns);
    }
    stream->running = false;
    const bool abandoned = stream->abandoned;
    gltap_condition_wake_all(&stream->changed);
    gltap_unlock(&stream->mutex);
    if (abandoned)
        free_stream(stream);
}

/* ---- The encoder's side ---- */

gltap_status gltap_stream_start(struct stream *stream,
                                const AVCodecContext *const encoders[TRACK_COUNT],
                                const AVPacket *first_picture) {
    TRY(gltap_tracks_describe(&stream->tracks, encoders, first_picture));
    stream->connection =
        (struct connection){&stream->address, &stream->tracks, .interrupt = {is_late, stream}};
    gltap_lock(&stream->mutex);
    const gltap_status status = gltap_thread_spawn("gltap-stream", run_stream, stream);
    stream->running = status == GLTAP_OK;
    gltap_unlock(&stream->mutex);
    return status;
}

/* While the server is lost, only the newest key frame is worth starting from. */
static bool is_behind(const struct stream *stream, const AVPacket *packet, int64_t now_ns) {
    const struct queue *queue = &stream->queue;
    return queue->first && (now_ns - queue->first->time_ns > LONGEST_WAIT ||
                            queue->bytes + gltap_queue_cost(packet) > MOST_BYTES ||
                            (stream->error && is_key_frame(packet)));
}

void gltap_stream_write(struct stream *stream, const AVPacket *packet) {
    const int64_t now_ns = gltap_now_ns();
    const bool is_frame = packet->stream_index == TRACK_VIDEO;
    gltap_lock(&stream->mutex);
    if (is_behind(stream, packet, now_ns))
        drop_to_next_key_frame(stream);
    if (!stream->flowing && is_key_frame(packet)) {
        stream->flowing = true;
        stream->key_ns = gltap_tracks_shown_ns(&stream->tracks, packet);
    }
    stream->frames += is_frame;
    /* A picture that is shown before the key frame needs earlier ones. */
    if (!stream->flowing || gltap_tracks_shown_ns(&stream->tracks, packet) < stream->key_ns) {
        stream->dropped += is_frame;
    } else if (gltap_queue_push(&stream->queue, packet, now_ns) != GLTAP_OK) {
        stream->dropped += is_frame;
        drop_to_next_key_frame(stream);
    }
    gltap_condition_wake_all(&stream->changed);
    gltap_unlock(&stream->mutex);
}

gltap_status gltap_stream_check(struct stream *stream) {
    gltap_lock(&stream->mutex);
    const int error = stream->error;
    gltap_unlock(&stream->mutex);
    if (!error)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_IO, "cannot stream to %s: %s; check the server, the URL and its key",
                stream->address.shown, av_err2str(error));
}

static void count(const struct stream *stream, gltap_record_stats *stats) {
    stats->stream_sent = stream->sent;
    stats->stream_dropped = stream->dropped;
    stats->stream_reconnects = stream->reconnects;
}

void gltap_stream_count(struct stream *stream, gltap_record_stats *stats) {
    gltap_lock(&stream->mutex);
    count(stream, stats);
    gltap_unlock(&stream->mutex);
}

/* Nothing can interrupt the look-up of a host's name. A thread that is stuck there frees the stream
 * itself, which is why the stream refers to nothing outside it. */
void gltap_stream_close(struct stream *stream, gltap_record_stats *stats) {
    if (!stream)
        return;
    gltap_lock(&stream->mutex);
    stream->end_ns = gltap_deadline(stream->error ? 0 : DRAIN_TIME);
    gltap_condition_wake_all(&stream->changed);
    const int64_t deadline_ns = stream->end_ns + GRACE_TIME;
    while (stream->running && gltap_now_ns() < deadline_ns)
        gltap_condition_wait(&stream->changed, &stream->mutex, deadline_ns);
    stream->dropped = stream->frames - stream->sent;
    count(stream, stats);
    const bool abandoned = stream->abandoned = stream->running;
    gltap_unlock(&stream->mutex);
    if (!abandoned)
        free_stream(stream);
}
