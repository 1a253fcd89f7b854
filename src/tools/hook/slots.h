/* The program's use of the shared slots. A slot is taken before its frame is submitted, and handed
 * over to the recorder when that frame has arrived. One thread at a time may call, and the tap's
 * thread may also hand over and give back. */
#ifndef GLTAP_HOOK_SLOTS_H
#define GLTAP_HOOK_SLOTS_H

#include "tools/hook/channel.h"

/* Call it once in each process, before the rest. `wanted` must last. */
void slots_begin(struct channel *channel, const struct channel_order *wanted);

/* Maps the slots for the frames of a new tap, and pins some. `place` is the tap's in the order.
 * False, after a complaint, if there can be no slots. */
bool slots_open(gltap *tap, int place, int width, int height);
void slots_unpin(gltap *tap);
/* Unmaps them. No frame may be on its way. */
void slots_close(void);

/* Sets the part's memory and size. False if no slot is free. */
bool slots_take(gltap_part *part);
/* Returns the slot's index, for the report. */
int slots_hand_over(const void *slot);
/* Frees a slot that the recorder will not hear of. */
void slots_give_back(const void *slot);

/* Whether another process has frames on their way. */
bool slots_are_filled_elsewhere(void);
/* Whether this process has taken a slot, and not handed it over. */
bool slots_are_filling(void);
/* Frees all such slots. No frame may be on its way. */
void slots_reclaim(void);

#endif
