#include "tools/hook/frame_size.h"

#include "tools/hook/window.h"
#include "tools/hook/window_owner.h"

/* The furthest that a viewport has reached on the recorded window. */
static struct reach {
    uintptr_t window;
    int right, top;
} reach;

/* Returns the frames' size, which becomes `wanted` unless it is fixed already. */
static uint64_t propose(struct channel *channel, uint64_t wanted) {
    uint64_t sides = channel->frame_sides;
    while (!sides || sides & CHANNEL_SIDES_OPEN) {
        if (atomic_compare_exchange_weak(&channel->frame_sides, &sides,
                                         wanted | (sides & CHANNEL_SIDES_OPEN))) {
            channel->shrunk_sides = 0;
            return wanted;
        }
    }
    return sides;
}

/* A main window that is slow to draw still gives the size. */
static uint64_t best_sides(int width, int height) {
    const uint64_t awaited = window_owner_awaited_sides();
    return awaited ? awaited : channel_sides(width, height);
}

bool frame_size_choose(struct channel *channel, const struct swap *swap, gltap_config *config,
                       int *width, int *height) {
    window_size(swap, width, height);
    if (*width <= 0 || *height <= 0)
        return false;
    if (channel->order.slots_bytes && !config->width) {
        const uint64_t sides = propose(channel, best_sides(*width, *height));
        config->width = channel_width(sides);
        config->height = channel_height(sides);
    }
    if (config->width) {
        *width = config->width;
        *height = config->height;
    }
    reach = (struct reach){0};
    return true;
}

/* To ask for the size is a round trip, so that waits for a new window or viewport. */
bool frame_size_is_outdated(const struct channel *channel, const struct swap *swap, int width,
                            int height) {
    static struct reach asked;
    const uint64_t ours = channel_sides(width, height), sides = channel->frame_sides;
    if (!channel_width(sides))
        return false;
    if ((sides & ~CHANNEL_SIDES_OPEN) != ours)
        return true;
    if (!(sides & CHANNEL_SIDES_OPEN))
        return false;
    struct reach now = {.window = swap->window};
    window_viewport(swap, &now.right, &now.top);
    if (now.window == asked.window && now.right == asked.right && now.top == asked.top)
        return false;
    asked = now;
    window_size(swap, &width, &height);
    return width > 0 && height > 0 && best_sides(width, height) != ours;
}

static void note_window(struct channel *channel, uint64_t frame, int width, int height) {
    const uint64_t largest = channel->shrunk_sides;
    if ((width > channel_width(frame) || height > channel_height(frame)) &&
        (int64_t)width * height > (int64_t)channel_width(largest) * channel_height(largest))
        channel->shrunk_sides = channel_sides(width, height);
}

/* To ask for the size is a round trip. So wait until the program draws further out than ever. */
void frame_size_watch(struct channel *channel, const struct swap *swap) {
    const uint64_t frame = channel->frame_sides;
    if (!channel_width(frame))
        return;
    if (reach.window != swap->window) {
        const uint64_t sides = window_owner_sides();
        reach = (struct reach){swap->window, channel_width(sides), channel_height(sides)};
        note_window(channel, frame, reach.right, reach.top);
    }
    int right, top, width, height;
    window_viewport(swap, &right, &top);
    if (right <= reach.right && top <= reach.top)
        return;
    reach.right = right > reach.right ? right : reach.right;
    reach.top = top > reach.top ? top : reach.top;
    window_size(swap, &width, &height);
    note_window(channel, frame, width, height);
}

/* Only a rectangle of a new size is worth a round trip. */
bool frame_size_is_covered(const struct swap *swap) {
    static struct swap last;
    static bool covered;
    if (swap->x > 0 || swap->y > 0)
        return false;
    if (swap->window != last.window || swap->width != last.width || swap->height != last.height) {
        int width, height;
        window_size(swap, &width, &height);
        covered = swap->width >= width - swap->x && swap->height >= height - swap->y;
        last = *swap;
    }
    return covered;
}
