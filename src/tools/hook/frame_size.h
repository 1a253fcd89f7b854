/* The one size of a recording's frames, and whether a window has been too large for it. One thread
 * at a time may call. */
#ifndef GLTAP_HOOK_FRAME_SIZE_H
#define GLTAP_HOOK_FRAME_SIZE_H

#include "tools/hook/channel.h"
#include "tools/hook/swap.h"

/* Sets the size in the config of a new tap, if its frames must have one, and gives the size that
 * they will have. False if the window has no area. */
bool frame_size_choose(struct channel *channel, const struct swap *swap, gltap_config *config,
                       int *width, int *height);

/* Whether a tap of that size must make way for one of another. That happens only around a pause
 * before the first frame. */
bool frame_size_is_outdated(const struct channel *channel, const struct swap *swap, int width,
                            int height);

/* For each swap that is captured. */
void frame_size_watch(struct channel *channel, const struct swap *swap);

/* Whether a partial swap shows the whole window after all. */
bool frame_size_is_covered(const struct swap *swap);

#endif
