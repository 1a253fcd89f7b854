/* A recording must play even if its process is killed. For Matroska, short clusters are enough.
 * An ordinary MP4 cannot be played until its index is written at the end, and editors dislike a
 * fragmented one. So the file is fragmented while it is recorded, and ordinary once it is finished:
 *
 *     while recording   ftyp moov  moof mdat  moof mdat ...
 *     finished          ftyp mdat(  all the rest of that   )  moov
 *
 * A second, ordinary muxer is given each packet at the offset where it already lies. Its copy of
 * the packets is thrown away. Its index is appended, and its header then replaces the file's. */
#include "record/ffmpeg/muxer.h"

#include "platform/error.h"
#include "platform/system.h"

#include <libavutil/intreadwrite.h>

#include <stdio.h>
#include <string.h>

#define FRAGMENT_MS 250
#define PIPE_FRAGMENT_MS 80 /* someone may be watching */
enum { FRAGMENT_BYTES = 64 << 20, BOX_HEADER = 8, LARGE_BOX_HEADER = 16 };

static gltap_status take_file(void *user, int64_t offset, const uint8_t *bytes, size_t size) {
    struct muxer *muxer = user;
    /* A fragment is a moof box, which begins with its size, and then an mdat box. */
    if (offset == muxer->fragment_start && size >= BOX_HEADER)
        muxer->payload_start = offset + AV_RB32(bytes) + BOX_HEADER;
    return gltap_output_write(muxer->output, offset, bytes, size);
}

static gltap_status take_index(void *user, int64_t offset, const uint8_t *bytes, size_t size) {
    struct muxer *muxer = user;
    if (!muxer->head_size && offset == 0 && size <= sizeof muxer->head) {
        memcpy(muxer->head, bytes, size);
        muxer->head_size = size;
    }
    if (muxer->index_start && offset >= muxer->index_start)
        return gltap_output_write(muxer->output, offset, bytes, size);
    return GLTAP_OK;
}

static gltap_status keep(struct muxer *muxer, gltap_status status) {
    return muxer->output ? output_keep(muxer->output, status) : status;
}

static bool is_pipe(const struct muxer *muxer) {
    return muxer->output && !muxer->output->file.seekable;
}

#define FRAGMENTED "movflags=+frag_custom+empty_moov+default_base_moof+skip_trailer"

/* Reordered frames need an edit list, to start at 0 and to keep in step with the sound. Fragments
 * get one only if the header waits for the first of them. Not every encoder says that it reorders.
 */
static bool reorders(const struct muxer *muxer, const AVPacket *first) {
    return first && (muxer->encoder->has_b_frames || first->dts < first->pts);
}

static const char *file_options(const struct muxer *muxer) {
    if (!muxer->container->matroska)
        return muxer->header_waits ? FRAGMENTED "+delay_moov" : FRAGMENTED;
    /* Matroska's checksums are optional, and would take longer than all the rest. */
    if (muxer->one_by_one)
        return "cluster_size_limit=0 write_crc32=0";
    return is_pipe(muxer) ? "cluster_time_limit=" AV_STRINGIFY(PIPE_FRAGMENT_MS)
                          : "cluster_time_limit=" AV_STRINGIFY(FRAGMENT_MS);
}

static gltap_status write_header(struct muxer *muxer, const AVPacket *first) {
    const bool matroska = muxer->container->matroska;
    const bool seekable = muxer->output && muxer->output->file.seekable;
    muxer->header_waits = !matroska && reorders(muxer, first);
    muxer->file = (struct mux_io){.take = muxer->output ? take_file : NULL,
                                  .user = muxer,
                                  .sound = muxer->sound,
                                  .seekable = seekable && matroska,
                                  .direct = muxer->one_by_one};
    gltap_status status = gltap_mux_io_open(&muxer->file, muxer->container, muxer->encoder, first,
                                            file_options(muxer));
    /* With no packet, an ordinary muxer would leave the video's track out. */
    if (status != GLTAP_OK || !seekable || matroska || !first)
        return keep(muxer, status);
    muxer->index = (struct mux_io){.take = take_index,
                                   .user = muxer,
                                   .sound = muxer->sound,
                                   .seekable = true,
                                   .direct = muxer->one_by_one};
    return keep(muxer,
                gltap_mux_io_open(&muxer->index, muxer->container, muxer->encoder, first, ""));
}

