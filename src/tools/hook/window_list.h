/* The GL windows of all the program's processes, and how good a claim each has to be recorded.
 * The list lies in the channel. A process learns of a window when it swaps it or gives it a
 * context, and any process on the same X server can bring its standing up to date. */
#ifndef GLTAP_HOOK_WINDOW_LIST_H
#define GLTAP_HOOK_WINDOW_LIST_H

#include "tools/hook/channel.h"
#include "tools/hook/swap.h"

enum { NO_WINDOW = -1 };

/* `wanted` must last. */
void window_list_open(struct channel *shared, const struct channel_order *wanted, due_test test);
/* Forgets the parent's windows, in the child of a fork. */
void window_list_reset(void);

/* Any thread may call these. None asks the server. */
void window_list_note(void *display, uintptr_t window, const struct native *native);
void window_list_forget(enum ending kind, uintptr_t handle);
/* Whether the process that has this place in the list still runs. */
bool window_list_is_alive(int place);
/* For a swap of the recorded window. */
void window_list_touch(const struct swap *swap, int place);

/* The calls below need this lock. Its holder may be waiting for a display that this thread has
 * locked, so it gives up after a second. */
bool window_list_lock(void);
void window_list_unlock(void);

/* The place of the swap's window, which is added if it is new. NO_WINDOW if the list is full. */
int window_list_find(const struct swap *swap);

/* Brings the standings of the swap's window and of its rival up to date, and returns whether they
 * are sure. It waits for the server only if windows have just come or gone. Otherwise it takes the
 * answer to an earlier question. `rival` may be NO_WINDOW. */
bool window_list_follow(const struct swap *swap, int place, int rival);
/* Makes all standings sure, and waits for the server to do so. */
void window_list_survey(const struct swap *swap, int place);

#endif
