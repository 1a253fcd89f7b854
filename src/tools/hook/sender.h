/* The program's end of the channel. Any thread may call, once sender_open has succeeded. */
#ifndef GLTAP_HOOK_SENDER_H
#define GLTAP_HOOK_SENDER_H

#include "tools/hook/channel.h"

/* NULL if the address leads to no recorder of this version. */
struct channel *sender_open(const char *address);

/* False for good, once the recorder has had enough or has died. */
bool sender_wanted(void);

/* Waits for a slot only on the offline clock. `tap` is a place in the order. */
void sender_send_frame(const gltap_frame *frame, gltap_method method, int tap);
void sender_send_report(const struct channel_report *report);

void sender_set_renderer(const char *renderer);
/* The hook prints nothing itself: the program's descriptors are not ours to write to. */
void sender_complain(const char *message);

/* Gives the slots' memory back. No frame may be on its way, or follow. */
void sender_unmap_slots(void);

#endif
