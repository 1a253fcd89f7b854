/* Saves the replay when SIGUSR1 comes, on a thread of its own so that no frame waits for it. */
#ifndef GLTAP_TOOLS_RECORD_REPLAYS_H
#define GLTAP_TOOLS_RECORD_REPLAYS_H

#include "platform/system.h"
#include "tools/common/progress.h"
#include "tools/record/request.h"
#include "tools/text.h"

#include <stdatomic.h>

/* Zero it. */
struct replays {
    const struct request *request;
    gltap_writer *writer; /* NULL without --replay, and once they have ended */
    struct thread thread;
    atomic_bool saving;
    int number; /* in the last file's name */
    int saved, failed;
    text outcome; /* of the last save, until it is printed */
};

/* Call it early, with --replay or without, so that the signal never ends gltap. */
void replays_catch_signal(void);

void replays_begin(struct replays *replays, const struct request *request, gltap_writer *writer);
/* Says how to ask for one. */
void replays_announce(const struct replays *replays);
/* Starts a save that was asked for, and reports one that has ended. */
void replays_update(struct replays *replays, const progress *line);
/* Waits for those that were asked for. Call it before the writer is closed. */
void replays_end(struct replays *replays, const progress *line);

void replays_summarise(const struct replays *replays);

#endif