static int64_t one_step(const struct muxer *muxer) {
    return av_rescale_q(1, av_inv_q(muxer->encoder->framerate), muxer->encoder->time_base);
}

static bool is_video(const AVPacket *packet) {
    return packet->stream_index == TRACK_VIDEO;
}

static int64_t own_duration(const struct muxer *muxer, const AVPacket *packet) {
    return is_video(packet) ? one_step(muxer) : packet->duration;
}

/* A fragment holds all of its video, and then all of its sound. */
static gltap_status index_fragment(struct muxer *muxer) {
    struct mux_io *index = &muxer->index;
    avio_seek(index->format->pb, muxer->payload_start, SEEK_SET);
    for (int track = 0; track < TRACK_COUNT; track++)
        for (int i = 0; i < muxer->waiting_count; i++) {
            const AVPacket *packet = muxer->waiting[i];
            if (packet->stream_index == track)
                TRY(gltap_mux_io_write(index, packet, own_duration(muxer, packet)));
        }
    /* QuickTime's index counts ticks in 31 bits. The margin is for an encoder's delay. */
    const bool too_long =
        strcmp(muxer->container->name, "mov") == 0 && index->most_ticks > INT32_MAX - (1 << 20);
    /* Then, or if the two muxers ever disagree, a fragmented file is better than a wrong index. */
    if (too_long || index->offset != muxer->file.size || muxer->head_size < LARGE_BOX_HEADER)
        gltap_mux_io_close(index);
    return GLTAP_OK;
}

static void free_waiting(struct muxer *muxer) {
    while (muxer->waiting_count > 0)
        av_packet_free(&muxer->waiting[--muxer->waiting_count]);
    muxer->waiting_bytes = 0;
}

static void add_waiting(struct muxer *muxer, AVPacket *packet) {
    muxer->waiting[muxer->waiting_count++] = packet;
    muxer->waiting_bytes += packet->size;
}

/* A fragment states how long its last picture lasts, so it needs the `next` picture, if any. */
static int64_t duration_of(const struct muxer *muxer, int index, const AVPacket *next) {
    const AVPacket *packet = muxer->waiting[index], *after = next;
    for (int i = index + 1; i < muxer->waiting_count && after == next; i++)
        if (is_video(muxer->waiting[i]))
            after = muxer->waiting[i];
    return after && is_video(packet) ? after->dts - packet->dts : own_duration(muxer, packet);
}

static gltap_status put_fragment(struct muxer *muxer, const AVPacket *next) {
    for (int i = 0; i < muxer->waiting_count; i++)
        TRY(gltap_mux_io_write(&muxer->file, muxer->waiting[i], duration_of(muxer, i, next)));
    if (muxer->header_waits) /* this writes the header alone */
        TRY(gltap_mux_io_write(&muxer->file, NULL, 0));
    muxer->header_waits = false;
    muxer->fragment_start = muxer->file.size;
    return gltap_mux_io_write(&muxer->file, NULL, 0);
}

static gltap_status write_fragment(struct muxer *muxer, const AVPacket *next) {
    gltap_status status = keep(muxer, put_fragment(muxer, next));
    if (status == GLTAP_OK && muxer->index.format)
        status = index_fragment(muxer);
    free_waiting(muxer);
    return status;
}

static int last_waiting_picture(const struct muxer *muxer) {
    int index = muxer->waiting_count - 1;
    while (index >= 0 && !is_video(muxer->waiting[index]))
        index--;
    return index;
}

