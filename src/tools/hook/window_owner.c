#include "tools/hook/window_owner.h"

#include "platform/system.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Rivals must also swap this often, or the owner would change whenever the whole program pauses. */
enum { RIVAL_SWAPS = 10 };

static struct channel *channel;
static uint64_t self;
static _Atomic uintptr_t owned_window;
/* The owner that this thread last challenged. */
static _Thread_local uint64_t owner_seen;

void window_owner_begin(struct channel *shared) {
    channel = shared;
    /* The low half tells this program from the one that had its process before an exec. */
    self = (uint64_t)getpid() << 32 | (uint32_t)gltap_now_ns();
    owned_window = 0;
}

bool window_owner_is(uintptr_t window) {
    return owned_window == window && channel->owner == self;
}

static bool has_ended(uint64_t owner) {
    const pid_t process = (pid_t)(owner >> 32);
    if (owner >> 32 == self >> 32)
        return owner != self;
    return process <= 0 || (kill(process, 0) != 0 && errno == ESRCH);
}

bool window_owner_challenge(int64_t now_ns) {
    owner_seen = channel->owner;
    if (has_ended(owner_seen))
        return true;
    const uint32_t earlier = channel->rival_swaps++;
    if (earlier == 0)
        channel->rival_since_ns = now_ns;
    return earlier >= RIVAL_SWAPS && now_ns - SECOND >= channel->rival_since_ns;
}

bool window_owner_take(uintptr_t window) {
    if (!atomic_compare_exchange_strong(&channel->owner, &owner_seen, self))
        return false;
    owned_window = window;
    return true;
}

void window_owner_renew(int64_t busy_ns) {
    if (busy_ns)
        channel->rival_since_ns = gltap_now_ns() + busy_ns;
    channel->rival_swaps = busy_ns != 0;
}

void window_owner_give_up(void) {
    uint64_t owner = self;
    atomic_compare_exchange_strong(&channel->owner, &owner, 0);
    owned_window = 0;
}
