/* Keeps a tap on the context that draws the recorded window, and submits each of its swaps. */
#include "tools/hook/capture.h"

#include "platform/system.h"
#include "tools/hook/frame_size.h"
#include "tools/hook/sender.h"
#include "tools/hook/slots.h"
#include "tools/hook/underway.h"
#include "tools/hook/window.h"
#include "tools/hook/window_list.h"
#include "tools/hook/window_owner.h"

#include <stdlib.h>
#include <time.h>

/* The longest that a stuck GPU may hold the program up when a tap ends. */
#define PATIENCE (3 * SECOND)

static struct channel *channel;
static struct channel_order order;

/* A swap waits for this only to take over, and calls about other windows never take it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* A tap that is finished, but not safe to close yet. */
struct parked {
    gltap *tap;
    struct parked *next;
};

static struct state {
    gltap *tap;
    _Atomic uintptr_t context, display; /* the tap's */
    _Atomic bool threadless;
    bool egl, has_worked;
    int width, height, slot_count;
    bool lacks_slots;          /* the recorder wants pixels, and there is nowhere to put them */
    _Atomic uintptr_t refused; /* a context on which no tap works */
    uintptr_t left;            /* the context that the window had before this one */
    struct parked *parked;
    int64_t due_ns;
    _Atomic bool over;
} state;
static _Atomic gltap_method method;
static _Atomic int tap_place; /* in the order */

/* A frame's `pts` is when its swap reached us, which may be long before its submit. */
static void on_frame(const gltap_frame *frame, void *user) {
    (void)user;
    if (!sender_wanted())
        return;
    underway_arrived(frame->tag);
    const struct channel_report report = {.number = frame->tag,
                                          .submit_ns = frame->pts,
                                          .call_ns = frame->submit_ns + frame->call_ns - frame->pts,
                                          .ready_ns = frame->ready_ns,
                                          .size = frame->size,
                                          .width = frame->width,
                                          .height = frame->height,
                                          .method = (int32_t)method,
                                          .tap = tap_place,
                                          .slot = order.slots_bytes ? slots_hand_over(frame->data)
                                                                    : CHANNEL_NO_SLOT};
    if (!sender_send(&report) && order.slots_bytes)
        slots_give_back(frame->data);
}

static void on_log(gltap_log_level level, const char *message, void *user) {
    (void)user;
    if (level != GLTAP_LOG_INFO)
        sender_complain(message);
}

/* On the offline clock the encoder may take any time. The wait ends if the recorder dies. */
static int64_t patience_ns(void) {
    return sender_may_wait() ? GLTAP_FOREVER : PATIENCE;
}

/* Lets the frames that are on their way arrive, whichever context is current. */
static void settle(void) {
    if (!state.tap || !sender_wanted())
        return;
    if (state.threadless) {
        gltap_flush(state.tap);
        return;
    }
    const int64_t deadline = gltap_deadline(patience_ns());
    gltap_stats stats;
    while (gltap_get_stats(state.tap, &stats) == GLTAP_OK && stats.pending && sender_wanted() &&
           gltap_now_ns() < deadline)
        gltap_sleep(MILLISECOND / 4);
}

static void park(void) {
    settle();
    slots_unpin(state.tap); /* for the next tap to pin */
    struct parked *parked = malloc(sizeof *parked);
    if (parked) {
        *parked = (struct parked){state.tap, state.parked};
        state.parked = parked;
    }
}

static void close_parked(void) {
    while (state.parked) {
        struct parked *parked = state.parked;
        state.parked = parked->next;
        gltap_close(parked->tap);
        free(parked);
    }
}

/* A GLX tap's thread needs the X display in order to stop. While the program has the display
 * locked, the tap is therefore parked, and a later call closes it. */
