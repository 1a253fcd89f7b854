/* The sound of `gltap record --audio`, from PulseAudio or PipeWire, on a thread of its own. */
#ifndef GLTAP_TOOLS_RECORD_PULSE_H
#define GLTAP_TOOLS_RECORD_PULSE_H

#include "tools/record/process_tree.h"

#include <gltap/record.h>

/* Every call but pulse_open takes NULL, and then does nothing. */
struct pulse;

/* Connects to the server. `what` is "program", "desktop" or a source's name, and must last. On
 * failure it prints the cause and gives NULL. It also gives up, silently, once `*cancel` is not 0.
 */
struct pulse *pulse_open(const char *what, const _Atomic int *cancel);

/* Starts to feed the writer, whose sound must be that of mixer.h. Call it once the program runs. */
void pulse_start(struct pulse *pulse, gltap_writer *writer, const struct process_tree *tree);

/* Says which stretch is going into the recording, since only that counts towards the peak. */
void pulse_set_stretch(struct pulse *pulse, int64_t from_ns, int64_t until_ns);

/* True once, after the server has gone. */
bool pulse_has_just_lost_server(struct pulse *pulse);

/* Waits a moment for the sound up to now. The writer and the tree are not used afterwards. */
void pulse_stop(struct pulse *pulse);

/* Prints the summary's lines on sound. Call it after pulse_stop. */
void pulse_summarise(const struct pulse *pulse, const gltap_record_stats *stats);

void pulse_close(struct pulse *pulse);

#endif
