/* A recording's sound, from its queue to the outputs. It follows the pictures' timeline. Use one
 * thread at a time. ffmpeg/audio.c has the code. */
#ifndef GLTAP_RECORD_SOUND_H
#define GLTAP_RECORD_SOUND_H

#include "record/sink.h"
#include "record/sound_queue.h"

/* Sets `sink->sound`. The queue must last until that is closed. */
gltap_status gltap_sound_open(struct sink *sink, struct sound_queue *queue);

/* The rest do nothing to a NULL `sound`. */

/* Writes the sound up to `moment`, which the timeline has reached. */
gltap_status gltap_sound_advance(struct sound *sound, int64_t moment);
/* Ends the sound at the sink's duration. */
gltap_status gltap_sound_finish(struct sound *sound);
void gltap_sound_close(struct sound *sound);

#endif
