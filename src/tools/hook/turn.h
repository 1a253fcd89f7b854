/* Which window is recorded, of all those in all the program's processes. The first to swap is. The
 * turn passes when that one ends, or when it stays still for a second while others swap. */
#ifndef GLTAP_HOOK_TURN_H
#define GLTAP_HOOK_TURN_H

#include "tools/hook/channel.h"

/* At the start, and in the child of a fork. */
void turn_begin(struct channel *shared);

/* Whether the turn is this window's. These two take no lock, and wait for nothing. */
bool turn_is_held(uintptr_t window);
/* Counts a swap by a rival, and says whether the holder must give way. */
bool turn_is_open(int64_t now_ns);

/* False if another process was quicker. */
bool turn_take(uintptr_t window);
/* Shows that the holder is at work, and will be until `busy_ns` from now. */
void turn_renew(int64_t busy_ns);
void turn_give_up(void);

#endif
