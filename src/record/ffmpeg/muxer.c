/* Matroska needs only short clusters. An ordinary MP4 is useless until its index is written at the
 * end, and editors dislike a fragmented one, so the file is first the one and then the other:
 *
 *     while recording   ftyp moov  moof mdat  moof mdat ...
 *     finished          ftyp mdat(  all the rest of that   )  moov
 *
 * A second, ordinary muxer is given each packet at the offset where it already lies. Its copy of
 * the packets is thrown away; its index is appended, and its header then replaces the file's. */
#include "record/ffmpeg/muxer.h"

#include "platform/error.h"

#include <libavutil/intreadwrite.h>

#include <stdio.h>

#define FRAGMENT_MS 250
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
    if (status == GLTAP_OK && muxer->output)
        output_keep(muxer->output);
    return status;
}

static gltap_status write_header(struct muxer *muxer, const AVPacket *first) {
    const bool matroska = container_is_matroska(muxer->container);
    const bool seekable = muxer->output && muxer->output->file.seekable;
    muxer->file = (struct channel){
        .take = muxer->output ? take_file : NULL, .user = muxer, .seekable = seekable && matroska};
    gltap_status status = gltap_channel_open(
        &muxer->file, muxer->container, muxer->encoder, first,
        matroska ? "cluster_time_limit=" AV_STRINGIFY(FRAGMENT_MS)
                 : "movflags=+frag_custom+empty_moov+default_base_moof+skip_trailer");
    /* With no packet, an ordinary muxer would leave the video's track out. */
    if (status == GLTAP_OK && seekable && !matroska && first) {
        muxer->index = (struct channel){.take = take_index, .user = muxer, .seekable = true};
        status = gltap_channel_open(&muxer->index, muxer->container, muxer->encoder, first, "");
    }
    return keep(muxer, status);
}

static int64_t one_step(const struct muxer *muxer) {
    return av_rescale_q(1, av_inv_q(muxer->encoder->framerate), muxer->encoder->time_base);
}

static gltap_status index_fragment(struct muxer *muxer) {
    struct channel *index = &muxer->index;
    avio_seek(index->format->pb, muxer->payload_start, SEEK_SET);
    gltap_status status = GLTAP_OK;
    for (int i = 0; i < muxer->waiting_count && status == GLTAP_OK; i++)
        status = gltap_channel_write(index, muxer->waiting[i], one_step(muxer));
    /* If the two muxers ever disagree, a fragmented file is better than a wrong index. */
    if (index->offset != muxer->file.size || muxer->head_size < LARGE_BOX_HEADER)
        gltap_channel_close(index);
    return status;
}

static void free_waiting(struct muxer *muxer) {
    while (muxer->waiting_count > 0)
        av_packet_free(&muxer->waiting[--muxer->waiting_count]);
    muxer->waiting_bytes = 0;
}

/* A fragment states how long its last packet lasts, so it waits for the `next` one, if any. */
static gltap_status write_fragment(struct muxer *muxer, const AVPacket *next) {
    gltap_status status = GLTAP_OK;
    muxer->fragment_start = muxer->file.size;
    for (int i = 0; i < muxer->waiting_count && status == GLTAP_OK; i++) {
        const AVPacket *packet = muxer->waiting[i];
        const AVPacket *after = i + 1 < muxer->waiting_count ? muxer->waiting[i + 1] : next;
        status = gltap_channel_write(&muxer->file, packet,
                                     after ? after->dts - packet->dts : one_step(muxer));
    }
    if (status == GLTAP_OK)
        status = keep(muxer, gltap_channel_write(&muxer->file, NULL, 0));
    if (status == GLTAP_OK && muxer->index.format)
        status = index_fragment(muxer);
    free_waiting(muxer);
    return status;
}

static bool ends_fragment(const struct muxer *muxer, const AVPacket *packet) {
    return muxer->waiting_count == FRAGMENT_PACKETS || muxer->waiting_bytes >= FRAGMENT_BYTES ||
           (muxer->waiting_count > 0 &&
            av_compare_ts(packet->dts - muxer->waiting[0]->dts, muxer->encoder->time_base,
                          FRAGMENT_MS, (AVRational){1, 1000}) >= 0);
}

gltap_status gltap_muxer_write(struct muxer *muxer, const AVPacket *packet) {
    gltap_status status = muxer->file.format ? GLTAP_OK : write_header(muxer, packet);
    if (status == GLTAP_OK && container_is_matroska(muxer->container))
        return keep(muxer, gltap_channel_write(&muxer->file, packet, one_step(muxer)));
    if (status == GLTAP_OK && ends_fragment(muxer, packet))
        status = write_fragment(muxer, packet);
    if (status != GLTAP_OK)
        return status;
    AVPacket *kept = av_packet_clone(packet);
    if (!kept)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
    muxer->waiting[muxer->waiting_count++] = kept;
    muxer->waiting_bytes += kept->size;
    return GLTAP_OK;
}

/* The header goes last, in one small write, so that a kill at any point leaves a good file. It ends
 * in two small box headers, which leave room for the large one that we need. */
static gltap_status make_ordinary(struct muxer *muxer) {
    muxer->index_start = muxer->file.size;
    gltap_status status = keep(muxer, gltap_channel_finish(&muxer->index));
    const size_t at = muxer->head_size - LARGE_BOX_HEADER;
    AV_WB32(muxer->head + at, 1);
    AV_WL32(muxer->head + at + 4, MKTAG('m', 'd', 'a', 't'));
    AV_WB64(muxer->head + at + BOX_HEADER, (uint64_t)muxer->index_start - at);
    return status == GLTAP_OK ? gltap_output_write(muxer->output, 0, muxer->head, muxer->head_size)
                              : status;
}

gltap_status gltap_muxer_finish(struct muxer *muxer) {
    gltap_status status = muxer->file.format ? GLTAP_OK : write_header(muxer, NULL);
    if (status == GLTAP_OK && muxer->waiting_count > 0)
        status = write_fragment(muxer, NULL);
    if (status == GLTAP_OK)
        status = keep(muxer, gltap_channel_finish(&muxer->file));
    return status == GLTAP_OK && muxer->index.format ? make_ordinary(muxer) : status;
}

void gltap_muxer_close(struct muxer *muxer) {
    free_waiting(muxer);
    gltap_channel_close(&muxer->file);
    gltap_channel_close(&muxer->index);
}