/* For when sound ends a fragment. The last picture's length is not known yet, so it stays. */
static gltap_status write_all_but_last_picture(struct muxer *muxer) {
    const int index = last_waiting_picture(muxer);
    if (index < 0)
        return write_fragment(muxer, NULL);
    AVPacket *picture = muxer->waiting[index];
    muxer->waiting_count--;
    for (int i = index; i < muxer->waiting_count; i++)
        muxer->waiting[i] = muxer->waiting[i + 1];
    const gltap_status status = muxer->waiting_count ? write_fragment(muxer, picture) : GLTAP_OK;
    muxer->waiting_bytes = 0;
    add_waiting(muxer, picture);
    return status;
}

static bool ends_fragment(const struct muxer *muxer, const AVPacket *packet) {
    if (muxer->waiting_count == FRAGMENT_PACKETS)
        return true;
    /* The edit lists come from the first fragment, so both of its tracks must reach time 0. */
    if (muxer->header_waits && (!is_video(packet) || packet->dts <= 0))
        return false;
    if (is_video(packet) && (muxer->waiting_bytes >= FRAGMENT_BYTES ||
                             (muxer->one_by_one && last_waiting_picture(muxer) >= 0)))
        return true;
    const int track = packet->stream_index;
    for (int i = 0; i < muxer->waiting_count; i++)
        if (muxer->waiting[i]->stream_index == track)
            return av_compare_ts(
                       packet->dts - muxer->waiting[i]->dts, muxer->file.time_bases[track],
                       is_pipe(muxer) ? PIPE_FRAGMENT_MS : FRAGMENT_MS, (AVRational){1, 1000}) >= 0;
    return false;
}

gltap_status gltap_muxer_write(struct muxer *muxer, const AVPacket *packet) {
    TRY(muxer->file.format
            ? GLTAP_OK
            : write_header(muxer, muxer->first_picture ? muxer->first_picture : packet));
    if (muxer->container->matroska)
        return keep(muxer, gltap_mux_io_write(&muxer->file, packet, own_duration(muxer, packet)));
    if (ends_fragment(muxer, packet))
        TRY(is_video(packet) ? write_fragment(muxer, packet) : write_all_but_last_picture(muxer));
    AVPacket *kept = av_packet_clone(packet);
    if (!kept)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
    add_waiting(muxer, kept);
    const bool complete = muxer->one_by_one && is_video(packet) && packet->duration;
    return complete ? write_fragment(muxer, NULL) : GLTAP_OK;
}

/* The header is written last, in one small write, so that a kill at any point leaves a good file.
 * The ordinary muxer's header ends in two small box headers. One large one replaces them. */
static gltap_status make_ordinary(struct muxer *muxer) {
    muxer->index_start = muxer->file.size;
    TRY(keep(muxer, gltap_mux_io_finish(&muxer->index)));
    const size_t at = muxer->head_size - LARGE_BOX_HEADER;
    AV_WB32(muxer->head + at, 1);
    AV_WL32(muxer->head + at + 4, MKTAG('m', 'd', 'a', 't'));
    AV_WB64(muxer->head + at + BOX_HEADER, (uint64_t)muxer->index_start - at);
    return gltap_output_write(muxer->output, 0, muxer->head, muxer->head_size);
}

gltap_status gltap_muxer_finish(struct muxer *muxer) {
    TRY(muxer->file.format ? GLTAP_OK : write_header(muxer, NULL));
    TRY(muxer->waiting_count > 0 ? write_fragment(muxer, NULL) : GLTAP_OK);
    gltap_status status = keep(muxer, gltap_mux_io_finish(&muxer->file));
    return status == GLTAP_OK && muxer->index.format ? make_ordinary(muxer) : status;
}

void gltap_muxer_close(struct muxer *muxer) {
    free_waiting(muxer);
    gltap_mux_io_close(&muxer->file);
    gltap_mux_io_close(&muxer->index);
}