static void end_tap(bool display_locked) {
    if (state.tap && display_locked && !state.threadless && !state.egl)
        park();
    else
        gltap_close(state.tap);
    if (!display_locked)
        close_parked();
    if (!state.parked) {
        slots_reclaim();
        underway_give_up();
    }
    state.tap = NULL;
    state.context = state.display = 0;
    state.threadless = false;
}

static bool lock_patiently(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE / SECOND;
    return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

/* The tap is not closed, because that would call a driver that may be half shut down. The
 * library's own exit handler runs next and stops its threads. */
static void on_process_exit(void) {
    state.over = true;
    /* A signal handler may have called exit from inside our submit. */
    if (pthread_mutex_trylock(&mutex) != 0)
        return;
    settle();
    window_owner_give_up();
    pthread_mutex_unlock(&mutex);
}

/* The tap's threads stayed in the parent, so the tap is forgotten rather than closed. */
static void on_fork_child(void) {
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    state = (struct state){.over = state.over};
    slots_begin(channel, &order);
    underway_reset();
    window_list_reset();
    window_owner_begin(channel);
}

/* Small frames come in bursts and cost little memory, so they get more slots. */
static int choose_slot_count(void) {
    const int64_t count = (INT64_C(48) << 20) / ((int64_t)state.width * state.height + 1);
    return count < 4 ? 4 : count > 16 ? 16 : (int)count;
}

static void refuse(uintptr_t context) {
    sender_complain(gltap_last_error());
    state.refused = context;
    window_owner_give_up();
}

/* Returns GLTAP_SKIPPED if the window has no area. */
static gltap_status create_tap(const struct swap *swap, int place) {
    gltap_config config = order.taps[place];
    if (!frame_size_choose(channel, swap, &config, &state.width, &state.height))
        return GLTAP_SKIPPED;
    config.slot_count = state.slot_count = choose_slot_count();
    config.no_thread = swap->display_locked && !swap->egl;
    config.timeout_ns = patience_ns();
    config.on_frame = on_frame;
    config.on_log = on_log;
    window_owner_renew(swap, 10 * SECOND);
    tap_place = place;
    return gltap_create(&config, &state.tap);
}

/* A file cannot change its format, so the first tap that works settles that. */
static gltap_status choose_tap(const struct swap *swap) {
    const int chosen = channel->tap_chosen;
    gltap_status status = create_tap(swap, chosen == 2 ? 1 : 0);
    if (status == GLTAP_ERR_UNSUPPORTED && !chosen && order.tap_count == 2)
        status = create_tap(swap, 1);
    if (status == GLTAP_OK)
        channel->tap_chosen = tap_place + 1;
    return status;
}

static bool start_tap(const struct swap *swap, uintptr_t context) {
    const gltap_status status = choose_tap(swap);
    if (status == GLTAP_ERR_BUSY) /* a display list is open, and the next swap may do */
        sender_complain(gltap_last_error());
    else if (status < GLTAP_OK)
        refuse(context);
    if (status != GLTAP_OK)
        return false;
    gltap_stats stats;
    gltap_get_stats(state.tap, &stats);
    method = stats.method;
    state.threadless = !stats.threaded;
    state.context = context;
    state.display = (uintptr_t)swap->display;
    state.egl = swap->egl;
    state.has_worked = false;
    state.lacks_slots =
        order.slots_bytes && !slots_open(state.tap, tap_place, state.width, state.height);
    sender_set_renderer(window_renderer(swap));

    /* Register after the library and the driver, so that our exit handler runs before theirs. */
    static bool registered;
    registered = registered || atexit(on_process_exit) == 0;
    return true;
}

/* Returns how many frames are on their way. If there is none, any slot that is still ours belongs
 * to a frame that failed. */
static uint64_t reclaim_if_idle(void) {
    gltap_stats stats = {0};
    gltap_get_stats(state.tap, &stats);
    if (!stats.pending && !state.parked && slots_are_filling() &&
        gltap_flush(state.tap) == GLTAP_OK)
        slots_reclaim();
    return stats.pending;
}

/* Gives the part a shared slot. It waits for one only on the offline clock. */
static gltap_status find_memory(gltap_part *part, struct channel_report *drop) {
    for (;;) {
        const uint64_t pending = reclaim_if_idle();
        if (slots_take(part))
            return GLTAP_OK;
        const gltap_status status = gltap_poll(state.tap);
        if (status != GLTAP_OK)
            return status;
        drop->crowded = pending < (uint64_t)state.slot_count;
        if (!sender_may_wait() || !sender_wanted())
            return GLTAP_DROPPED;
        gltap_sleep(MILLISECOND);
    }
}

static gltap_status submit_part(struct channel_report *drop) {
    gltap_part part = {.source = {.pts = drop->submit_ns, .tag = drop->number},
                       .format = order.taps[tap_place].format};
    if (state.lacks_slots)
        return GLTAP_DROPPED;
    gltap_status status = order.slots_bytes ? find_memory(&part, drop) : GLTAP_OK;
    if (status == GLTAP_OK)
        status = gltap_submit_parts(state.tap, &part, 1);
    if (status != GLTAP_OK && part.memory)
        slots_give_back(part.memory);
    return status;
}

/* False if the tap is of no more use. */
static bool submit(void) {
    struct channel_report drop = {.number = channel->submitted,
                                  .submit_ns = gltap_now_ns(),
                                  .width = state.width,
                                  .height = state.height,
                                  .method = (int32_t)method,
                                  .tap = tap_place,
                                  .slot = CHANNEL_NO_SLOT,
                                  .dropped = true};
    underway_add(&drop);
    const gltap_status status = submit_part(&drop);
    if (status != GLTAP_OK)
        underway_take_back();
    if (status == GLTAP_ERR_CONTEXT || status == GLTAP_ERR_STATE || status == GLTAP_ERR_DEVICE)
        return false;
    channel->submitted++;
    if (status == GLTAP_OK && !state.has_worked) {
        gltap_stats stats;
        gltap_get_stats(state.tap, &stats);
        channel->converts_on_cpu = stats.converted_on_cpu > 0;
        state.has_worked = true;
    }
    if (status < GLTAP_OK)
        sender_complain(gltap_last_error());
    if (status != GLTAP_OK) {
        drop.call_ns = gltap_now_ns() - drop.submit_ns;
        drop.refused = status != GLTAP_DROPPED || state.lacks_slots;
        sender_send(&drop);
    }
    return true;
}

/* A swap may be a little early, so that a program at the very rate of the cap loses nothing to
 * jitter. A late one leaves the next due as soon as ever, so that a faster program fills the cap.
 */
static bool is_due(void) {
    const int64_t now = gltap_now_ns(), period = order.period_ns;
    if (now < state.due_ns - period / 4)
        return false;
    state.due_ns = now - state.due_ns > period ? now + period : state.due_ns + period;
    return true;
}

static void capture_swap(const struct swap *swap, uintptr_t context) {
    if (!swap->display_locked)
        close_parked();
    if (state.tap && state.context != context) {
        state.left = state.context;
        end_tap(swap->display_locked);
    }
    if (state.tap && frame_size_is_outdated(channel, swap, state.width, state.height))
        end_tap(swap->display_locked);
    /* Replace a tap that worked and now fails: a new context may have the old one's address. */
    while (state.tap || start_tap(swap, context)) {
        if (!is_due() || submit())
            break;
        const bool hopeless = !state.has_worked;
        if (hopeless)
            refuse(context);
        end_tap(swap->display_locked);
        state.due_ns = 0;
        if (hopeless)
            return;
    }
    if (state.tap) {
        window_owner_renew(swap, 0);
        frame_size_watch(channel, swap);
    }
}

/* The file's frames must be in order, so let those of another process's window arrive first. */
static bool take_over(const struct swap *swap) {
    if (!window_owner_take(swap->window))
        return false;
    const int64_t deadline = gltap_deadline(sender_may_wait() ? PATIENCE : SECOND / 10);
    while (slots_are_filled_elsewhere() && gltap_now_ns() < deadline)
        gltap_sleep(MILLISECOND / 4);
    return true;
}

static void follow(const struct swap *swap, bool owned) {
    const uintptr_t context = (uintptr_t)window_context(swap);
    if (!context) {
        sender_complain("a window was swapped while no context of the system's GLX or EGL was "
                        "reading from it on that thread; such swaps cannot be captured");
        return;
    }
    if (context == state.refused)
        return;
    /* Two contexts that take turns at one window must not cost a new tap at every swap. */
    if (owned && state.tap && context == state.left && context != state.context &&
        !window_owner_is_outlasted())
        return;
    if (!owned && !take_over(swap))
        return;
    if (channel->paused)
        window_owner_renew(swap, 0);
    else if (swap->partial && !frame_size_is_covered(swap))
        sender_complain("partial updates of a window with glXCopySubBufferMESA cannot be captured; "
                        "the recording shows its last whole frame");
    else
        capture_swap(swap, context);
}

static void stop(bool display_locked) {
    end_tap(display_locked);
    if (!state.parked)
        slots_close();
    state.over = true;
}

static void before_swap(const struct swap *swap) {
    if (state.over)
        return;
    const bool wanted = sender_wanted(), owned = window_owner_is(swap->window);
    const bool challenging = wanted && !owned;
    if (challenging && !window_owner_challenge(swap))
        return;
    /* The old owner's thread may be in its last submit, and may need the display for that. */
    if (challenging && !swap->display_locked ? !lock_patiently()
                                             : pthread_mutex_trylock(&mutex) != 0)
        return;
    if (!wanted)
        stop(swap->display_locked);
    else if (!state.over)
        follow(swap, owned);
    pthread_mutex_unlock(&mutex);
}

/* A tap with no thread must be polled, or each frame would wait for the next swap. Once the program
 * lets go of its context, such a tap can deliver no more. So if it may lose nothing, it waits now.
 */
static void after_swap(const struct swap *swap) {
    if (!state.threadless || !window_owner_is(swap->window) || pthread_mutex_trylock(&mutex) != 0)
        return;
    if (state.tap && !state.over)
        (patience_ns() == GLTAP_FOREVER ? gltap_flush : gltap_poll)(state.tap);
    pthread_mutex_unlock(&mutex);
}

static bool concerns_us(enum ending kind, uintptr_t handle) {
    if (state.over)
        return false;
    if (kind == ENDING_WINDOW)
        return window_owner_is(handle);
    return handle == (kind == ENDING_CONTEXT ? state.context : state.display);
}

static void let_go(enum ending kind, uintptr_t handle, bool display_locked) {
    /* The next context may get the same address. */
    if (kind == ENDING_DISPLAY || (kind == ENDING_CONTEXT && handle == state.refused))
        state.refused = 0;
    if (!concerns_us(kind, handle) || !lock_patiently())
        return;
    if (concerns_us(kind, handle)) {
        if (kind == ENDING_WINDOW)
            settle();
        else
            end_tap(display_locked);
        state.left = 0;
        window_owner_give_up();
    }
    pthread_mutex_unlock(&mutex);
}

static void before_ending(enum ending kind, uintptr_t handle, bool display_locked) {
    let_go(kind, handle, display_locked);
    window_list_forget(kind, handle);
}

static void after_mapping(void) {
    channel->window_changes++;
}

const struct capture *gltap_capture_open(const char *address, due_test window_is_due) {
    static const struct capture capture = {before_swap, after_swap, before_ending, window_list_note,
                                           after_mapping};
    channel = sender_open(address);
    if (!channel)
        return NULL;
    order = channel->order;
    slots_begin(channel, &order);
    window_list_open(channel, &order, window_is_due);
    window_owner_begin(channel);
    return pthread_atfork(NULL, NULL, on_fork_child) == 0 ? &capture : NULL;
}
