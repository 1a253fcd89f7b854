/* A save reads the buffer where it lies, one packet at a time, so it neither holds the encoder up
 * nor doubles the memory. Packets that it has yet to read must stay, so an eighth of the limit is
 * kept free for those that arrive meanwhile. */
#include "record/ffmpeg/replay.h"

#include "platform/error.h"
#include "record/ffmpeg/muxer.h"
#include "record/ffmpeg/queue.h"

#include <errno.h>
#include <stdlib.h>

struct replay {
    int64_t length_ns;
    uint64_t most_bytes;
    const struct container *container; /* for a path with no extension */
    struct mutex saving;               /* one save at a time */

    struct mutex mutex; /* for the rest */
    struct tracks tracks;
    bool started;
    /* Where pictures are reordered, the latest one may still lack those that are shown before it.
     * `whole_dts` is where it begins, or NEVER. */
    int64_t latest_pts, whole_dts;
    struct queue queue;              /* it begins with a key frame, unless a save is running */
    const struct queued *second_key; /* the first key frame after the first packet, or NULL */
    const struct queued *unread, *last_to_read; /* of the save; `unread` is NULL at its end */
    bool broken;                                /* a packet was not kept, so start again */
};

gltap_status gltap_replay_open(const struct settings *settings, struct replay **replay) {
    struct replay *made = *replay = calloc(1, sizeof *made);
    if (!made)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory");
    made->length_ns = settings->config.replay_ns;
    made->most_bytes = settings->config.replay_bytes;
    made->container = settings->container;
    gltap_mutex_init(&made->saving);
    gltap_mutex_init(&made->mutex);
    return GLTAP_OK;
}

gltap_status gltap_replay_start(struct replay *replay,
                                const AVCodecContext *const encoders[TRACK_COUNT],
                                const AVPacket *first_picture) {
    return gltap_tracks_describe(&replay->tracks, encoders, first_picture);
}

/* ---- Keeping ---- */

static void drop_first(struct replay *replay) {
    gltap_queue_drop_first(&replay->queue);
    const struct queued *entry = replay->second_key;
    if (!entry || entry != replay->queue.first)
        return;
    do
        entry = entry->next;
    while (entry && !is_key_frame(entry->packet));
    replay->second_key = entry;
}

static bool first_is_needless(const struct replay *replay, uint64_t coming_bytes) {
    const struct queue *queue = &replay->queue;
    return replay->broken || !is_key_frame(queue->first->packet) ||
           queue->bytes + coming_bytes > replay->most_bytes - replay->most_bytes / 8 ||
           (replay->second_key &&
            queue->last->time_ns - replay->second_key->time_ns >= replay->length_ns);
}

static void trim(struct replay *replay, uint64_t coming_bytes) {
    while (replay->queue.first && replay->queue.first != replay->unread &&
           first_is_needless(replay, coming_bytes))
        drop_first(replay);
    replay->broken &= replay->queue.first != NULL;
}

static void note_picture(struct replay *replay, const AVPacket *packet) {
    if (!replay->started || packet->pts > replay->latest_pts) {
        replay->latest_pts = packet->pts;
        replay->whole_dts = packet->pts == packet->dts ? NEVER : packet->dts;
    }
    replay->started = true;
}

void gltap_replay_write(struct replay *replay, const AVPacket *packet, int64_t time_ns) {
    struct queue *queue = &replay->queue;
    gltap_lock(&replay->mutex);
    trim(replay, gltap_queue_cost(packet));
    replay->broken = replay->broken ||
                     queue->bytes + gltap_queue_cost(packet) > replay->most_bytes ||
                     gltap_queue_push(queue, packet, time_ns) != GLTAP_OK;
    if (!replay->broken && !replay->second_key && is_key_frame(packet) &&
        queue->last != queue->first)
        replay->second_key = queue->last;
    if (packet->stream_index == TRACK_VIDEO)
        note_picture(replay, packet);
    trim(replay, 0);
    gltap_unlock(&replay->mutex);
}

void gltap_replay_count(struct replay *replay, gltap_record_stats *stats) {
    gltap_lock(&replay->mutex);
    stats->replay_ns = queue_span_ns(&replay->queue);
    stats->replay_bytes = replay->queue.bytes;
    gltap_unlock(&replay->mutex);
}

/* ---- Saving ---- */

