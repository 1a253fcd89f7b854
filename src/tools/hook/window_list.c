#include "tools/hook/window_list.h"

#include "platform/system.h"
#include "tools/hook/window.h"
#include "tools/hook/x_server.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The least time between two questions that nobody waits for. */
#define QUESTION_PERIOD (20 * MILLISECOND)

static struct channel *channel;
static const struct channel_order *order;
static due_test is_due;
static uint64_t self;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* What only a window's own process knows, at the same place as in the channel. */
static struct own_window {
    _Atomic uintptr_t handle; /* 0 if the place is not ours */
    _Atomic bool measurable;  /* its size costs no round trip */
    void *display;
    struct native native;
    struct x_server server;
    bool surveyed;
    uint32_t changes_seen;
    int64_t changed_ns, asked_ns;
    struct inquiry {
        struct x_question question;
        int place;
        uint32_t x_window;
    } inquiries[2];
} own[CHANNEL_WINDOWS];

void window_list_open(struct channel *shared, const struct channel_order *wanted, due_test test) {
    channel = shared;
    order = wanted;
    is_due = test;
    window_list_reset();
}

void window_list_reset(void) {
    /* The low half tells this program from the one that had its process before an exec. */
    self = (uint64_t)getpid() << 32 | (uint32_t)gltap_now_ns() << CHANNEL_PLACE_BITS;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memset(own, 0, sizeof own);
    x_server_reset();
}

bool window_list_lock(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

void window_list_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

/* ---- Places ---- */

bool window_list_is_alive(int place) {
    uint64_t holder = channel->windows[place].holder;
    const pid_t process = (pid_t)(holder >> 32);
    if (holder >> 32 == self >> 32 ? holder == self
                                   : process > 0 && (kill(process, 0) == 0 || errno != ESRCH))
        return true;
    atomic_compare_exchange_strong(&channel->windows[place].holder, &holder, 0);
    return false;
}

static int place_of(uintptr_t window) {
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        if (own[place].handle == window)
            return place;
    }
    return NO_WINDOW;
}

static void withdraw(struct own_window *window) {
    x_server_withdraw(&window->server, &window->inquiries[0].question);
    x_server_withdraw(&window->server, &window->inquiries[1].question);
}

static void release(int place) {
    own[place].handle = 0;
    atomic_compare_exchange_strong(&channel->owner, &(uint64_t){self | (uint64_t)place}, 0);
    channel->windows[place].holder = 0;
    channel->window_changes++;
}

/* Windows may end by calls that we do not see, so a full list gives up our least active one. */
static int take_place(void) {
    int idlest = NO_WINDOW;
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        struct channel_window *window = &channel->windows[place];
        if (!window_list_is_alive(place) &&
            atomic_compare_exchange_strong(&window->holder, &(uint64_t){0}, self))
            return place;
        if (own[place].handle && channel->owner != (self | (uint64_t)place) &&
            (idlest == NO_WINDOW || window->swapped_ns < channel->windows[idlest].swapped_ns))
            idlest = place;
    }
    return idlest;
}

static int add(void *display, uintptr_t handle, const struct native *native) {
    const int place = take_place();
    if (place == NO_WINDOW)
        return place;
    struct channel_window *shared = &channel->windows[place];
    shared->standing = shared->sides = 0;
    shared->server = shared->top = 0;
    shared->x_window = native->x_window;
    shared->swapped_ns = 0;
    shared->first_swap_ns = 0;
    struct own_window *window = &own[place];
    window->display = display;
    window->native = *native;
    window->server.connection = NULL;
    window->surveyed = false;
    memset(window->inquiries, 0, sizeof window->inquiries);
    window->measurable = native->system == NATIVE_LOCAL;
    window->handle = handle;
    return place;
}

void window_list_note(void *display, uintptr_t window, const struct native *native) {
    if (place_of(window) != NO_WINDOW || !window_list_lock())
        return;
    channel->seen |= SEEN_CONTEXT;
    if (place_of(window) == NO_WINDOW)
        add(display, window, native);
    window_list_unlock();
}

int window_list_find(const struct swap *swap) {
    const int place = place_of(swap->window);
    if (place != NO_WINDOW)
        return place;
    const struct native x = {NATIVE_XLIB, swap->display, (uint32_t)swap->window};
    return add(swap->display, swap->window, swap->egl ? &(struct native){0} : &x);
}

void window_list_forget(enum ending kind, uintptr_t handle) {
    if (kind == ENDING_CONTEXT || (kind == ENDING_WINDOW && place_of(handle) == NO_WINDOW) ||
        !window_list_lock())
        return;
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        struct own_window *window = &own[place];
        if (!window->handle)
            continue;
        if (kind == ENDING_WINDOW ? window->handle == handle
                                  : (uintptr_t)window->display == handle ||
                                        (uintptr_t)window->native.connection == handle) {
            /* We do not see an XCB connection close, so it is safe to use only in a swap. */
            if (window->native.system != NATIVE_XCB)
                withdraw(window);
            release(place);
        }
    }
    window_list_unlock();
}

