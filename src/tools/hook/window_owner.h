/* Which one window is recorded, among those of all the program's processes. The first window to
 * swap is the owner. Another takes over when the owner ends, or when the owner stays still for a
 * second while others swap. */
#ifndef GLTAP_HOOK_WINDOW_OWNER_H
#define GLTAP_HOOK_WINDOW_OWNER_H

#include "tools/hook/channel.h"

/* Call it at the start, and again in the child of a fork. */
void window_owner_begin(struct channel *shared);

/* Whether this window is the owner. It takes no lock and never waits. */
bool window_owner_is(uintptr_t window);
/* Counts a swap by another window, and returns whether the owner must give way. It never waits. */
bool window_owner_challenge(int64_t now_ns);

/* Makes this window the owner after it has won a challenge. False if another was quicker. */
bool window_owner_take(uintptr_t window);
/* Says that the owner is still at work, and will be until `busy_ns` from now. */
void window_owner_renew(int64_t busy_ns);
void window_owner_give_up(void);

#endif
