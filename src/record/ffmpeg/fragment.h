/* The boxes that make one key frame an MP4 fragment of its own.
 *
 * libavformat copies a fragment's packets three times on their way out, which costs more than
 * writing them does. With these boxes in front, a packet goes to the file from where it lies. */
#ifndef GLTAP_RECORD_FFMPEG_FRAGMENT_H
#define GLTAP_RECORD_FFMPEG_FRAGMENT_H

#include <stdint.h>

enum { FRAGMENT_HEADER_SIZE = 108 };

struct fragment {
    uint32_t number; /* from 1 */
    uint64_t time;   /* this and the duration are in the track's units */
    uint32_t duration, size;
};

/* A moof box for the first track, and the start of the mdat box that the packet completes. */
void gltap_fragment_header(const struct fragment *fragment, uint8_t header[FRAGMENT_HEADER_SIZE]);

#endif
