/* Where an encoder's packets go. It interleaves the tracks, and feeds the file, the stream and
 * the replay buffer. Use one thread at a time. record/sink.h has the calls that the writer makes.
 */
#ifndef GLTAP_RECORD_FFMPEG_OUTPUTS_H
#define GLTAP_RECORD_FFMPEG_OUTPUTS_H

#include "record/ffmpeg/tracks.h"
#include "record/sink.h"

/* Opens those that the settings ask for, and sets `sink->outputs`. The writer closes that before it
 * closes the sink. `path` may be NULL. */
gltap_status gltap_outputs_open(struct sink *sink, const char *path, const AVCodec *video);

/* `sound` may be NULL. The encoders must last until the outputs are closed. With `lent`, the
 * video's packets are large key frames in a tap's slots, and at most one is held between calls. */
gltap_status gltap_outputs_start(struct outputs *outputs, const AVCodecContext *video,
                                 const AVCodecContext *sound, bool lent);

/* Each track's packets come in their decoding order, with times in their encoder's time base. A
 * packet of sound states its duration. The call sets stream_index, and leaves the rest as it was.
 */
gltap_status gltap_outputs_write(struct outputs *outputs, enum track track, AVPacket *packet);

/* Call it once both encoders are drained. */
gltap_status gltap_outputs_finish(struct outputs *outputs);

#endif
