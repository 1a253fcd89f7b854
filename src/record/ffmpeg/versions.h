/* Types that differ between the versions of FFmpeg that gltap builds with. */
#ifndef GLTAP_RECORD_FFMPEG_VERSIONS_H
#define GLTAP_RECORD_FFMPEG_VERSIONS_H

#include <libavutil/version.h>

#include <stddef.h>

/* The size of an AVBuffer, or of a packet's side data. */
#if LIBAVUTIL_VERSION_MAJOR >= 57
typedef size_t buffer_size;
#else
typedef int buffer_size;
#endif

/* AVChannelLayout came with FFmpeg 5.1, and the masks that it replaces went with 7.0. */
#define HAS_CHANNEL_LAYOUT_STRUCT (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 24, 100))

#endif
