/* The frames that the tap has accepted. It may still lose one, as it does when the window turns out
 * to have been resized, and the recorder must hear of that too. Any thread may call. */
#ifndef GLTAP_HOOK_UNDERWAY_H
#define GLTAP_HOOK_UNDERWAY_H

#include "tools/hook/channel.h"

/* Forgets everything, in the child of a fork. */
void underway_reset(void);

/* Before a submit. `drop` is what the recorder gets if the frame is lost. */
void underway_add(const struct channel_report *drop);
/* After a submit that took no frame. */
void underway_take_back(void);
/* Frames arrive in order, so this reports each earlier one that has not. */
void underway_arrived(uint64_t number);
/* Once nothing more can arrive: reports all that are left. */
void underway_give_up(void);

#endif
