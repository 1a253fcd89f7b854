/* Which one window is recorded, among those of all the program's processes. The owner is the one
 * with the best standing in the window list. Between equals, it changes only when the owner stays
 * still for a second. */
#ifndef GLTAP_HOOK_WINDOW_OWNER_H
#define GLTAP_HOOK_WINDOW_OWNER_H

#include "tools/hook/channel.h"
#include "tools/hook/swap.h"

/* Call it at the start, and again in the child of a fork. */
void window_owner_begin(struct channel *shared);

/* Whether this window is the owner. It takes no lock and never waits. */
bool window_owner_is(uintptr_t window);
/* For a swap of any other window: whether that window should be the owner. */
bool window_owner_challenge(const struct swap *swap);
/* Counts a swap by an equal of the owner, and returns whether the owner must give way. */
bool window_owner_is_outlasted(void);

/* Makes this window the owner after it has won a challenge. False if another was quicker. */
bool window_owner_take(uintptr_t window);
/* Says that the owner is still at work, and will be until `busy_ns` from now. */
void window_owner_renew(const struct swap *swap, int64_t busy_ns);
void window_owner_give_up(void);

/* The owner's size when it was last asked for, as channel_sides gives it. */
uint64_t window_owner_sides(void);
/* Likewise for a better window that is on show and has yet to swap. 0 if there is none. */
uint64_t window_owner_awaited_sides(void);

#endif
