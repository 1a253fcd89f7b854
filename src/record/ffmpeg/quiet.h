/* Muxers print their complaints through FFmpeg's log, whose level and callback are the
 * application's. We report failures ourselves, so ours are made to print nothing. */
#ifndef GLTAP_RECORD_FFMPEG_QUIET_H
#define GLTAP_RECORD_FFMPEG_QUIET_H

#include <libavformat/avformat.h>

void gltap_quieten_muxer(AVFormatContext *format);

#endif
