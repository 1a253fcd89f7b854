#include "tools/hook/window_owner.h"

#include "platform/system.h"
#include "tools/hook/window_list.h"

#include <string.h>

/* Equals must also swap this often, or the owner would change whenever the whole program pauses. */
enum { RIVAL_SWAPS = 10 };

static struct channel *channel;
static _Atomic uintptr_t owned_window;
static _Atomic uint64_t claim; /* what the channel's `owner` is while we have the owner */
/* This thread's last challenge. */
static _Thread_local uint64_t owner_seen;
static _Thread_local int challenger;

static int place_in(uint64_t owner) {
    return (int)(owner % CHANNEL_WINDOWS);
}

void window_owner_begin(struct channel *shared) {
    channel = shared;
    owned_window = 0;
}

bool window_owner_is(uintptr_t window) {
    return owned_window == window && channel->owner == claim;
}

bool window_owner_is_outlasted(void) {
    const int64_t now = gltap_now_ns();
    const uint32_t earlier = channel->rival_swaps++;
    if (earlier == 0)
        channel->rival_since_ns = now;
    return earlier >= RIVAL_SWAPS && now - SECOND >= channel->rival_since_ns;
}

static int find_owner(void) {
    owner_seen = channel->owner;
    const int place = place_in(owner_seen);
    return owner_seen && window_list_is_alive(place) &&
                   channel->windows[place].holder == owner_seen - (uint64_t)place
               ? place
               : NO_WINDOW;
}

/* The owner if it is no worse, or else a better window that is likely to swap soon. One that has
 * never swapped gets a second to begin. */
static int find_obstacle(int place) {
    const struct channel_window *window = &channel->windows[place];
    const int owner = find_owner();
    if (owner != NO_WINDOW && owner != place &&
        channel->windows[owner].standing >= window->standing)
        return owner;
    for (int other = 0; other < CHANNEL_WINDOWS; other++) {
        const struct channel_window *better = &channel->windows[other];
        if (better->standing <= window->standing || !window_list_is_alive(other))
            continue;
        const int64_t since_ns = better->swapped_ns ? better->swapped_ns : window->first_swap_ns;
        if (since_ns > gltap_now_ns() - SECOND)
            return other;
    }
    return NO_WINDOW;
}

static bool wins(int place) {
    const struct channel_window *window = &channel->windows[place];
    const int obstacle = find_obstacle(place);
    if (!window->standing || obstacle == NO_WINDOW)
        return window->standing != 0;
    const struct channel_window *other = &channel->windows[obstacle];
    if (other->standing != window->standing)
        return false;
    /* A new window need not wait for an owner that has long been still. */
    return (!window->swapped_ns && other->swapped_ns < gltap_now_ns() - SECOND) ||
           window_owner_is_outlasted();
}

bool window_owner_challenge(const struct swap *swap) {
    if (!window_list_lock())
        return false;
    const int place = challenger = window_list_find(swap);
    bool won = false;
    if (place != NO_WINDOW) {
        struct channel_window *window = &channel->windows[place];
        if (!window->first_swap_ns)
            window->first_swap_ns = gltap_now_ns();
        const bool sure = window_list_follow(swap, place, find_obstacle(place));
        won = wins(place);
        if (won && !sure && owner_seen) {
            window_list_survey(swap, place);
            won = wins(place);
        }
        window->swapped_ns = gltap_now_ns();
    }
    window_list_unlock();
    return won;
}

/* A window that only gets a new context has not changed. */
static void announce(const struct channel_window *window) {
    if (atomic_exchange(&channel->announced_ns, window->first_swap_ns) == window->first_swap_ns)
        return;
    struct channel_takeover *takeover =
        &channel->takeovers[channel->takeover_count % CHANNEL_TAKEOVERS];
    takeover->at_ns = gltap_now_ns();
    takeover->sides = window->sides;
    *takeover->title = '\0';
    if (window_list_lock()) {
        memcpy(takeover->title, window->title, sizeof takeover->title);
        window_list_unlock();
    }
    channel->takeover_count++;
}

bool window_owner_take(uintptr_t handle) {
    const struct channel_window *window = &channel->windows[challenger];
    const uint64_t wanted = window->holder | (uint64_t)challenger;
    if (!atomic_compare_exchange_strong(&channel->owner, &owner_seen, wanted))
        return false;
    owned_window = 0;
    claim = wanted;
    owned_window = handle;
    announce(window);
    return true;
}

void window_owner_renew(const struct swap *swap, int64_t busy_ns) {
    const int64_t until_ns = gltap_now_ns() + busy_ns;
    channel->windows[place_in(claim)].swapped_ns = until_ns;
    window_list_touch(swap, place_in(claim));
    if (busy_ns)
        channel->rival_since_ns = until_ns;
    channel->rival_swaps = busy_ns != 0;
}

void window_owner_give_up(void) {
    uint64_t owner = claim;
    if (owner && atomic_compare_exchange_strong(&channel->owner, &owner, 0))
        channel->windows[place_in(claim)].swapped_ns = gltap_now_ns();
    owned_window = 0;
}

uint64_t window_owner_sides(void) {
    return channel->windows[place_in(claim)].sides;
}

uint64_t window_owner_awaited_sides(void) {
    uint64_t standing = channel->windows[place_in(claim)].standing, sides = 0;
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        const struct channel_window *window = &channel->windows[place];
        if (window->standing > standing && !window->swapped_ns && window_list_is_alive(place)) {
            standing = window->standing;
            sides = window->sides;
        }
    }
    return sides;
}
