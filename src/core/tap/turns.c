#include "core/tap/turns.h"

/* Longer than a submit takes, unless it allocates or waits. */
#define LONGEST_SUBMIT (250 * MICROSECOND)
/* Longer than the pump takes to start a transfer. */
#define LONGEST_PUMP (40 * MICROSECOND)

void gltap_turns_begin_submit(struct turns *turns) {
    const int64_t now = gltap_now_ns();
    turns->submitting_until = now + LONGEST_SUBMIT;
    while (turns->pumping && gltap_now_ns() < now + LONGEST_PUMP)
        continue;
}

void gltap_turns_end_submit(struct turns *turns) {
    turns->submitting_until = 0;
}

void gltap_turns_await_submit(struct turns *turns) {
    while (turns->submitting_until && gltap_now_ns() < turns->submitting_until)
        continue;
}

void gltap_turns_begin_pump(struct turns *turns) {
    gltap_turns_await_submit(turns);
    turns->pumping = true;
}

void gltap_turns_end_pump(struct turns *turns) {
    turns->pumping = false;
}
