#include "record/ffmpeg/queue.h"

#include "platform/error.h"

#include <stdlib.h>

/* The entry, FFmpeg's records of the packet and its buffer, and the allocator's own. */
enum { OVERHEAD = 640 };

uint64_t gltap_queue_cost(const AVPacket *packet) {
    return OVERHEAD + (packet->buf ? (uint64_t)packet->buf->size : (uint64_t)packet->size);
}

gltap_status gltap_queue_push(struct queue *queue, const AVPacket *packet, int64_t time_ns) {
    struct queued *entry = malloc(sizeof *entry);
    AVPacket *reference = entry ? av_packet_clone(packet) : NULL;
    if (!reference) {
        free(entry);
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for a packet");
    }
    *entry = (struct queued){reference, time_ns, NULL};
    *(queue->first ? &queue->last->next : &queue->first) = entry;
    queue->last = entry;
    queue->bytes += gltap_queue_cost(reference);
    return GLTAP_OK;
}

AVPacket *gltap_queue_pop(struct queue *queue) {
    struct queued *entry = queue->first;
    AVPacket *packet = entry->packet;
    queue->first = entry->next;
    queue->bytes -= gltap_queue_cost(packet);
    free(entry);
    return packet;
}

void gltap_queue_drop_first(struct queue *queue) {
    AVPacket *packet = gltap_queue_pop(queue);
    av_packet_free(&packet);
}

void gltap_queue_clear(struct queue *queue) {
    while (queue->first)
        gltap_queue_drop_first(queue);
}