static gltap_status begin_reading(struct replay *replay, int64_t *end_dts) {
    gltap_lock(&replay->mutex);
    replay->unread = replay->queue.first;
    replay->last_to_read = replay->queue.last;
    *end_dts = replay->whole_dts;
    const bool empty = !replay->unread, started = replay->started;
    gltap_unlock(&replay->mutex);
    if (empty && !started)
        return FAIL(GLTAP_ERR_STATE, "there is no replay to save yet: no frame has been encoded");
    if (empty)
        return FAIL(GLTAP_ERR_STATE,
                    "the replay's memory cannot hold the frames since the last key "
                    "frame; give it more, or lower the quality");
    return GLTAP_OK;
}

/* `*packet` is NULL at the end. */
static gltap_status read_packet(struct replay *replay, AVPacket **packet) {
    gltap_lock(&replay->mutex);
    const struct queued *entry = replay->unread;
    *packet = entry ? av_packet_clone(entry->packet) : NULL;
    replay->unread = entry && entry != replay->last_to_read ? entry->next : NULL;
    gltap_unlock(&replay->mutex);
    return !entry || *packet ? GLTAP_OK : FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
}

static void end_reading(struct replay *replay) {
    gltap_lock(&replay->mutex);
    replay->unread = NULL;
    trim(replay, 0);
    gltap_unlock(&replay->mutex);
}

/* What is shown before the first key frame is left out: such pictures need earlier ones. */
static gltap_status write_packets(struct replay *replay, struct muxer *muxer, int64_t end_dts) {
    AVPacket *packet;
    TRY(read_packet(replay, &packet));
    const int64_t origin_ns = packet ? gltap_tracks_shown_ns(&replay->tracks, packet) : 0;
    for (bool first = true; packet; first = false) {
        const bool wanted =
            first || (gltap_tracks_shown_ns(&replay->tracks, packet) >= origin_ns &&
                      (packet->stream_index != TRACK_VIDEO || packet->dts < end_dts));
        gltap_tracks_shift(&replay->tracks, packet, origin_ns);
        const gltap_status status = wanted ? gltap_muxer_write(muxer, packet) : GLTAP_OK;
        av_packet_free(&packet);
        TRY(status);
        TRY(read_packet(replay, &packet));
    }
    return gltap_muxer_finish(muxer);
}

static gltap_status write_file(struct replay *replay, const struct container *container,
                               struct output *output) {
    int64_t end_dts;
    TRY(begin_reading(replay, &end_dts));
    struct muxer muxer = {.container = container,
                          .encoder = replay->tracks.encoders[TRACK_VIDEO],
                          .sound = replay->tracks.encoders[TRACK_SOUND],
                          .output = output};
    const gltap_status status = write_packets(replay, &muxer, end_dts);
    gltap_muxer_close(&muxer);
    end_reading(replay);
    return status;
}

static gltap_status find_container(const struct replay *replay, const char *path,
                                   const struct container **container) {
    TRY(gltap_address_check_path(path));
    *container = replay->container;
    if (!*gltap_path_extension(path) || (gltap_container_find(path, NULL, container) == GLTAP_OK &&
                                         (*container)->kind == CONTAINER_FFMPEG))
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_ARGUMENT,
                "a replay cannot be saved as '%.500s'; use mp4, mkv, webm or mov", path);
}

gltap_status gltap_replay_save(struct replay *replay, const char *path) {
    const struct container *container;
    TRY(find_container(replay, path, &container));
    struct output_meter meter = {0};
    struct output output = {.meter = &meter};
    const gltap_status opened = gltap_output_open(&output, path, false);
    if (opened != GLTAP_OK && errno == EEXIST) {
        gltap_set_error("'%.500s' exists, and a replay never replaces a file; choose another name",
                        path);
        errno = EEXIST;
    }
    TRY(opened);
    gltap_lock(&replay->saving);
    const gltap_status written = write_file(replay, container, &output);
    gltap_unlock(&replay->saving);
    const gltap_status closed = gltap_output_close(&output, false);
    return written != GLTAP_OK ? written : closed;
}

void gltap_replay_close(struct replay *replay) {
    if (!replay)
        return;
    gltap_queue_clear(&replay->queue);
    gltap_tracks_free(&replay->tracks);
    gltap_mutex_destroy(&replay->saving);
    gltap_mutex_destroy(&replay->mutex);
    free(replay);
}
