/* The program's end of the channel. Any thread may call, once sender_open has succeeded. */
#ifndef GLTAP_HOOK_SENDER_H
#define GLTAP_HOOK_SENDER_H

#include "tools/hook/channel.h"

/* NULL if the address leads to no recorder of this version. */
struct channel *sender_open(const char *address);

/* False for good, once the recorder has had enough or has died. */
bool sender_wanted(void);

/* Whether the program waits for the recorder, as it does on the offline clock. */
bool sender_may_wait(void);

/* Maps that part of the shared memory. NULL if it cannot. */
void *sender_map(size_t offset, size_t size);

/* False if the recorder has too many reports to read. */
bool sender_send(const struct channel_report *report);

void sender_set_renderer(const char *renderer);
/* The hook prints nothing itself: the program's descriptors are not ours to write to. */
void sender_complain(const char *message);

#endif