/* ---- Standings ---- */

static uint32_t objection_to(const struct window_facts *facts) {
    const bool named = order->title[0];
    if (named && !strcasestr(facts->title, order->title))
        return SEEN_OTHER_TITLE;
    if (order->any_window)
        return 0;
    if (!facts->shown)
        return SEEN_HIDDEN;
    return facts->role == ROLE_ACCESSORY && !named ? SEEN_ACCESSORY : 0;
}

/* A window's kind counts first, and then its area. */
static void judge(int place, const struct window_facts *facts) {
    struct channel_window *window = &channel->windows[place];
    const uint64_t area = (uint64_t)facts->width * (uint64_t)facts->height;
    const uint64_t rank = facts->shown ? UINT64_C(1) << (48 - facts->role) : 0;
    const uint32_t objection = objection_to(facts);
    window->sides = channel_sides(facts->width, facts->height);
    window->standing = objection || !area ? 0 : rank | area;
    if (window->first_swap_ns) {
        channel->seen |= objection;
        memcpy(window->title, facts->title, sizeof window->title);
    }
}

/* Without X11 there is only the size to go by. */
static void measure(const struct swap *swap, int place) {
    if (!window_context(swap))
        return;
    struct window_facts facts = {.shown = !window_is_pbuffer(swap)};
    window_size(swap, &facts.width, &facts.height);
    if (facts.shown)
        channel->seen |= SEEN_NOT_X11;
    judge(place, &facts);
}

void window_list_touch(const struct swap *swap, int place) {
    if (!own[place].measurable || pthread_mutex_trylock(&mutex) != 0)
        return;
    measure(swap, place);
    window_list_unlock();
}

static void ask(const struct own_window *asker, int place, struct inquiry *inquiry) {
    const struct channel_window *window = &channel->windows[place];
    inquiry->place = place;
    inquiry->x_window = window->x_window;
    if (window->server == asker->server.identity && window->top)
        x_server_ask(&asker->server, inquiry->x_window, window->top, &inquiry->question);
}

static void take_answer(const struct own_window *asker, struct inquiry *inquiry, bool wait) {
    const struct channel_window *window = &channel->windows[inquiry->place];
    struct window_facts facts;
    if (!inquiry->question.open ||
        !x_server_answer(&asker->server, &inquiry->question, wait, &facts) ||
        window->x_window != inquiry->x_window)
        return;
    /* A window manager takes a moment to show a window, and many programs draw meanwhile. */
    facts.shown |= (facts.mapped || window->top == window->x_window) && is_due(window->top);
    judge(inquiry->place, &facts);
}

/* A window that has not swapped has not said which server it is on, but it is rarely another. */
static void survey_by_server(const struct own_window *asker) {
    struct inquiry inquiries[CHANNEL_WINDOWS] = {0};
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        struct channel_window *window = &channel->windows[place];
        if (!window_list_is_alive(place) || !window->x_window)
            continue;
        if (!window->server)
            window->server = asker->server.identity;
        if (window->server == asker->server.identity && !window->top)
            window->top = x_server_find_top(&asker->server, window->x_window);
        ask(asker, place, &inquiries[place]);
    }
    for (int place = 0; place < CHANNEL_WINDOWS; place++)
        take_answer(asker, &inquiries[place], true);
}

void window_list_survey(const struct swap *swap, int place) {
    struct own_window *window = &own[place];
    if (!window->surveyed) {
        x_server_open(&window->server, &window->native);
        channel->windows[place].server = window->server.identity;
        channel->windows[place].top = 0;
    }
    window->surveyed = true;
    withdraw(window);
    if (window->server.connection)
        survey_by_server(window);
    else
        measure(swap, place);
}

bool window_list_follow(const struct swap *swap, int place, int rival) {
    struct own_window *window = &own[place];
    const struct channel_window *shared = &channel->windows[place];
    const int64_t now = gltap_now_ns();
    const uint32_t changes = channel->window_changes;
    const bool changed = !window->surveyed || changes != window->changes_seen;
    if (changed)
        window->changed_ns = now;
    window->changes_seen = changes;
    /* We do not see every call that shows a window, and its first frames must not be lost. */
    const bool may_appear = !shared->standing && now - window->changed_ns < SECOND;
    if (changed || may_appear || window->measurable || now - shared->swapped_ns > SECOND) {
        window_list_survey(swap, place);
        return true;
    }
    if (!window->server.connection)
        return false;
    take_answer(window, &window->inquiries[0], false);
    take_answer(window, &window->inquiries[1], false);
    if (!window->inquiries[0].question.open && !window->inquiries[1].question.open &&
        now - window->asked_ns >= QUESTION_PERIOD) {
        window->asked_ns = now;
        ask(window, place, &window->inquiries[0]);
        if (rival != NO_WINDOW)
            ask(window, rival, &window->inquiries[1]);
    }
    return false;
}
